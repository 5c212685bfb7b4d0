import pytest

from stratiform.values import dig, known
from tests.services.composer.environments import (
    ID,
    ONE,
    THREE,
    TWO,
    TYPE,
    environment,
    gke_attributes,
)
from tests.support.driver import text_of

GKE = "^/container/"


def gke_calls(sandbox):
    return [call["method"] for call in sandbox.requests() if call["path"].startswith("/container/")]


@pytest.mark.parametrize("image", [ONE, TWO])
def test_each_read_sends_gke_one_get(driver, sandbox, image):
    airflow = driver.resource(TYPE).apply(environment(image))
    assert gke_calls(sandbox) == ["GET"]
    assert airflow.state["gke_id"] == dig(airflow.state, "config.gke_cluster").replace("/zones/", "/locations/")
    airflow.refresh()
    found, _ = driver.read(TYPE, {"name": "airflow"})
    assert gke_calls(sandbox) == ["GET"] * 3
    assert gke_attributes(found) == gke_attributes(airflow.state)
    airflow.destroy()
    assert set(gke_calls(sandbox)) == {"GET"}


def test_composer_3_has_null_attributes_with_no_call_and_no_warning(driver, sandbox):
    airflow = driver.create(TYPE, environment(THREE))
    found, diagnostics = driver.read(TYPE, {"name": "airflow"})
    assert list(gke_attributes(airflow.state).values()) == list(gke_attributes(found).values()) == [None] * 11
    assert (gke_calls(sandbox), airflow.diagnostics, diagnostics) == ([], [], [])


@pytest.mark.parametrize(
    "fault",
    [*({"action": "error", "status": status} for status in (403, 404, 503)), {"action": "garble", "reply": "empty"}],
)
def test_when_gke_fails_the_previous_values_stand(driver, sandbox, fault):
    airflow = driver.create(TYPE, environment())
    before = gke_attributes(airflow.state)
    sandbox.fault(path=GKE, **fault)
    assert airflow.action(environment()) == "none"
    assert "container.clusters.get" in airflow.warnings
    assert gke_attributes(airflow.state) == before


def test_with_no_previous_values_they_are_null_until_gke_answers(driver, sandbox):
    sandbox.fault(path=GKE, action="error", status=403)
    airflow = driver.create(TYPE, environment())
    found, diagnostics = driver.read(TYPE, {"name": "airflow"})
    for state in (airflow.state, found, driver.resource(TYPE).import_(ID).state):
        assert set(gke_attributes(state).values()) == {None}
    assert "container.clusters.get" in airflow.warnings
    assert "container.clusters.get" in text_of(diagnostics, "warning")
    sandbox.clear_faults()
    assert airflow.action(environment()) == "none"
    assert airflow.state["gke_endpoint"]


@pytest.mark.parametrize("successor", [TWO, THREE])
def test_a_namesakes_values_are_not_kept(driver, sandbox, successor):
    airflow = driver.create(TYPE, environment())
    driver.resource(TYPE).import_(ID).destroy()
    driver.create(TYPE, environment(successor))
    sandbox.fault(path=GKE, action="error", status=403)
    assert set(gke_attributes(airflow.refresh()).values()) == {None}


def test_they_stay_known_through_an_update_and_their_drift_plans_nothing(driver):
    airflow = driver.create(TYPE, environment("composer-2.11.3-airflow-2.10.2"))
    before = gke_attributes(airflow.state)
    edited = environment("composer-2-airflow-2.11", environment_size="ENVIRONMENT_SIZE_LARGE")
    edited["labels"] = {"team": "data"}
    assert known(airflow.plan(edited).planned)
    assert gke_attributes(airflow.apply(edited).state) == before
    assert airflow.action(edited) == "none"
    assert airflow.state["gke_label_fingerprint"] != before["gke_label_fingerprint"]
