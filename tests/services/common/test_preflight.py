import pytest

from stratiform.engine import Lookup, PrivateState, Purpose, Session
from stratiform.services.common.machines import Gpus, check_machine
from stratiform.services.common.networks import (
    EXTERNAL_ADDRESS_CONSTRAINT,
    check_external_address,
    check_subnet,
    forbids_external_address,
)
from stratiform.services.compute.network.fields import NETWORK
from stratiform.values import UNKNOWN
from tests.support.driver import text_of

HERE, GPU = ("machine_type",), ("accelerators", 0)
T4, P100 = "nvidia-tesla-t4", "nvidia-tesla-p100"
ZONE, REGION = "us-central1-a", "us-central1"
VM = f"projects/demo/zones/{ZONE}/instances/web"


@pytest.fixture
def lookup(driver):
    return Lookup(Session(driver.provider()), NETWORK, Purpose.PLAN, {"project": "demo"}, PrivateState())


def said(lookup):
    return [(each.severity, each.path) for each in lookup.diagnostics]


def set_policy(sandbox, **rule):
    policy = {"constraint": EXTERNAL_ADDRESS_CONSTRAINT, "listPolicy": rule}
    sandbox.api("POST", "/crm/v1/projects/demo:setOrgPolicy", {"policy": policy})


@pytest.mark.parametrize(
    ("machine", "where", "gpus", "severity", "path", "message"),
    [
        ("t2a-standard-4", "us-east1-b", None, "error", HERE, "Zones that do: us-central1-a"),
        ("t2a-standard-4", "us-east1", None, "error", HERE, "No zone of us-east1 has t2a-standard-4"),
        ("n1-standrad-4", ZONE, None, "error", HERE, "check its name"),
        ('n1" OR name = "x', ZONE, None, "error", HERE, "check its name"),
        ("n1-standard-4", ZONE, (P100, 1), "error", GPU, "Zones that do: us-central1-c, us-central1-f, us-east1-b"),
        ("n1-standard-4", "us-east4", (P100, 1), "error", GPU, f"No zone of us-east4 has {P100}"),
        ("n1-standard-4", REGION, (P100, 1), "warning", GPU, "one of: us-central1-c, us-central1-f."),
        ("n1-standard-4", ZONE, (T4, 8), "error", GPU, "at most 4"),
        (UNKNOWN, ZONE, (T4, 8), "error", GPU, "at most 4"),
        ("e2-standard-4", ZONE, (T4, 1), "error", GPU, "takes no GPUs"),
        ("g1-small", ZONE, (T4, UNKNOWN), "error", GPU, "takes no GPUs"),
        ("n2-custom-4-8192", REGION, (T4, 1), "error", GPU, "takes no GPUs"),
        ("g2-standard-4", ZONE, (T4, 1), "error", GPU, "comes with 1 of nvidia-l4"),
        ("g2-standard-4", ZONE, ("nvidia-l4", 2), "error", GPU, "comes with 1 of nvidia-l4"),
    ],
)
def test_a_machine_that_cannot_be_had(lookup, machine, where, gpus, severity, path, message):
    zone = where if where.count("-") == 2 else None
    check_machine(lookup, machine, HERE, zone=zone, region=where, gpus=[Gpus(*gpus, GPU)] if gpus else [])
    assert said(lookup) == [(severity, path)]
    assert message in text_of(lookup.diagnostics)


@pytest.mark.parametrize(
    ("machine", "zone", "gpus"),
    [
        (f"projects/demo/zones/{ZONE}/machineTypes/N1-standard-4", ZONE, (f"zones/{ZONE}/acceleratorTypes/{T4}", 4)),
        ("custom-4-8192", None, (T4, 1)),
        ("g2-standard-4", ZONE, ("nvidia-l4", 1)),
        ("e2-standard-4", ZONE, (T4, 0)),
        ("e2-standard-4", ZONE, (UNKNOWN, 1)),
        ("no-such-type", UNKNOWN, ("no-such-gpu", 1)),
        ("", ZONE, ("", 1)),
    ],
)
def test_nothing_is_said_of_what_is_right_or_unknown(lookup, machine, zone, gpus):
    check_machine(lookup, machine, HERE, zone=zone, region=REGION, gpus=[Gpus(*gpus, GPU)])
    assert not lookup.diagnostics


def test_lookups_are_shared(lookup, sandbox):
    for _ in range(3):
        assert check_machine(lookup, "n1-standard-4", HERE, zone=ZONE, gpus=[Gpus(T4, 1, GPU)])["guestCpus"] == 4
    assert len(sandbox.requests()) == 2


@pytest.mark.parametrize("status", [403, 404])
def test_a_lookup_that_fails_says_nothing(lookup, sandbox, status):
    set_policy(sandbox, allValues="DENY")
    sandbox.fault(action="error", path="/projects/", status=status)
    check_machine(lookup, "no-such-type", HERE, zone=ZONE, gpus=[Gpus("no-such-gpu", 1, GPU)])
    check_subnet(lookup, "default", HERE, region=REGION, internal_only=True)
    check_subnet(lookup, None, HERE, region=REGION, network="default", internal_only=True)
    check_external_address(lookup, HERE, "")
    assert not lookup.diagnostics


def test_an_unknown_project_is_not_taken_for_the_providers(lookup, sandbox):
    lookup.state["project"] = UNKNOWN
    check_machine(lookup, "no-such-type", HERE, zone=ZONE)
    check_subnet(lookup, "default", HERE, region=REGION, internal_only=True)
    check_external_address(lookup, HERE, "")
    assert not sandbox.requests()


def test_subnets(lookup, driver):
    driver.create("google_compute_network", {"name": "main", "auto_create_subnetworks": False})
    for name, region, third, access in [("east", "us-east1", 1, False), ("open", REGION, 2, True)]:
        subnet = {"name": name, "region": region, "network": "main", "ip_cidr_range": f"10.0.{third}.0/24"}
        driver.create("google_compute_subnetwork", subnet | {"private_ip_google_access": access})

    def check(subnet, **more):
        lookup.diagnostics.clear()
        check_subnet(lookup, subnet, HERE, **{"region": REGION, "internal_only": True} | more)
        return [(each.severity, each.summary) for each in lookup.diagnostics]

    no_access = [("warning", "The subnet has no Private Google Access")]
    assert check("projects/demo/regions/us-east1/subnetworks/east") == [("error", "The subnet is in another region")]
    assert check("east") == [("warning", "The subnet is in another region")]
    assert check("east", region="us-east1") == no_access
    assert check(None, network="main", region="us-east1") == no_access
    assert check("east", region="us-east1", internal_only=UNKNOWN) == []
    assert check("open") == check("not-made-yet") == check(UNKNOWN) == []


@pytest.mark.parametrize(
    ("rule", "name", "forbidden"),
    [
        ({"allValues": "DENY"}, UNKNOWN, True),
        ({"allValues": "ALLOW"}, "web", False),
        ({"allowedValues": [VM]}, "web", False),
        ({"allowedValues": [VM]}, "other", True),
        ({"allowedValues": [VM]}, None, True),
        ({"allowedValues": [VM]}, UNKNOWN, False),
        ({"deniedValues": [VM]}, "web", True),
        ({"deniedValues": [VM]}, "other", False),
    ],
)
def test_organisation_policy(lookup, sandbox, rule, name, forbidden):
    set_policy(sandbox, **rule)
    assert forbids_external_address(lookup, zone=ZONE, name=name) is forbidden
    check_external_address(lookup, HERE, "Do without.", zone=ZONE, name=name)
    assert said(lookup) == [("warning", HERE)] * forbidden
