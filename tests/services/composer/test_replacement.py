"""No plan deletes an environment that could not be created again."""

import pytest

from tests.services.composer.environments import ACCOUNT, ID, ONE, THREE, TWO, TYPE, environment, live
from tests.support.workspace import header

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
    ("config", "tainted"),
    [(nameless(tags=["a"]), False), (nameless("") | {"name": "renamed"}, False), (nameless(), True)],
)
def test_a_replacement_that_names_no_account_is_refused(driver, sandbox, config, tainted):
    airflow = driver.create(TYPE, environment())
    airflow.tainted = tainted
    sandbox.clear_requests()
    assert airflow.apply(config).errors.count(f'to destroy it, set `service_account = "{ACCOUNT}"`') == 1
    assert sandbox.writes() == []


def test_an_environment_that_names_no_account_is_still_updated(driver, sandbox):
    airflow = driver.create(TYPE, environment())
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
    assert "to destroy it, set `preflight = false`" in airflow.apply(config).errors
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


@pytest.mark.cli
@pytest.mark.parametrize("cli", ["tofu", "terraform"])
def test_the_replace_option_is_refused_until_the_account_is_named(cli, workspace, sandbox):
    here = workspace(cli).write(
        header("stratiform")
        + f"""
        variable "account" {{ default = "{ACCOUNT}" }}
        resource "{TYPE}" "airflow" {{
          provider = stratiform
          name     = "airflow"
          config {{
            node_config {{ service_account = var.account }}
          }}
        }}
        """
    )
    here.apply()
    sandbox.clear_requests()
    assert ACCOUNT in here.fails("apply", "-auto-approve", "-var=account=", f"-replace={TYPE}.airflow")
    assert sandbox.writes() == []
    assert "1 added, 0 changed, 1 destroyed" in here.apply(f"-replace={TYPE}.airflow")
