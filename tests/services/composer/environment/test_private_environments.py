import pytest

from stratiform.values import dig
from tests.services.composer.environments import (
    ID,
    ONE,
    TWO,
    TYPE,
    environment,
    live,
)


@pytest.mark.parametrize("image", [ONE, TWO])
def test_an_unchanged_private_environment_is_never_replaced(driver, image):
    policy = {"cluster_ipv4_cidr_block": "/17", "use_ip_aliases": image == ONE}
    config = environment(image, private_environment_config={}, node_config={"ip_allocation_policy": policy})
    airflow = driver.create(TYPE, config)
    assert dig(airflow.state, "config.private_environment_config.master_ipv4_cidr_block") == "172.16.0.0/23"
    airflow.converge(config | {"labels": {"team": "data"}})
    assert driver.resource(TYPE).import_(ID).action(config) == "none"


def test_a_private_block_on_a_public_environment_does_not_pass_in_silence(driver, sandbox):
    airflow = driver.create(TYPE, environment())
    assert airflow.action(environment(private_environment_config={"enable_private_endpoint": False})) == "none"
    assert "The environment is not private" in airflow.warnings
    ignored = environment(private_environment_config=dig(airflow.state, "config.private_environment_config"))
    assert (airflow.action(ignored), airflow.warnings) == ("none", "")
    assert airflow.action(environment(private_environment_config={})) == "replace"
    airflow.converge(environment(private_environment_config={"cloud_composer_connection_subnetwork": "default"}))
    private = live(sandbox, "config.privateEnvironmentConfig")
    assert private["networkingType"] == "PRIVATE"
    assert private["cloudComposerConnectionSubnetwork"] == "projects/demo/regions/us-central1/subnetworks/default"
