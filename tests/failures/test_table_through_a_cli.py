"""The rows of docs/failures.md and the plan's lookups, once each through a real CLI."""

import pytest

from tests.services.dataproc.clusters import PATH, addresses
from tests.support.workspace import ROOT, SETTINGS, header

pytestmark = pytest.mark.cli
CLUSTER = "google_dataproc_cluster.etl"
MISTAKES = """
resource "google_dataproc_cluster" "c" {
  provider = stratiform
  name     = "c"
  region   = "us-east1"
  cluster_config {
    gce_cluster_config {
      zone             = "us-east1-b"
      internal_ip_only = true
    }
    worker_config {
      machine_type = "n1-standard-8"
      accelerators {
        accelerator_type  = "nvidia-tesla-t4"
        accelerator_count = 1
      }
    }
  }
}
"""


def test_a_bad_day_loses_nothing(workspace, sandbox):
    example = (ROOT / "examples/dataproc-dns/main.tf").read_text()
    space = workspace().write(example.replace("project = var.project", 'project = var.project\nrequest_timeout = "1s"'))
    sandbox.fault(method="POST", path="/managedZones$", action="error", status=429, times=2)
    sandbox.fault(method="POST", path="/changes$", action="lose_response", times=1)
    sandbox.fault(method="POST", path="/clusters$", action="lose_response", times=1)
    sandbox.fault(method="GET", path="/dataproc/.*/operations/", action="error", status=503)
    space.apply()
    sandbox.clear_faults()
    assert len(addresses(sandbox)) == len(space.outputs()["nodes"]) == 7

    sandbox.fault(method="GET", path="/instances$", action="error", status=403)
    assert "compute.instances.list" in space.assert_empty_plan()
    sandbox.clear_faults()

    sandbox.fault(method="GET", path="/clusters/etl$", action="error", status=403)
    sandbox.fault(method="GET", path="/managedZones/internal$", action="garble", reply="html")
    said = space.fails("apply", "-auto-approve")
    assert f"{PATH} answered 403" in said
    assert "was not Google's JSON" in said
    assert CLUSTER in space.state()
    sandbox.clear_faults()

    sandbox.fault(method="PATCH", path="/clusters/etl$", action="fail_operation", times=1)
    assert "/operations/" in space.fails("apply", "-auto-approve", "-var=workers=4")
    assert space.state()[CLUSTER]["cluster_config"][0]["worker_config"][0]["num_instances"] == 3

    space.run("state", "rm", CLUSTER)
    said = space.fails("apply", "-auto-approve")
    block = said[said.index("import {") :].partition("}")[0].replace(".NAME", ".etl\n").replace("{", "{\n")
    sandbox.clear_requests()
    space.write(block + "\n}", "import.tf").apply()
    space.assert_empty_plan()
    assert not sandbox.writes()


def test_lookups_stop_a_plan_unless_they_are_turned_off(workspace):
    space = workspace("terraform").write(header("stratiform") + MISTAKES)
    said = space.fails("plan")
    assert "The zone us-east1-b does not have nvidia-tesla-t4. Zones that do: us-east1-c" in said
    assert "no Private Google Access" in said
    space.write(header("stratiform", settings=f"{SETTINGS}\npreflight = false") + MISTAKES)
    assert space.actions() == {"google_dataproc_cluster.c": "create"}
