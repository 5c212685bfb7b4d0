import pytest

from tests.services.dns.zone import LiveZone
from tests.support.driver import problems, text_of

TYPE = "google_dns_managed_zone"
ZONE = {"name": "data", "dns_name": "data.example."}
PATH = "/dns/v1/projects/demo/managedZones/data"
PRIVATE = ZONE | {"visibility": "private", "private_visibility_config": {"networks": [{"network_url": "default"}]}}


def test_create_update_and_destroy(driver, sandbox):
    zone = driver.create(TYPE, PRIVATE | {"labels": {"team": "data"}})
    live = sandbox.api("GET", PATH)
    assert zone.state["name_servers"] == live["nameServers"]
    assert zone.state["managed_zone_id"] == int(live["id"])
    assert live["privateVisibilityConfig"]["networks"][0]["networkUrl"].endswith("demo/global/networks/default")

    zone.converge(ZONE | {"visibility": "private", "description": "Ours"})
    live = sandbox.api("GET", PATH)
    assert (live["description"], live["labels"]) == ("Ours", {"goog-terraform-provisioned": "true"})
    assert not live.get("privateVisibilityConfig", {}).get("networks")

    assert zone.destroy().state is None
    assert not sandbox.api("GET", PATH.rpartition("/")[0]).get("managedZones")


def test_an_update_keeps_settings_that_the_configuration_omits(driver, sandbox):
    reverse = {"name": "data", "dnsName": "10.in-addr.arpa.", "description": "Old", "visibility": "private"}
    sandbox.api("POST", PATH.rpartition("/")[0], reverse | {"reverseLookupConfig": {}})
    zone = driver.resource(TYPE).import_("data")
    zone.converge({"name": "data", "dns_name": "10.in-addr.arpa.", "visibility": "private", "description": "New"})
    assert "reverseLookupConfig" in sandbox.api("GET", PATH)


def test_a_move_to_a_network_of_the_same_name_in_another_project_is_sent(driver, sandbox):
    def visible_to(network):
        return PRIVATE | {"private_visibility_config": {"networks": [{"network_url": network}]}}

    def live_networks():
        networks = sandbox.api("GET", PATH)["privateVisibilityConfig"]["networks"]
        return [network["networkUrl"].partition("/projects/")[2] for network in networks]

    shared = visible_to("projects/host/global/networks/default")
    zone = driver.create(TYPE, shared)
    assert zone.action(visible_to("default")) == "update"
    zone.converge(visible_to("default"))
    assert live_networks() == ["demo/global/networks/default"]
    zone.converge(shared)
    assert live_networks() == ["host/global/networks/default"]


def test_a_replacement_that_google_may_refuse_deletes_nothing(driver, sandbox):
    zone = driver.create(TYPE, PRIVATE)
    sandbox.clear_requests()
    assert "only for private zones" in zone.apply(PRIVATE | {"visibility": "public"}).errors
    assert not sandbox.writes()


@pytest.mark.parametrize("target", ["data", "demo/data", "projects/demo/managedZones/data", {"name": "data"}])
def test_import(driver, target):
    driver.create(TYPE, PRIVATE)
    assert driver.resource(TYPE).import_(target).action(PRIVATE) == "none"


def test_spellings_cause_no_diff(driver):
    zone = driver.create(TYPE, PRIVATE | {"dns_name": "Data.Example", "visibility": "PRIVATE", "description": ""})
    assert zone.action(PRIVATE) == "none"
    assert zone.action(PRIVATE | {"dns_name": "other.example."}) == "replace"


@pytest.mark.parametrize("dnssec", [{"non_existence": "nsec"}, {"state": "on"}, {"state": "off"}])
def test_a_partial_dnssec_block_ends_in_an_empty_plan(driver, sandbox, dnssec):
    driver.create(TYPE, ZONE | {"dnssec_config": dnssec})
    assert sandbox.api("GET", PATH)["dnssecConfig"]["state"] == dnssec.get("state", "off")


def test_a_forwarding_target_keeps_its_spelling(driver, sandbox):
    def forwarding(address):
        return PRIVATE | {"forwarding_config": {"target_name_servers": [{"ipv6_address": address}]}}

    zone = driver.create(TYPE, forwarding("fd20:1:2:3:0:8::1"))
    [target] = sandbox.api("GET", PATH)["forwardingConfig"]["targetNameServers"]
    assert target["ipv6Address"] == "fd20:1:2:3:0:8::1"
    assert zone.action(forwarding("FD20:1:2:3:0:8:0:1")) == "none"


def test_deleted_behind_our_back(driver, sandbox):
    zone = driver.create(TYPE, ZONE)
    sandbox.api("DELETE", PATH)
    assert zone.action(ZONE) == "create"


def test_records_go_with_the_zone_only_by_force_destroy(driver, sandbox):
    zone, live = driver.create(TYPE, ZONE), LiveZone(sandbox, "data")
    live.put({"www.data.example.": ["192.0.2.1"]})
    live.put({"sub.data.example.": ["ns.example."]}, "NS")
    assert "force_destroy = true" in zone.destroy().errors
    assert "NS and SOA: sub.data.example. (NS), www.data.example. (A)\n" in zone.errors
    assert live.values() == {"www.data.example.": ["192.0.2.1"]}

    sandbox.clear_requests()
    zone.converge(ZONE | {"force_destroy": True})
    assert not sandbox.writes()
    assert zone.destroy().state is None
    assert live.changes() == [(["sub.data.example.", "www.data.example."], [])]


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        ({"name": "Data_Zone"}, "lower-case letters"),
        ({"dns_name": "data..example."}, "a DNS name such as"),
        ({"forwarding_config": {"target_name_servers": [{"ipv4_address": "10.0.0"}]}}, "an IPv4 address"),
        ({"forwarding_config": {"target_name_servers": [{"forwarding_path": "private"}]}}, "Set one of"),
        ({"dnssec_config": {}}, "Set one of"),
        ({"dnssec_config": {"default_key_specs": [{"key_type": "keySigning"}] * 2}}, "for keySigning, not 2"),
    ],
)
def test_validate(edit, message):
    assert message in text_of(problems(TYPE, ZONE | edit), "error")


def test_a_visibility_that_we_do_not_know_is_left_to_google():
    assert "one of private, public" in text_of(problems(TYPE, ZONE | {"visibility": "internal"}), "warning")
