"""Ownership through the real clients, which decide the order of creates and deletes."""

import pytest

from tests.services.dns.zone import LiveZone
from tests.support.workspace import header

HCL = """
resource "google_dns_managed_zone" "z" {
  provider = stratiform
  name     = "z"
  dns_name = "data.example."
}

resource "stratiform_dns_records" "many" {
  managed_zone = google_dns_managed_zone.z.name
  type         = "A"
  overwrite    = true
  records      = { "a.data.example." = ["10.0.0.1"] }
  lifecycle { create_before_destroy = true }
}

resource "google_dns_record_set" "only" {
  provider     = stratiform
  managed_zone = google_dns_managed_zone.z.name
  name         = "b.data.example."
  type         = "A"
  overwrite    = true
  rrdatas      = ["10.0.0.2"]
  lifecycle { create_before_destroy = true }
}
"""


AFTER = """
variable "command" { default = "true" }

resource "terraform_data" "after" {
  triggers_replace = [var.command, stratiform_dns_records.many.id, google_dns_record_set.only.id]
  provisioner "local-exec" { command = var.command }
}
"""
REPLACE = ("-replace=stratiform_dns_records.many", "-replace=google_dns_record_set.only")
RECORDS = {"a.data.example.": ["10.0.0.1"], "b.data.example.": ["10.0.0.2"]}

pytestmark = pytest.mark.cli


@pytest.mark.parametrize("cli", ["tofu", "terraform"])
def test_replaced_deposed_and_renamed_objects_leave_their_successors_records(workspace, sandbox, cli):
    hcl, zone = header("stratiform") + HCL + AFTER, LiveZone(sandbox, "z")
    work = workspace(cli).write(hcl)
    work.apply()
    work.fails("apply", "-auto-approve", *REPLACE, "-var=command=false")
    assert sum("deposed" in one for each in work.stored()["resources"] for one in each["instances"]) == 2
    work.apply()
    assert all(deleted == added for deleted, added in zone.changes()[2:])
    assert zone.values() == RECORDS

    sandbox.fault(method="POST", path="/changes$", times=4)
    work.write(hcl.replace("many", "several").replace("only", "single"))
    assert "3 destroyed" in work.apply()
    assert zone.values() == RECORDS
    assert "left in place" not in work.destroy()


NEIGHBOURS = """
variable "names" {
  type    = list(string)
  default = ["a", "b"]
}

resource "stratiform_dns_records" "giver" {
  managed_zone = "data"
  type         = "A"
  records      = { for name in var.names : "${name}.data.example." => ["10.0.0.1"] }
}
"""
TAKER = """
resource "stratiform_dns_records" "taker" {
  managed_zone = "data"
  type         = "A"
  overwrite    = true
  records      = { "a.data.example." = ["10.0.0.1"] }
}
"""


@pytest.mark.parametrize("cli", ["tofu", "terraform"])
@pytest.mark.parametrize("tainted", [False, True], ids=["replace", "taint"])
def test_the_delete_of_a_replacement_has_the_old_objects_claims(workspace, sandbox, zone, cli, tainted):
    work, giver = workspace(cli).write(header("stratiform") + NEIGHBOURS), "stratiform_dns_records.giver"
    work.apply()
    work.write(TAKER, "taker.tf").apply()
    sandbox.clear_requests()
    if tainted:
        work.run("taint", giver)
    assert "left in place" in work.apply('-var=names=["b"]', *([] if tainted else [f"-replace={giver}"]))
    assert zone.changes() == [(["b.data.example."], []), ([], ["b.data.example."])]
    assert zone.values() == {"a.data.example.": ["10.0.0.1"], "b.data.example.": ["10.0.0.1"]}
