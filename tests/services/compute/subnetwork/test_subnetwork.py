import pytest

from stratiform.values import UNKNOWN
from tests.sandbox.compute.client import Compute
from tests.services.compute.extras import forget_extras
from tests.support.driver import problems, text_of

TYPE = "google_compute_subnetwork"
PATH = "/compute/v1/projects/demo/regions/us-central1/subnetworks/data"
DATA = {"name": "data", "network": "main", "ip_cidr_range": "10.0.1.0/24"}
PODS = {"range_name": "pods", "ip_cidr_range": "10.4.0.0/16"}
SERVICES = {"range_name": "services", "ip_cidr_range": "10.5.0.0/20"}
BOTH = DATA | {"secondary_ip_range": [PODS, SERVICES]}


@pytest.fixture
def create(driver):
    driver.create("google_compute_network", {"name": "main", "auto_create_subnetworks": False})
    return lambda config: driver.create(TYPE, config)


def sent_ranges(sandbox):
    return [[item["ipCidrRange"] for item in write["body"]["secondaryIpRanges"]] for write in sandbox.writes()]


def test_the_range_grows_in_place_and_otherwise_replaces(create, sandbox):
    subnet = create(DATA)
    for cidr in ("10.0.1.0/25", "10.0.2.0/23"):
        assert subnet.action(DATA | {"ip_cidr_range": cidr}) == "replace"
    assert subnet.plan(DATA | {"ip_cidr_range": "fd00::/8"}).replace
    assert "must be an IPv4 range" in subnet.errors
    subnet.converge(DATA | {"ip_cidr_range": "10.0.0.0/20"})
    assert sandbox.writes()[-1]["path"] == f"{PATH}/expandIpCidrRange"


def test_secondary_ranges_have_no_order_and_stay_when_omitted(create, sandbox):
    subnet = create(BOTH)
    assert subnet.action(DATA | {"secondary_ip_range": [SERVICES, PODS]}) == "none"
    assert subnet.action(DATA) == "none"
    subnet.converge(DATA | {"send_secondary_ip_range_if_empty": True})
    assert not sandbox.api("GET", PATH).get("secondaryIpRanges")


def test_an_edited_secondary_range_is_removed_before_it_is_added(create, sandbox):
    subnet = create(BOTH)
    sandbox.clear_requests()
    subnet.converge(DATA | {"secondary_ip_range": [PODS, SERVICES | {"ip_cidr_range": "10.6.0.0/20"}]})
    assert sent_ranges(sandbox) == [["10.4.0.0/16"], ["10.4.0.0/16", "10.6.0.0/20"]]


@pytest.mark.parametrize(("refusals", "left"), [(1, ["pods", "services"]), (2, ["pods"])])
def test_a_refused_addition_is_undone_or_else_shown_in_state(create, sandbox, refusals, left):
    subnet, edited = create(BOTH), DATA | {"secondary_ip_range": [PODS, SERVICES | {"range_name": "renamed"}]}
    sandbox.fault(action="error", method="PATCH", path="/subnetworks/", status=400, skip=1, times=refusals)
    assert subnet.apply(edited).errors
    assert ("could not be undone" in subnet.warnings) is (refusals == 2)
    live = sandbox.api("GET", f"/compute/v1/{subnet.state['id']}")
    assert [item["rangeName"] for item in live["secondaryIpRanges"]] == left
    assert [item["range_name"] for item in subnet.state["secondary_ip_range"]] == left
    subnet.converge(edited)


def test_flow_logs_go_on_change_and_go_off(create, sandbox):
    subnet = create(DATA)
    subnet.converge(DATA | {"log_config": {"metadata": "CUSTOM_METADATA", "metadata_fields": ["src_vpc"]}})
    subnet.converge(DATA | {"log_config": {"flow_sampling": 0}})
    live = sandbox.api("GET", PATH)["logConfig"]
    assert (live["enable"], live["flowSampling"], live.get("metadataFields") or []) == (True, 0, [])
    subnet.converge(DATA)
    assert sandbox.api("GET", PATH)["logConfig"]["enable"] is False


def test_logs_turned_off_by_someone_else_are_turned_on_again(create, driver):
    logged = DATA | {"log_config": {}}
    subnet = create(logged)
    driver.resource(TYPE).import_("data").converge(DATA)
    assert subnet.action(logged) == "update"


