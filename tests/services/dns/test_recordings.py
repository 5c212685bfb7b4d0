"""Answers of the real Cloud DNS."""

from stratiform.cloud import ApiError, operations, writes
from stratiform.cloud.client import Client
from stratiform.schema import Response
from tests.support import recordings


def test_a_zone_imports_with_an_empty_plan(driver, monkeypatch):
    live = recordings.body("dns-zone-get.json")
    monkeypatch.setattr(Client, "send", lambda *_: live)
    zone = driver.resource("google_dns_managed_zone").import_(live["name"])
    assert zone.state["managed_zone_id"] == int(live["id"])
    assert zone.state["effective_labels"] == live["labels"]
    assert zone.state["cloud_logging_config"] == [{"enable_logging": False}]
    assert (
        zone.action({"name": live["name"], "dns_name": live["dnsName"], "description": live["description"]}) == "none"
    )


def test_each_record_set_imports_with_an_empty_plan(driver, monkeypatch):
    for live in recordings.body("dns-rrsets.json")["rrsets"]:
        monkeypatch.setattr(Client, "send", lambda *_, live=live: live)
        record = driver.resource("google_dns_record_set").import_(f"zone/{live['name']}/{live['type']}")
        config = {"managed_zone": "zone"} | {key: live[key] for key in ("name", "type", "ttl", "rrdatas")}
        assert record.action(config) == "none"


def test_a_zones_update_is_an_operation_that_is_done():
    response = recordings.body("dns-zone-patch.json")
    assert operations.operation_in(response, Response.DNS_OPERATION, "projects/demo/managedZones/zone").done


def test_a_conflict_between_key_specs_is_not_a_taken_name(driver, monkeypatch):
    error = recordings.body("dns-409.json")["error"]

    def refuse(*_, **__):
        raise ApiError("POST", "managedZones", 409, error)

    monkeypatch.setattr(writes, "start", refuse)
    zone = driver.resource("google_dns_managed_zone").apply({"name": "data", "dns_name": "data.example."})
    assert error["message"] in zone.errors
