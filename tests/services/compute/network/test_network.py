import pytest

from stratiform.values import UNKNOWN
from tests.support.driver import problems, text_of

TYPE = "google_compute_network"
PATH = "/compute/v1/projects/demo/global/networks/main"
MAIN = {"name": "main", "auto_create_subnetworks": False}
STANDARD = MAIN | {"bgp_best_path_selection_mode": "STANDARD", "bgp_always_compare_med": True}


def networks_with_a_default_route(sandbox):
    routes = sandbox.api("GET", "/compute/v1/projects/demo/global/routes")["items"]
    return {route["network"].rpartition("/")[2] for route in routes if route["destRange"] == "0.0.0.0/0"}


def test_routing_settings_share_one_patch_and_mtu_has_its_own(driver, sandbox):
    network = driver.create(TYPE, MAIN)
    sandbox.clear_requests()
    network.converge(STANDARD | {"mtu": 1500, "routing_mode": "global"})
    mtu, routing = (write["body"] for write in sandbox.writes())
    assert mtu == {"mtu": 1500}
    assert routing["routingConfig"]["routingMode"] == "GLOBAL"
    assert routing["routingConfig"]["bgpAlwaysCompareMed"] is True


@pytest.mark.parametrize(
    ("change", "sent"),
    [
        ({"bgp_always_compare_med": False}, False),
        ({"bgp_always_compare_med": None, "delete_bgp_always_compare_med": True}, None),
    ],
)
def test_comparing_med_is_turned_off_or_cleared(driver, sandbox, change, sent):
    network = driver.create(TYPE, STANDARD).converge(STANDARD | change)
    assert sandbox.writes()[-1]["body"]["routingConfig"]["bgpAlwaysCompareMed"] is sent
    assert network.state["bgp_always_compare_med"] is False


def test_comparing_med_is_unknown_while_it_may_yet_be_cleared(driver):
    plan = driver.create(TYPE, STANDARD).plan(MAIN | {"delete_bgp_always_compare_med": UNKNOWN})
    assert plan.planned["bgp_always_compare_med"] is UNKNOWN


def test_turning_on_ipv6_gives_the_range_in_the_same_apply(driver, sandbox):
    network = driver.create(TYPE, MAIN).apply(MAIN | {"enable_ula_internal_ipv6": True})
    assert network.state["internal_ipv6_range"] == sandbox.api("GET", PATH)["internalIpv6Range"]


def test_turning_off_ipv6_is_sent(driver, sandbox):
    driver.create(TYPE, MAIN | {"enable_ula_internal_ipv6": True}).apply(MAIN)
    assert sandbox.writes()[-1]["body"] == {"enableUlaInternalIpv6": False}


def test_only_its_own_default_route_is_deleted(driver, sandbox):
    driver.create(TYPE, {"name": "other", "auto_create_subnetworks": False})
    driver.create(TYPE, MAIN | {"delete_default_routes_on_create": True})
    assert networks_with_a_default_route(sandbox) == {"default", "other"}


def test_it_stays_in_state_when_its_route_cannot_be_deleted(driver, sandbox):
    sandbox.fault(action="error", method="DELETE", path="/routes/", status=403)
    network = driver.resource(TYPE).apply(MAIN | {"delete_default_routes_on_create": True})
    assert "403" in network.errors
    assert network.state["self_link"].endswith("/networks/main")


@pytest.mark.parametrize("target", ["main", "demo/main", "projects/demo/global/networks/main", {"name": "main"}])
def test_import(driver, target):
    driver.create(TYPE, STANDARD)
    assert driver.resource(TYPE).import_(target).action(STANDARD) == "none"


def test_deleted_behind_our_back(driver):
    network = driver.create(TYPE, MAIN)
    driver.resource(TYPE).import_("main").destroy()
    assert network.action(MAIN) == "create"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"mtu": 100}, "from 1300 to 8896"),
        ({"name": "Main"}, "lower-case"),
        (STANDARD | {"delete_bgp_always_compare_med": True}, "only one can be true"),
    ],
)
def test_refusals(change, message):
    assert message in text_of(problems(TYPE, MAIN | change))


def test_an_import_keeps_a_false_whose_default_is_true(driver):
    """With a null there, the generated configuration would replace the network."""
    driver.create(TYPE, MAIN)
    assert driver.resource(TYPE).import_("main").state["auto_create_subnetworks"] is False