def test_each_patch_of_one_apply_has_a_fresh_fingerprint(create, sandbox):
    subnet = create(DATA)
    sandbox.clear_requests()
    more = {"log_config": {}, "stack_type": "IPV4_IPV6", "ipv6_access_type": "EXTERNAL"}
    subnet.apply(BOTH | more | {"private_ip_google_access": True})
    assert not subnet.errors
    assert len({write["body"]["fingerprint"] for write in sandbox.writes() if write["method"] == "PATCH"}) == 3
    assert subnet.state["external_ipv6_prefix"] == sandbox.api("GET", PATH)["externalIpv6Prefix"]


def test_every_spelling_of_its_network_is_the_same_but_not_another_projects(create):
    subnet = create(DATA)
    url = "https://www.googleapis.com/compute/beta/projects/demo/global/networks/main"
    assert subnet.action(DATA | {"network": url, "region": "US-CENTRAL1"}) == "none"
    assert subnet.action(DATA | {"network": "projects/host/global/networks/main"}) == "replace"


def test_the_older_name_of_the_default_purpose_is_no_change(create):
    assert create(DATA).action(DATA | {"purpose": "PRIVATE_RFC_1918"}) == "none"


def test_import(create, driver):
    create(BOTH)
    for target in ("data", "us-central1/data", "demo/us-central1/data", PATH, {"name": "data"}):
        assert driver.resource(TYPE).import_(target).action(BOTH) == "none"


def test_deleted_behind_our_back(create, driver):
    subnet = create(DATA)
    driver.resource(TYPE).import_("data").destroy()
    assert subnet.action(DATA) == "create"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"ip_cidr_range": "10.0.0.1/24"}, "starts at its first address"),
        ({"secondary_ip_range": [PODS | {"ip_cidr_range": "10.0.0.0/16"}]}, "10.0.0.0/16 overlaps 10.0.1.0/24"),
        ({"secondary_ip_range": [PODS, SERVICES | {"range_name": "pods"}]}, "Two ranges have one name"),
        ({"log_config": {"flow_sampling": 2}}, "from 0 to 1"),
    ],
)
def test_refusals(change, message):
    assert message in text_of(problems(TYPE, DATA | change))


def test_unknown_ranges_pass():
    unknown = {"range_name": UNKNOWN, "ip_cidr_range": UNKNOWN}
    assert not problems(TYPE, DATA | {"ip_cidr_range": UNKNOWN, "secondary_ip_range": [unknown, unknown]})


def test_ranges_that_may_yet_be_cleared_are_unknown(driver):
    config = {"name": "pods", "network": "default", "ip_cidr_range": "10.50.0.0/24"}
    subnet = driver.create(TYPE, config | {"secondary_ip_range": {"range_name": "a", "ip_cidr_range": "10.51.0.0/24"}})
    assert subnet.plan(config | {"send_secondary_ip_range_if_empty": UNKNOWN}).planned["secondary_ip_range"] is UNKNOWN


def test_a_subnet_in_use_names_its_user_and_the_way_to_replace_it(create, sandbox):
    subnet = create(DATA)
    Compute(sandbox).vm("worker", networkInterfaces=[{"subnetwork": subnet.state["self_link"]}])
    errors = subnet.apply(DATA | {"ip_cidr_range": "10.0.2.0/24"}).errors
    assert "The resource is in use" in errors
    assert "instances/worker" in errors
    assert "another name and add `lifecycle { create_before_destroy = true }`" in errors
    assert subnet.state["ip_cidr_range"] == sandbox.api("GET", PATH)["ipCidrRange"] == "10.0.1.0/24"


@pytest.fixture
def hosted(create, driver):
    """A subnet in the network `main` of another project. Our own project has a `main` too."""
    driver.create("google_compute_network", {"name": "main", "project": "host", "auto_create_subnetworks": False})
    return create(DATA | {"network": "projects/host/global/networks/main"})


def test_a_short_name_in_place_of_another_projects_network_moves_the_subnet(hosted, sandbox):
    assert sandbox.api("GET", PATH)["network"].endswith("/projects/host/global/networks/main")
    hosted.converge(DATA)
    assert sandbox.api("GET", PATH)["network"].endswith("/projects/demo/global/networks/main")


