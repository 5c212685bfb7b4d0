"""The arguments that hashicorp/google 7.33.0 lacks."""

import pytest

from stratiform.values import dig
from tests.services.dns.managed_zone.test_managed_zone import PATH, PRIVATE, TYPE, ZONE
from tests.support.driver import problems, text_of

PLACE = "projects/demo/locations/us-central1"
DIRECTORY = "https://servicedirectory.googleapis.com/v1/"
ENDPOINTS = [{"name": f"{PLACE}/outboundEndpoints/out"}]
SERVERS = {"target_name_servers": [{"ipv4_address": "10.0.0.53"}]}
NAMESPACE_URL = "serviceDirectoryConfig.namespace.namespaceUrl"


def backed_by(namespace):
    return PRIVATE | {"service_directory_config": {"namespace": {"namespace_url": namespace}}}


def test_a_namespace_is_added_by_a_replacement_and_changed_in_place(driver, sandbox):
    one, two = (f"{PLACE}/namespaces/{name}" for name in ("one", "two"))
    zone = driver.create(TYPE, PRIVATE)
    assert zone.action(backed_by(one)) == "replace"
    zone.converge(backed_by(one))
    assert [zone.action(backed_by(each)) for each in (DIRECTORY + one, f"{one}/", two)] == ["none", "none", "update"]
    zone.converge(backed_by(DIRECTORY + two))
    assert dig(sandbox.api("GET", PATH), NAMESPACE_URL) == DIRECTORY + two
    assert zone.action(PRIVATE) == "none"
    assert "changes nothing" in zone.warnings


def test_reverse_lookup_cannot_change_in_place(driver, sandbox):
    zone = driver.create(TYPE, PRIVATE | {"reverse_lookup": False})
    assert "reverseLookupConfig" not in sandbox.api("GET", PATH)
    assert zone.action(PRIVATE | {"reverse_lookup": True}) == "replace"
    zone.converge(PRIVATE | {"reverse_lookup": True})
    assert "reverseLookupConfig" in sandbox.api("GET", PATH)
    assert zone.action(PRIVATE) == "none"
    assert "changes nothing" in zone.warnings
    assert zone.action(PRIVATE | {"reverse_lookup": False}) == "replace"


def test_outbound_endpoints_change_in_place(driver, sandbox):
    zone = driver.create(TYPE, PRIVATE | {"forwarding_config": SERVERS})
    zone.converge(PRIVATE | {"forwarding_config": SERVERS | {"outbound_endpoints": ENDPOINTS}})
    assert dig(sandbox.api("GET", PATH), "forwardingConfig.outboundEndpoints")[0]["name"] == ENDPOINTS[0]["name"]
    zone.converge(PRIVATE)
    assert "forwardingConfig" not in sandbox.api("GET", PATH)


@pytest.mark.parametrize(
    ("settings", "arguments"),
    [
        ({"reverseLookupConfig": {}, "nameServerSet": "ours"}, {}),
        ({"serviceDirectoryConfig": {"namespace": {"namespaceUrl": f"{DIRECTORY}{PLACE}/namespaces/one"}}}, {}),
        ({"forwardingConfig": {"outboundEndpoints": ENDPOINTS}}, {}),
        (
            {"forwardingConfig": {"outboundEndpoints": ENDPOINTS, "targetNameServers": [{"ipv4Address": "10.0.0.53"}]}},
            {"forwarding_config": SERVERS},
        ),
    ],
)
def test_live_values_stand_while_the_configuration_omits_them(driver, sandbox, settings, arguments):
    body = {"name": "data", "dnsName": "data.example.", "visibility": "private", "description": "Old"}
    before = sandbox.api("POST", PATH.rpartition("/")[0], body | settings)
    config = ZONE | {"visibility": "private", "description": "Old"} | arguments
    zone = driver.resource(TYPE).import_("data")
    assert zone.action(config) == "none"
    zone.converge(config | {"description": "New"}).converge(config)
    assert sandbox.api("GET", PATH) == before


@pytest.mark.parametrize(
    ("config", "severity", "message"),
    [
        (backed_by("one"), "error", "namespaces/NAME"),
        (PRIVATE | {"forwarding_config": SERVERS | {"outbound_endpoints": [{"name": "out"}]}}, "error", "a path"),
        (ZONE | {"name_server_set": "our set"}, "error", "no spaces"),
        (ZONE | {"reverse_lookup": True}, "warning", "only for private zones"),
        (backed_by(f"{PLACE}/namespaces/one") | {"forwarding_config": SERVERS}, "warning", "forwarding_config"),
    ],
)
def test_validate(config, severity, message):
    assert message in text_of(problems(TYPE, config), severity)
