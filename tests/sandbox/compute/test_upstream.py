"""Google's own provider, as the judge of what the sandbox accepts and gives back."""

from pathlib import Path

import pytest

from tests.sandbox.compute.client import REGION, ZONE
from tests.support.workspace import header

pytestmark = pytest.mark.cli


def load(workspace, name):
    configuration = Path(__file__).with_name("configurations") / name
    return workspace().write(header("google") + configuration.read_text())


def test_the_supporting_cast_is_created_updated_and_destroyed(workspace, sandbox, compute):
    directory = load(workspace, "supporting_cast.tf")
    directory.apply()
    found = directory.outputs()
    assert found["default_account"] == f"{found['project_number']}-compute@developer.gserviceaccount.com"
    assert found["default_range"] == "10.128.0.0/20"
    assert found["image"].startswith("debian-12-bookworm-v")
    directory.assert_empty_plan()

    instance_id = compute.get(f"{ZONE}/instances/plain")["id"]
    directory.apply("-var=edited=true")
    directory.assert_empty_plan("-var=edited=true")
    instance = compute.get(f"{ZONE}/instances/plain")
    assert (instance["id"], instance["status"]) == (instance_id, "RUNNING")
    assert instance["machineType"].endswith("/n2-standard-4")
    assert compute.get("global/firewalls/ssh")["allowed"][0]["ports"] == ["22", "8088"]
    assert compute.get(f"{REGION}/routers/edge")["nats"][0]["minPortsPerVm"] == 128
    assert "roles/dataproc.worker" in str(sandbox.api("POST", "/crm/v1/projects/demo:getIamPolicy"))

    directory.destroy("-var=edited=true")
    assert compute.names("global/networks") == ["default"]
    assert compute.get("aggregated/instances")["items"] == compute.get("aggregated/disks")["items"] == {}
    assert "roles/dataproc.worker" not in str(sandbox.api("POST", "/crm/v1/projects/demo:getIamPolicy"))
    assert sandbox.api("GET", "/serviceusage/v1/projects/demo/services", filter="state:ENABLED") == {}


def test_templates_and_their_overrides(workspace, compute):
    directory = load(workspace, "templates.tf")
    directory.apply()
    directory.assert_empty_plan()
    assert len(compute.get(f"{ZONE}/instances/inherits")["networkInterfaces"]) == 2
    assert len(compute.get(f"{ZONE}/instances/overrides")["networkInterfaces"]) == 1
    assert len(compute.names(f"{ZONE}/instances", filter="name eq member-.*")) == 2

    directory.apply("-var=edited=true")
    directory.assert_empty_plan("-var=edited=true")
    assert compute.get(f"{ZONE}/instances/overrides")["networkInterfaces"][0]["networkIP"].startswith("10.2.")

    directory.destroy("-var=edited=true")
    assert compute.get("aggregated/instances")["items"] == compute.get("aggregated/instanceTemplates")["items"] == {}
