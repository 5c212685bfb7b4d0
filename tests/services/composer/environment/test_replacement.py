"""No plan deletes an environment that could not be created again."""

import pytest

from stratiform.values import UNKNOWN
from tests.services.composer.environments import ACCOUNT, ID, ONE, THREE, TWO, TYPE, environment, live

ON_DEFAULT = {"network": "default", "subnetwork": "default"}


def nameless(account=None, **nodes):
    return environment(node_config={"service_account": account, **nodes})


@pytest.mark.parametrize("config", [{"name": "airflow"}, nameless(), nameless("")])
def test_a_create_that_names_no_account_warns_and_google_decides(driver, config):
    airflow = driver.resource(TYPE)
    assert airflow.action(config) == "create"
    assert "roles/composer.worker" in airflow.warnings
    assert "must name its service account" in airflow.apply(config).errors
    assert airflow.state is None


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        (nameless(tags=["a"]), "edit"),
        (nameless("") | {"name": "renamed"}, "edit"),
        (nameless(), "taint"),
        (nameless(), "option"),
    ],
)
def test_a_replacement_that_names_no_account_is_refused(driver, sandbox, config, cause):
    airflow = driver.create(TYPE, environment())
    airflow.tainted = cause == "taint"
    sandbox.clear_requests()
    errors = airflow.apply(config, replace=cause == "option").errors
    assert errors.count(f'set `service_account = "{ACCOUNT}"`') == 1
    assert errors.count("destroy") == errors.count("`-refresh=false`") == 1
    assert sandbox.writes() == []


def test_an_environment_that_names_no_account_is_still_updated(driver, sandbox):
    driver.create(TYPE, environment())
    airflow = driver.resource(TYPE).import_(ID)
    assert not airflow.converge(nameless() | {"labels": {"team": "data"}}).diagnostics
    assert live(sandbox, "labels.team") == "data"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (environment(TWO), environment(THREE, node_config=ON_DEFAULT)),
        (environment(TWO, private_environment_config={}), environment(THREE, node_config={"tags": ["a"]})),
        (environment(ONE), environment(TWO, node_config={"tags": ["a"]})),
        (environment(THREE), environment(TWO, node_config=ON_DEFAULT)),
    ],
)
def test_another_major_version_is_refused_beside_an_edit_that_replaces(driver, sandbox, before, after):
    airflow = driver.create(TYPE, before)
    sandbox.clear_requests()
    assert "changes Composer's major version" in airflow.apply(after).errors
    assert sandbox.writes() == []
    assert airflow.action(after | {"name": "successor"}) == "replace"


@pytest.mark.parametrize("tainted", [False, True])
def test_a_replacement_with_an_image_that_is_not_on_offer_is_refused(driver, sandbox, tainted):
    airflow = driver.create(TYPE, environment())
    airflow.tainted = tainted
    config = environment("composer-2-airflow-2.99", node_config={"tags": ["a"]})
    sandbox.clear_requests()
    assert "set `preflight = false`" in airflow.apply(config).errors
    assert airflow.errors.count("destroy") == airflow.errors.count("`-refresh=false`") == 1
    assert sandbox.writes() == []
    driver.settings["preflight"] = False
    assert airflow.action(config) == "replace"


def test_a_repeated_private_block_warns_only_when_it_would_take_effect(driver):
    stored = driver.create(TYPE, environment()).state["config"][0]["private_environment_config"][0]
    generated = {name: None if value == "" else value for name, value in stored.items()}
    imported = driver.resource(TYPE).import_(ID)
    assert (imported.action(environment(private_environment_config=generated)), imported.warnings) == ("none", "")
    assert imported.action(environment(private_environment_config=generated, node_config={"tags": ["a"]})) == "replace"
    assert "The replacement will be private" in imported.warnings


TAGGED = environment(node_config={"tags": ["a"]})


def with_unknown(block, config):
    return config | {"config": UNKNOWN if block == "config" else config["config"] | {block: UNKNOWN}}


