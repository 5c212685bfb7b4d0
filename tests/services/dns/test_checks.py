"""Rules that only the discovery document's descriptions state are warnings."""

import pytest

from stratiform.values import UNKNOWN

ZONE, RECORD_SET = "google_dns_managed_zone", "google_dns_record_set"
PUBLIC = {"name": "data", "dns_name": "data.example."}
PRIVATE = PUBLIC | {"visibility": "private"}
RECORD = {"managed_zone": "data", "name": "www.data.example.", "type": "A"}
BOTH = {"ipv4_address": "10.0.0.53", "ipv6_address": "fd00::53"}


def routed(style, *items, **more):
    return RECORD | {"routing_policy": {style: [*items]}} | more


def probed(*addresses):
    return {"weight": 1, "health_checked_targets": {"external_endpoints": [*addresses]}}


def near(location):
    return {"location": location, "rrdatas": ["192.0.2.1"]}


def warnings(resource, config):
    resource.plan(config)
    assert not resource.errors
    return resource.warnings


@pytest.mark.parametrize(
    ("kind", "config", "message"),
    [
        (ZONE, PUBLIC | {"private_visibility_config": {"networks": [{"network_url": "default"}]}}, "only for private"),
        (ZONE, PRIVATE | {"cloud_logging_config": {"enable_logging": True}}, "only for public zones"),
        (ZONE, PRIVATE | {"dnssec_config": {"state": "on"}}, "only a public zone"),
        (ZONE, PRIVATE | {"forwarding_config": {"target_name_servers": [BOTH]}}, "not both"),
        (ZONE, PRIVATE | {"private_visibility_config": {"gke_clusters": [{"gke_cluster_name": "apps"}]}}, "look like"),
        (RECORD_SET, routed("geo", near("us-east1"), near("us-east1")), "repeats us-east1"),
        (RECORD_SET, routed("geo", near("us-east1-b")), "must be a region"),
        (RECORD_SET, routed("wrr", probed("192.0.2.1"), type="MX"), "only for A and AAAA"),
        (RECORD_SET, routed("wrr", probed("www.example.")), "an IPv4 address"),
    ],
)
def test_a_broken_rule_is_a_warning(driver, kind, config, message):
    assert message in warnings(driver.resource(kind), config)


@pytest.mark.parametrize(
    ("kind", "config"),
    [
        (ZONE, PUBLIC | {"cloud_logging_config": {"enable_logging": True}, "dnssec_config": {"state": "on"}}),
        (ZONE, PRIVATE | {"dnssec_config": UNKNOWN, "forwarding_config": UNKNOWN, "cloud_logging_config": UNKNOWN}),
        (RECORD_SET, routed("geo", near("us-east1"), near("northamerica-northeast2"), near(UNKNOWN))),
        (RECORD_SET, routed("wrr", probed("192.0.2.1", "192.0.2.2"), probed(UNKNOWN))),
    ],
)
def test_good_and_unknown_values_get_none(driver, kind, config):
    assert not warnings(driver.resource(kind), config)


@pytest.mark.parametrize("state", ["on", "off"])
def test_rules_that_hold_while_a_zone_is_signed(driver, state):
    zone = driver.create(ZONE, PUBLIC | {"dnssec_config": {"state": state}})
    found = warnings(zone, PUBLIC | {"dnssec_config": {"state": state, "non_existence": "nsec"}})
    item = probed("192.0.2.1", "192.0.2.2") | {"rrdatas": ["192.0.2.3"]}
    found += warnings(driver.resource(RECORD_SET), routed("wrr", item))
    for message in ("only while signing is off", "only one address", "cannot be beside `rrdatas`"):
        assert (message in found) == (state == "on")
