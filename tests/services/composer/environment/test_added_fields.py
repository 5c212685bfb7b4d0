"""The arguments that hashicorp/google 7.33.0 lacks, of which two are beta."""

import pytest

from stratiform.values import dig
from tests.sandbox.composer import calls
from tests.services.composer.environments import ID, ONE, THREE, TWO, TYPE, URL, environment, live, masks
from tests.support.driver import problems, text_of

BETA_URL = URL.replace("/v1/", "/v1beta1/")
CONNECTED = {"network": "default", "subnetwork": "default"}
ADA, TEAM = "user:ada@example.com", "group:team@example.com"
ROUTING = "config.nodeConfig.trafficRoutingConfig"


def with_pods(count=None, image=ONE, **top):
    nodes = {"ip_allocation_policy": {"use_ip_aliases": True}} | ({"max_pods_per_node": count} if count else {})
    return environment(image, node_config=nodes, top=top)


def routed(way, image=THREE, nodes=CONNECTED):
    return environment(image, node_config=nodes | {"traffic_routing_config": {"cloud_run_functions_routing": way}})


def with_roles(**members):
    bindings = [{"role": role, "members": each} for role, each in members.items()]
    return environment(THREE, software={"airflow_rbac_config": {"bindings": bindings}})


def versions(sandbox):
    return {each["path"].split("/")[2] for each in sandbox.requests() if each["path"].startswith("/composer/")}


def test_max_pods_per_node_selects_beta_and_a_change_replaces(driver, sandbox):
    airflow = driver.create(TYPE, with_pods(64))
    assert versions(sandbox) == {"v1beta1"}
    assert dig(sandbox.api("GET", BETA_URL), "config.nodeConfig.maxPodsPerNode") == 64
    assert [airflow.action(with_pods(count)) for count in (16, None)] == ["replace", "none"]


def test_writing_out_a_beta_value_that_v1_hid_replaces_nothing(driver, sandbox):
    airflow = driver.create(TYPE, with_pods())
    assert versions(sandbox) == {"v1"}
    assert [airflow.action(with_pods(count)) for count in (32, 64)] == ["none", "replace"]
    uuid = live(sandbox, "uuid")
    airflow.converge(with_pods(32, labels={"team": "data"}))
    assert (live(sandbox, "uuid"), live(sandbox, "labels.team")) == (uuid, "data")


def test_a_beta_value_that_cannot_be_read_fails_the_plan(driver, sandbox):
    airflow = driver.create(TYPE, with_pods())
    sandbox.fault(method="GET", path="v1beta1", status=403)
    assert not airflow.plan(with_pods(64)).replace
    assert "403" in airflow.errors


def test_routing_changes_in_place_and_outlives_its_removal(driver, sandbox):
    airflow = driver.create(TYPE, environment(THREE, node_config=CONNECTED))
    for way in ("VIA_NETWORK_ATTACHMENT", "DIRECT", "VIA_NETWORK_ATTACHMENT"):
        airflow.converge(routed(way))
        assert dig(sandbox.api("GET", BETA_URL), ROUTING) == {"cloudRunFunctionsRouting": way}
    assert masks(sandbox) == [ROUTING] * 3
    airflow.converge(environment(THREE, node_config=CONNECTED, top={"labels": {"team": "data"}}))
    assert dig(sandbox.api("GET", BETA_URL), ROUTING) == {"cloudRunFunctionsRouting": "VIA_NETWORK_ATTACHMENT"}


def test_routing_through_no_network_is_doubted(driver):
    airflow = driver.resource(TYPE)
    for nodes, is_doubted in [({}, True), (CONNECTED, False)]:
        airflow.plan(routed("VIA_NETWORK_ATTACHMENT", nodes=nodes))
        assert ("connected to a VPC network" in airflow.warnings) == is_doubted


def test_roles_change_in_place(driver, sandbox):
    airflow = driver.create(TYPE, with_roles(Admin=[ADA], Viewer=[ADA, TEAM]))
    assert airflow.action(with_roles(Viewer=[TEAM, ADA], Admin=[ADA])) == "none"
    airflow.converge(with_roles(Viewer=[TEAM]))
    assert live(sandbox, "config.softwareConfig.airflowRbacConfig.bindings") == [{"role": "Viewer", "members": [TEAM]}]


def test_live_values_stand_while_the_configuration_omits_them(driver, sandbox):
    software = {
        "auditLogsReplicationMode": "AUDIT_LOGS_REPLICATION_ENABLED",
        "airflowRbacConfig": {"bindings": [{"role": "Admin", "members": [ADA]}]},
    }
    draft = calls.draft(THREE, "airflow", softwareConfig=software) | {"mode": "DEVELOPMENT"}
    calls.run(sandbox, "POST", calls.ENVIRONMENTS, draft)
    config = {"name": "airflow", "labels": {"team": "data"}}
    airflow = driver.resource(TYPE).import_(ID).converge(config)
    assert airflow.state["mode"] == live(sandbox, "mode") == "DEVELOPMENT"
    assert live(sandbox, "config.softwareConfig").items() >= software.items()


def test_development_mode_needs_a_new_environment(driver, sandbox):
    airflow, development = driver.create(TYPE, environment(THREE)), environment(THREE, top={"mode": "DEVELOPMENT"})
    assert airflow.action(development) == "replace"
    airflow.converge(development)
    assert live(sandbox, "mode") == "DEVELOPMENT"


@pytest.mark.parametrize(
    ("config", "message"),
    [
        (with_pods(111), "from 8 to 110"),
        (with_pods(32, THREE), "Not available in Composer 3"),
        (routed("DIRECT", TWO), "Not available in Composer 2"),
        (with_roles(Admin=["ada@example.com"]), "`user:`"),
        (with_roles(Admin=[]), "has no members"),
        (with_roles(**{" ": [ADA]}), "not blank"),
    ],
)
def test_validate_refuses(config, message):
    assert message in text_of(problems(TYPE, config), "error")


def test_a_mode_that_google_may_not_know_destroys_nothing(driver, sandbox):
    airflow = driver.create(TYPE, environment())
    sandbox.clear_requests()
    assert "DEVELOPMENT" in airflow.apply(environment(top={"mode": "PRODUCTION"})).errors
    assert sandbox.writes() == []
