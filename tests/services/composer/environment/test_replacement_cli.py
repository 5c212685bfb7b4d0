"""What stops a replacement, and the ways past it, in the order of calls that only a real CLI makes."""

import pytest

from tests.services.composer.environments import ACCOUNT, ID, THREE, TWO, TYPE, URL, environment, live
from tests.support.workspace import header

pytestmark = [pytest.mark.cli, pytest.mark.parametrize("cli", ["tofu", "terraform"])]

ADDRESS = f"{TYPE}.airflow"
AIRFLOW = f"""
variable "account" {{ default = "{ACCOUNT}" }}
variable "image" {{ default = "{TWO}" }}
variable "network" {{ default = null }}
resource "{TYPE}" "airflow" {{
  provider = stratiform
  name     = "airflow"
  config {{
    software_config {{ image_version = var.image }}
    node_config {{
      service_account = var.account
      network         = var.network
      subnetwork      = var.network
    }}
  }}
}}
"""


def refusal(here, sandbox, *arguments):
    """The output of an apply that must stop with one error, which says once how to destroy."""
    sandbox.clear_requests()
    output = here.fails("apply", "-auto-approve", *arguments)
    assert (output.count("Error:"), output.count("`-refresh=false`"), sandbox.writes()) == (1, 1, [])
    return output


def test_a_forced_replacement_is_refused_until_the_account_is_named(cli, workspace, sandbox):
    here, advice = workspace(cli).write(header("stratiform") + AIRFLOW), f'set `service_account = "{ACCOUNT}"`'
    here.apply()
    assert advice in refusal(here, sandbox, "-var=account=", f"-replace={ADDRESS}")
    assert "1 added, 0 changed, 1 destroyed" in here.apply(f"-replace={ADDRESS}")
    here.run("taint", ADDRESS)
    assert advice in refusal(here, sandbox, "-var=account=", "-refresh=false")
    assert advice in refusal(here, sandbox, "-var=account=", "-destroy")
    assert "gcloud storage rm" in " ".join(here.destroy("-var=account=", "-refresh=false").split())
    assert sandbox.refusal("GET", URL).status == 404


def test_composer_3_with_a_new_network_is_refused_and_can_still_be_destroyed(cli, workspace, sandbox):
    here, migrated = workspace(cli).write(header("stratiform") + AIRFLOW), (f"-var=image={THREE}", "-var=network=lake")
    here.apply()
    assert "changes Composer's major version" in refusal(here, sandbox, *migrated)
    assert live(sandbox, "config.softwareConfig.imageVersion").startswith("composer-2.")
    refusal(here, sandbox, *migrated, "-destroy")
    here.destroy(*migrated, "-refresh=false")
    assert sandbox.refusal("GET", URL).status == 404


def test_generated_configuration_of_a_public_environment_draws_no_warning(cli, workspace, driver):
    driver.create(TYPE, environment())
    block = f'import {{\nprovider = stratiform\nto = {ADDRESS}\nid = "{ID}"\n}}\n'
    here = workspace(cli).write(header("stratiform") + block)
    output = here.run("plan", "-generate-config-out=new.tf").stdout + here.apply() + here.assert_empty_plan()
    assert "1 imported, 0 added, 0 changed, 0 destroyed" in output
    assert "not private" not in output
    assert "-replace" not in output
