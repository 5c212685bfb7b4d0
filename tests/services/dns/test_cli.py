import shutil

import pytest

from tests.services.dns.zone import LiveZone
from tests.support.workspace import ROOT, header

pytestmark = pytest.mark.cli

EXAMPLE = ROOT / "examples" / "dataproc-upstream-dns"
FORGET = "removed {\nfrom = %s\nlifecycle { destroy = false }\n}\n"
ONE_RESOURCE = """
resource "stratiform_dns_records" "nodes" {
  managed_zone = google_dns_managed_zone.internal.name
  type         = "A"
  ttl          = 60
  overwrite    = true
  records = merge(
    { "master.data.example." = [local.master_ips[0]] },
    { for index, ip in local.worker_ips : "worker-${index}.data.example." => [ip] },
  )
}
"""


def test_the_example_and_moving_its_records_to_us_and_back(workspace, sandbox):
    work, zone = workspace(), LiveZone(sandbox, "internal")
    shutil.copytree(EXAMPLE, work.path, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".terraform*", "*.tfstate*"))
    work.apply()
    vms = sandbox.api("GET", "/compute/v1/projects/demo/aggregated/instances")["items"].values()
    address = {
        vm["name"]: [vm["networkInterfaces"][0]["networkIP"]] for each in vms for vm in each.get("instances", ())
    }
    expected = {"master.data.example.": address["etl-m"]}
    expected |= {f"worker-{index}.data.example.": address[f"etl-w-{index}"] for index in range(2)}
    assert zone.values() == expected

    sandbox.clear_requests()
    forget_upstreams = FORGET % "google_dns_record_set.master" + FORGET % "google_dns_record_set.worker"
    work.write(ONE_RESOURCE + forget_upstreams, "records.tf").apply()
    assert work.state()["stratiform_dns_records.nodes"]["records"] == expected
    assert zone.changes() == [(sorted(expected),) * 2]

    work.write((EXAMPLE / "records.tf").read_text() + FORGET % "stratiform_dns_records.nodes", "records.tf").apply()
    assert "stratiform_dns_records.nodes" not in work.state()
    assert all(deleted == added for deleted, added in zone.changes())
    assert zone.values() == expected

    sandbox.clear_requests()
    work.apply("-var=workers=3")
    assert zone.changes() == [([], ["worker-2.data.example."])]
    work.assert_empty_plan("-var=workers=3")


UNKNOWN_AT_PLAN = """
variable "hosts" { type = map(list(string)) }

resource "terraform_data" "hosts" { input = var.hosts }

resource "google_dns_managed_zone" "data" {
  provider = stratiform
  name     = "data"
  dns_name = "Data.Example"
}

resource "stratiform_dns_records" "hosts" {
  managed_zone = google_dns_managed_zone.data.id
  type         = "a"
  records      = terraform_data.hosts.output
}
"""


@pytest.mark.parametrize("cli", ["tofu", "terraform"])
def test_records_that_turn_out_to_be_null_or_respelled(workspace, sandbox, cli):
    work, zone = workspace(cli).write(header("stratiform") + UNKNOWN_AT_PLAN), LiveZone(sandbox, "data")
    work.apply('-var=hosts={"a.data.example." = ["10.0.0.1", "10.0.0.2"]}')
    sandbox.clear_requests()
    assert "records is null" in work.apply("-var=hosts=null")
    respelled = '-var=hosts={"A.data.example" = ["10.0.0.2", "10.0.0.1"]}'
    work.apply(respelled)
    assert not sandbox.writes()
    assert zone.values() == {"a.data.example.": ["10.0.0.1", "10.0.0.2"]}
    work.assert_empty_plan(respelled)


RECORD_SET = """
resource "google_dns_record_set" "www" {
  %s
  managed_zone = "data"
  name         = "www.data.example."
  type         = "A"
  ttl          = 60
  rrdatas      = ["192.0.2.1"]
}
"""


def test_leaving_with_overwrite(workspace, zone):
    zone.put({"www.data.example.": ["198.51.100.1"]})
    providers = header("google", "stratiform")
    work = workspace().write(providers + RECORD_SET % "provider = stratiform\noverwrite = true")
    work.apply()
    assert zone.values() == {"www.data.example.": ["192.0.2.1"]}
    work.write(providers + RECORD_SET % "").assert_empty_plan()