@pytest.mark.parametrize(
    "block", ["config", "node_config", "software_config", "private_environment_config", "encryption_config"]
)
def test_an_unknown_block_never_replaces(driver, sandbox, block):
    airflow = driver.create(TYPE, TAGGED)
    sandbox.clear_requests()
    assert airflow.action(with_unknown(block, TAGGED)) == "update"
    assert "An unknown block may need a replacement" in airflow.warnings
    assert (airflow.apply(TAGGED, planned_with=with_unknown(block, TAGGED)).errors, sandbox.writes()) == ("", [])


@pytest.mark.parametrize("block", ["config", "node_config"])
@pytest.mark.parametrize("nodes", [{"tags": ["b"]}, {"tags": ["a"], "network": "other", "subnetwork": "other"}])
def test_an_unknown_block_that_turns_out_to_need_a_replacement_is_one_error(driver, sandbox, block, nodes):
    airflow, edited = driver.create(TYPE, TAGGED), environment(node_config=nodes, top={"labels": {"team": "data"}})
    sandbox.clear_requests()
    [error] = airflow.apply(edited, planned_with=with_unknown(block, edited)).errors.splitlines()
    assert "needs a replacement that the plan did not show" in error
    assert "apply with `-replace`" in error
    assert sandbox.writes() == []


def test_an_unknown_block_that_turns_out_to_be_an_update_is_applied(driver, sandbox):
    airflow, edited = driver.create(TYPE, environment()), environment(software={"env_variables": {"A": "1"}})
    assert airflow.apply(edited, planned_with=with_unknown("software_config", edited)).errors == ""
    assert live(sandbox, "config.softwareConfig.envVariables") == {"A": "1"}


def taken_over(driver, config, how):
    """An adopted resource has another provider's state, and none of our private data."""
    made = driver.create(TYPE, config)
    if how == "import":
        return driver.resource(TYPE).import_(ID)
    made.private = b""
    return made


@pytest.mark.parametrize("how", ["import", "adoption"])
@pytest.mark.parametrize(
    ("made", "written"),
    [
        (TAGGED, environment()),
        (
            environment(ONE, node_config={"ip_allocation_policy": {"use_ip_aliases": True}}),
            environment(ONE, node_config={"ip_allocation_policy": {}}),
        ),
        (
            environment(private_environment_config={"enable_private_endpoint": False}),
            environment(private_environment_config={}),
        ),
        (environment(), environment(private_environment_config={})),
    ],
)
def test_an_omitted_argument_never_replaces_an_environment_that_others_made(driver, sandbox, how, made, written):
    airflow = taken_over(driver, made, how)
    sandbox.clear_requests()
    assert airflow.action(written) == "none"
    assert "is left as it is" in airflow.warnings
    airflow.converge(written | {"labels": {"team": "data"}})
    assert [write["query"] for write in sandbox.writes()] == [{"updateMask": "labels"}]


@pytest.mark.parametrize(
    ("doubtful", "said"),
    [
        (environment(environment_size="ENVIRONMENT_SIZE_HUGE"), "must be one of"),
        (environment(node_config={"tags": ["My_Tag"]}), "lower-case letters"),
        (environment(data_retention_config={"airflow_metadata_retention_config": {"retention_days": 7}}), "30 to 730"),
    ],
)
def test_a_doubtful_value_stops_only_a_replacement(driver, sandbox, doubtful, said):
    new = driver.resource(TYPE)
    assert new.action(doubtful) == "create"
    assert said in new.warnings
    airflow, renamed = driver.create(TYPE, environment()), doubtful | {"name": "renamed"}
    sandbox.clear_requests()
    assert airflow.apply(renamed).errors.count(said) == 1
    assert "set `preflight = false`" in airflow.errors
    assert sandbox.writes() == []
    driver.settings["preflight"] = False
    assert airflow.action(renamed) == "replace"


def test_an_unknown_size_is_sent_for_google_to_judge(driver, sandbox):
    airflow = driver.create(TYPE, environment())
    sandbox.fault(method="PATCH", path="environments", action="error", status=400)
    assert "Google decides" in airflow.apply(environment(environment_size="ENVIRONMENT_SIZE_HUGE")).warnings
    assert sandbox.writes()[-1]["body"] == {"config": {"environmentSize": "ENVIRONMENT_SIZE_HUGE"}}