def test_an_imported_subnet_stays_in_another_projects_network_with_a_warning(hosted, driver, sandbox):
    subnet = driver.resource(TYPE).import_("data").converge(DATA)
    assert "means projects/demo/global/networks/main" in subnet.warnings
    assert sandbox.api("GET", PATH)["network"].endswith("/projects/host/global/networks/main")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"ip_cidr_range": "fd20::/64"}, "must be an IPv4 range"),
        ({"role": "ACTIVE"}, "`role` is only for"),
        ({"purpose": "regional_managed_proxy", "role": "ACTIVE", "log_config": {}}, "`log_config` is not supported"),
        ({"stack_type": "IPV4_ONLY", "ip_collection": "regions/a/publicDelegatedPrefixes/b"}, "gives an IPv6 range"),
        ({"log_config": {"metadata_fields": ["src_vpc"]}}, "CUSTOM_METADATA"),
        ({"secondary_ip_range": [PODS | {"ip_cidr_range": "fd20::/48"}]}, "must be a /64"),
        ({"secondary_ip_range": [PODS | {"ip_cidr_range": "fd20::/64", "reserved_internal_range": "a"}]}, "an IPv4"),
        ({"secondary_ip_range": [PODS | {"ip_version": "ipv6"}]}, "must be the version of"),
        ({"secondary_ip_range": [{"range_name": "six", "ip_collection": "ours"}]}, "gives an IPv6 range"),
        ({"params": {"resource_manager_tags": {"123/environment": "tagValues/4"}}}, "mixes the two"),
    ],
)
def test_doubts(change, message):
    found = problems(TYPE, DATA | change)
    assert message in text_of(found, "warning")
    assert not found.failed


@pytest.mark.parametrize(
    "change",
    [
        {"purpose": "GLOBAL_MANAGED_PROXY", "role": "BACKUP"},
        {"purpose": UNKNOWN, "role": "ACTIVE", "log_config": {"metadata": UNKNOWN, "metadata_fields": ["src_vpc"]}},
        {"purpose": "REGIONAL_MANAGED_PROXY", "log_config": UNKNOWN},
        {"role": "", "stack_type": "IPV4_ONLY", "ip_collection": "", "log_config": {"metadata_fields": []}},
        {"secondary_ip_range": [PODS | {"ip_cidr_range": "fd20::/64"}]},
    ],
)
def test_what_google_documents_or_is_not_known_yet_raises_no_doubt(change):
    assert not problems(TYPE, DATA | change)


def test_only_a_change_of_an_ipv6_access_type_that_is_set_is_warned_of(create):
    external = DATA | {"stack_type": "IPV4_IPV6", "ipv6_access_type": "EXTERNAL"}
    subnet = create(DATA).converge(external)
    assert not subnet.warnings
    assert subnet.action(external | {"ipv6_access_type": "INTERNAL"}) == "update"
    assert "cannot change once it is set" in subnet.warnings


def test_removing_a_secondary_ranges_addresses_is_warned_of_wherever_its_block_is(create):
    services = {"range_name": "services", "ip_cidr_range": "10.5.0.0/20"}
    subnet = create(DATA | {"secondary_ip_range": [PODS, services]})
    assert (subnet.action(DATA | {"secondary_ip_range": [services, PODS]}), subnet.warnings) == ("none", "")
    assert subnet.action(DATA | {"secondary_ip_range": [services, {"range_name": "pods"}]}) == "none"
    assert '`secondary_ip_range["pods"].ip_cidr_range` was removed' in subnet.warnings
    assert "services" not in subnet.warnings


def test_secondary_ipv6_ranges(driver, sandbox):
    driver.create(
        "google_compute_network", {"name": "main", "auto_create_subnetworks": False, "enable_ula_internal_ipv6": True}
    )
    picked = {"range_name": "picked", "ip_version": "IPV6"}
    own = {"range_name": "own", "ip_cidr_range": "2001:db8:0:1::/64"}
    delegated = own | {"ip_version": "IPV6", "ip_collection": "ours"}
    subnet = driver.create(TYPE, DATA | {"secondary_ip_range": [PODS, picked]})
    _, before = sandbox.api("GET", PATH)["secondaryIpRanges"]
    subnet.converge(DATA | {"secondary_ip_range": [delegated, picked, PODS | {"ip_version": "IPV4"}]})
    live = {each["rangeName"]: each for each in sandbox.api("GET", PATH)["secondaryIpRanges"]}
    assert live["picked"] == before and before["ipCidrRange"].startswith("fd20:")
    assert live["own"]["ipCollection"].endswith("projects/demo/regions/us-central1/publicDelegatedPrefixes/ours")
    # State from before these two arguments, with a configuration that could not have them.
    assert forget_extras(subnet).action(DATA | {"secondary_ip_range": [own, {"range_name": "picked"}, PODS]}) == "none"


def test_an_internal_range_is_stored_in_one_spelling(create):
    path = "projects/demo/locations/global/internalRanges/ours"
    subnet = create(DATA | {"reserved_internal_range": f"https://networkconnectivity.googleapis.com/v1/{path}"})
    assert subnet.state["reserved_internal_range"] == f"networkconnectivity.googleapis.com/{path}"
