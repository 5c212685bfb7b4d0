import pytest

from stratiform.sandbox.core import project_number
from stratiform.values import UNKNOWN
from tests.sandbox.compute.client import Compute
from tests.support.driver import problems, text_of

TYPE = "google_compute_network"
PATH = "/compute/v1/projects/demo/global/networks/main"
MAIN = {"name": "main", "auto_create_subnetworks": False}
STANDARD = MAIN | {"bgp_best_path_selection_mode": "STANDARD", "bgp_always_compare_med": True}
TAGGED = MAIN | {"params": {"resource_manager_tags": {"tagKeys/1": "tagValues/2"}}}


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


@pytest.mark.parametrize("stored", [True, False])
def test_a_return_to_legacy_mode_clears_comparing_med(driver, sandbox, stored):
    network = driver.create(TYPE, STANDARD).converge(STANDARD | {"bgp_always_compare_med": stored})
    assert sandbox.api("GET", PATH)["routingConfig"]["bgpAlwaysCompareMed"] is stored
    network.converge(MAIN | {"bgp_best_path_selection_mode": "LEGACY"})
    routing = sandbox.api("GET", PATH)["routingConfig"]
    assert routing["bgpBestPathSelectionMode"] == "LEGACY"
    assert "bgpAlwaysCompareMed" not in routing


def test_the_default_route_is_deleted_in_a_project_that_is_named_by_its_number(driver, sandbox):
    driver.create(TYPE, MAIN | {"name": "other"})
    network = driver.create(TYPE, MAIN | {"project": project_number("demo"), "delete_default_routes_on_create": True})
    assert network.state["self_link"].endswith("/projects/demo/global/networks/main")
    assert networks_with_a_default_route(sandbox) == {"default", "other"}


def test_a_network_in_use_names_its_user_and_the_way_to_replace_it(driver, sandbox):
    network, before = driver.create(TYPE, MAIN), sandbox.api("GET", PATH)["id"]
    Compute(sandbox).subnet("data", "main", "10.0.1.0/24")
    errors = network.apply(MAIN | {"description": "Another"}).errors
    assert "The resource is in use" in errors
    assert "subnetworks/data" in errors
    assert "another name and add `lifecycle { create_before_destroy = true }`" in errors
    assert network.state["network_id"] == sandbox.api("GET", PATH)["id"] == before


def test_tags_in_the_first_configuration_after_an_import_are_only_recorded(driver, sandbox):
    Compute(sandbox).network("main")
    sandbox.clear_requests()
    network = driver.resource(TYPE).import_("main").converge(TAGGED)
    assert "only recorded in state" in network.warnings
    assert network.state["params"] == [TAGGED["params"]]
    assert not sandbox.writes()


def test_tags_that_are_added_after_an_import_and_an_empty_apply_replace_it(driver, sandbox):
    before = Compute(sandbox).network("main")["id"]
    network = driver.resource(TYPE).import_("main").apply(MAIN)
    network.converge(TAGGED)
    assert sandbox.api("GET", PATH)["id"] != before
    assert sandbox.writes()[-1]["body"]["params"] == {"resourceManagerTags": {"tagKeys/1": "tagValues/2"}}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"enable_ula_internal_ipv6": True, "internal_ipv6_range": "fd20:1:2::/64"}, "a /48 within fd20::/20"),
        ({"enable_ula_internal_ipv6": True, "internal_ipv6_range": "fd30:1:2::/48"}, "a /48 within fd20::/20"),
        ({"enable_ula_internal_ipv6": True, "internal_ipv6_range": "10.0.0.0/8"}, "a /48 within fd20::/20"),
        ({"internal_ipv6_range": "fd20:1:2::/48"}, "needs `enable_ula_internal_ipv6 = true`"),
        ({"bgp_best_path_selection_mode": "legacy", "bgp_inter_region_cost": "ADD_COST_TO_MED"}, "is STANDARD"),
        ({"network_profile": "roce"}, "global/networkProfiles/roce"),
        ({"params": {"resource_manager_tags": {"123/environment": "tagValues/4"}}}, "mixes the two"),
        ({"params": {"resource_manager_tags": {"tagKeys/3": "production"}}}, "mixes the two"),
    ],
)
def test_doubts(change, message):
    found = problems(TYPE, MAIN | change)
    assert message in text_of(found, "warning")
    assert not found.failed


@pytest.mark.parametrize(
    "change",
    [
        {"enable_ula_internal_ipv6": UNKNOWN, "internal_ipv6_range": "fd20:1:2:0:0:0:0:0/48"},
        {"internal_ipv6_range": UNKNOWN, "network_profile": UNKNOWN, "params": {"resource_manager_tags": UNKNOWN}},
        {"internal_ipv6_range": "", "network_profile": "", "bgp_inter_region_cost": "ADD_COST_TO_MED"},
        {"params": {"resource_manager_tags": {"123/environment": "production", "tagKeys/1": UNKNOWN}}},
    ],
)
def test_what_google_documents_or_is_not_known_yet_raises_no_doubt(change):
    assert not problems(TYPE, MAIN | change)


def test_a_doubt_stops_a_replacement_before_the_delete(driver, sandbox):
    network, before = driver.create(TYPE, MAIN), sandbox.api("GET", PATH)["id"]
    assert "leave you with none" in network.apply(MAIN | {"internal_ipv6_range": "fd20:1:2::/48"}).errors
    assert sandbox.api("GET", PATH)["id"] == before


@pytest.mark.parametrize("deleted", [True, False])
def test_editing_whether_the_default_route_is_deleted_is_warned_of(driver, sandbox, deleted):
    network = driver.create(TYPE, MAIN | {"delete_default_routes_on_create": deleted})
    assert not network.warnings
    network.converge(MAIN | {"delete_default_routes_on_create": not deleted})
    assert "counts only when the network is created" in network.warnings
    assert ("main" in networks_with_a_default_route(sandbox)) is not deleted
