import pytest

from tests.services.composer.environments import (
    ID,
    SEVERAL,
    TYPE,
    URL,
    environment,
)


@pytest.mark.parametrize("target", [ID, "demo/us-central1/airflow", "airflow"])
def test_import(driver, sandbox, target):
    created = driver.create(TYPE, SEVERAL | {"labels": None})
    sandbox.clear_requests()
    imported = driver.resource(TYPE).import_(target).converge(SEVERAL | {"labels": None})
    assert (imported.state["gke_endpoint"], sandbox.writes()) == (created.state["gke_endpoint"], [])


def test_deleted_behind_our_back(driver):
    airflow = driver.create(TYPE, environment())
    driver.resource(TYPE).import_(ID).destroy()
    assert airflow.action(environment()) == "create"


def test_a_failed_create_gives_the_innermost_reason_and_the_operation(driver, sandbox):
    nested = 'Deployment failed: {"ResourceErrorCode":"400","ResourceErrorMessage":{"message":"No addresses left."}}'
    sandbox.fault(method="POST", path="environments", action="fail_operation", message=nested, times=1)
    airflow = driver.resource(TYPE).apply(environment())
    assert ": No addresses left.\n\nOperation: projects/demo/locations/us-central1/operations/" in airflow.errors
    assert (airflow.state["id"], airflow.action(environment())) == (ID, "replace")
    assert "is in state ERROR" in airflow.warnings
    airflow.converge(environment())


def test_a_create_that_times_out_is_kept_and_resumed(driver, sandbox):
    sandbox.fault(method="POST", path="environments", action="stall_operation")
    config = environment(software={"pypi_packages": {"humanize": ""}})
    airflow = driver.resource(TYPE).apply(config | {"timeouts": {"create": "2s"}})
    assert "Timed out" in airflow.errors
    assert airflow.state["pending_pypi_packages"] == {"humanize": ""}
    sandbox.clear_faults()
    assert airflow.refresh()["gke_endpoint"]
    assert "untaint" in airflow.warnings
    airflow.tainted = False
    airflow.converge(config)
    assert [write["method"] for write in sandbox.writes()] == ["POST", "PATCH"]


def test_the_longest_name_and_the_largest_size(driver, sandbox):
    driver.create(TYPE, environment(name="a" * 64, environment_size="ENVIRONMENT_SIZE_X_EXTRA_LARGE"))
    made = sandbox.api("GET", URL.replace("airflow", "a" * 64))
    assert made["config"]["environmentSize"] == "ENVIRONMENT_SIZE_X_EXTRA_LARGE"
