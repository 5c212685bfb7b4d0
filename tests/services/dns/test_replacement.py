import pytest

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

resource "google_dns_record_set" "one" {
  provider     = stratiform
  managed_zone = google_dns_managed_zone.z.name
  name         = "b.data.example."
  type         = "A"
  overwrite    = true
  rrdatas      = ["10.0.0.2"]
  lifecycle { create_before_destroy = true }
}
"""


@pytest.mark.cli
def test_create_before_destroy_keeps_the_records_that_the_replacement_took_over(workspace, sandbox):
    space = workspace().write(header("stratiform") + HCL)
    space.apply()
    sandbox.clear_requests()
    assert "2 destroyed" in space.apply("-replace=stratiform_dns_records.many", "-replace=google_dns_record_set.one")
    assert not sandbox.writes()
    space.assert_empty_plan()
