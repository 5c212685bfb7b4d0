import pytest

from tests.services.composer.environments import (
    ONE,
    TWO,
    TYPE,
    environment,
)


def test_an_argument_of_another_generation_is_judged_by_the_live_image(driver):
    airflow = driver.create(TYPE, environment())
    airflow.plan(environment(None, enable_private_builds_only=True))
    assert "is for Composer 3, and this is Composer 2" in airflow.errors
    airflow.plan(environment(None, node_count=4))
    assert "is for Composer 1, and this is Composer 2" in airflow.errors


@pytest.mark.parametrize(
    ("image", "edited"),
    [
        (TWO, environment(node_config={"disk_size_gb": 50})),
        (TWO, environment(software={"python_version": "2"})),
        (TWO, environment(private_environment_config={"web_server_ipv4_cidr_block": "172.31.240.0/24"})),
        (ONE, environment(ONE, resilience_mode="HIGH_RESILIENCE")),
        (ONE, environment(None, node_config={"disk_size_gb": 50})),
    ],
)
def test_an_argument_that_the_image_refuses_does_not_cost_the_environment(driver, sandbox, image, edited):
    airflow = driver.create(TYPE, environment(image))
    sandbox.clear_requests()
    assert "Not available in" in airflow.apply(edited).errors
    assert "Not available in" in driver.resource(TYPE).apply(edited | {"name": "new"}).errors
    assert sandbox.writes() == []


def test_a_composer_1_environment_with_no_image_configured_is_updated_and_warns_before_a_replacement(driver):
    airflow = driver.create(TYPE, environment("composer-latest-airflow-1", software={"python_version": "2"}))
    airflow.converge(environment(None, node_count=4, software={"python_version": "2"}))
    assert airflow.action(environment(None, node_config={"tags": ["airflow"]})) == "replace"
    assert "may be a newer Composer" in airflow.warnings


@pytest.mark.parametrize("image", [TWO, None])
def test_what_later_generations_imply_is_not_sent_to_them(driver, image):
    nodes = {"ip_allocation_policy": {"use_ip_aliases": True}}
    assert not driver.create(TYPE, environment(image, software={"python_version": "3"}, node_config=nodes)).diagnostics
