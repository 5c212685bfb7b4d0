"""Networks, subnets, templates and zones as the real Compute Engine gives them."""

import pytest

from stratiform.cloud import Client
from tests.support import recordings


@pytest.fixture
def answer(monkeypatch):
    return lambda live: monkeypatch.setattr(Client, "send", lambda *_: live)


@pytest.mark.parametrize("name", ["compute-network-auto.log", "compute-network-custom.log"])
def test_a_network_imports_with_an_empty_plan(driver, answer, name):
    answers = [each.response for each in recordings.exchanges(name) if each.response]
    networks = [live for live in answers if live.get("kind") == "compute#network"]
    assert networks
    for live in networks:
        answer(live)
        config = {
            "name": live["name"],
            "description": live.get("description"),
            "auto_create_subnetworks": live["autoCreateSubnetworks"],
            "enable_ula_internal_ipv6": live.get("enableUlaInternalIpv6"),
            "network_profile": live.get("networkProfile", "").partition("/v1/")[2],
        }
        assert driver.resource("google_compute_network").import_(live["selfLink"]).action(config) == "none"


def test_each_subnet_imports_with_an_empty_plan(driver, answer):
    for live in recordings.body("compute-subnetworks.json")["items"]:
        answer(live)
        subnet = driver.resource("google_compute_subnetwork").import_(live["selfLink"])
        assert subnet.state["subnetwork_id"] == int(live["id"])
        assert len(subnet.state["secondary_ip_range"]) == len(live.get("secondaryIpRanges", ()))
        config = {"name": live["name"], "network": live["network"], "description": live.get("description")}
        assert subnet.action(config | {"ip_cidr_range": live["ipCidrRange"]}) == "none"


def test_a_template_imports_with_an_empty_plan(driver, answer):
    live = recordings.body("compute-template-get.json")
    answer(live)
    properties = live["properties"]
    config = {
        "name": live["name"],
        "machine_type": properties["machineType"],
        "disk": {"source_image": properties["disks"][0]["initializeParams"]["sourceImage"].rpartition("/")[2]},
        "network_interface": {"network": "default", "access_config": {}},
        "service_account": {"email": "default", "scopes": properties["serviceAccounts"][0]["scopes"]},
    }
    assert driver.resource("google_compute_instance_template").import_(live["selfLink"]).action(config) == "none"


def test_zones(driver, answer):
    listing = recordings.body("compute-zones.json")
    answer({"items": listing["items"]})
    zone = listing["items"][0]
    assert zone["name"] in driver.read("google_compute_zones", {"region": zone["region"]})[0]["names"]
