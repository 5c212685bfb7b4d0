import threading

import pytest

from stratiform.cloud import operations
from stratiform.values import dig
from tests.services.composer.environments import ID, TYPE, UNINSTALLABLE, environment, live, masks

GOOD = {"humanize": ">=4", "tabulate": ""}
MASK = "config.softwareConfig.pypiPackages"


def pinned(packages, **top):
    return environment(software={"pypi_packages": packages}, top=top)


def test_packages_follow_the_create(driver, sandbox):
    airflow = driver.create(TYPE, pinned(GOOD))
    assert [write["method"] for write in sandbox.writes()] == ["POST", "PATCH"]
    assert live(sandbox, MASK) == GOOD
    assert (airflow.state["pending_pypi_packages"], airflow.diagnostics) == ({}, [])


def test_a_conflict_keeps_the_environment_and_is_retried_alone(driver, sandbox):
    broken = GOOD | UNINSTALLABLE
    airflow = driver.resource(TYPE).apply(pinned(broken))
    assert (airflow.errors, airflow.tainted) == ("", False)
    assert "conflicting dependencies" in airflow.warnings
    assert airflow.state["pending_pypi_packages"] == broken
    assert airflow.state["gke_endpoint"]

    plan = airflow.plan(pinned(broken))
    assert plan.touches("config.software_config.pypi_packages")
    assert (plan.replace, plan.planned["pending_pypi_packages"]) == ((), {})
    assert "conflicting dependencies" in airflow.apply(pinned(broken)).errors
    assert (airflow.state["pending_pypi_packages"], airflow.tainted) == (broken, False)

    sandbox.clear_requests()
    assert airflow.converge(pinned(GOOD)).state["pending_pypi_packages"] == {}
    assert masks(sandbox) == [MASK]


def test_state_is_whole_after_a_failed_install_so_refresh_and_destroy_work(driver, sandbox):
    airflow = driver.resource(TYPE).apply(pinned(UNINSTALLABLE))
    assert (airflow.state["id"], airflow.state["name"]) == (ID, "airflow")
    assert not dig(airflow.refresh(), "config.software_config.pypi_packages")
    assert (airflow.destroy().state, airflow.errors) == (None, "")
    assert sandbox.refusal("GET", f"/composer/v1/{ID}").status == 404


def test_dropping_the_packages_clears_the_pending_ones_with_no_write(driver, sandbox):
    airflow = driver.resource(TYPE).apply(pinned(UNINSTALLABLE))
    sandbox.clear_requests()
    assert airflow.converge(environment()).state["pending_pypi_packages"] == {}
    assert sandbox.writes() == []


def test_packages_that_someone_else_installed_are_not_pending(driver, sandbox):
    sandbox.fault(method="PATCH", path="environments", action="error", status=403, times=1)
    airflow = driver.resource(TYPE).apply(pinned(GOOD))
    assert airflow.state["pending_pypi_packages"] == GOOD
    driver.resource(TYPE).import_(ID).converge(pinned(GOOD))
    assert airflow.action(pinned(GOOD)) == "none"
    assert airflow.state["pending_pypi_packages"] == {}


def test_an_apply_with_no_refresh_installs_pending_packages_too(driver, sandbox, monkeypatch):
    sandbox.fault(method="PATCH", path="environments", action="fail_operation", times=1)
    airflow = driver.resource(TYPE).apply(pinned(GOOD))
    monkeypatch.setattr(airflow, "refresh", lambda *_: airflow.diagnostics.clear())
    assert not airflow.apply(pinned(GOOD)).diagnostics
    assert live(sandbox, MASK) == GOOD


@pytest.mark.parametrize("ending", ["timeout", "interrupt"])
def test_an_install_that_fails_after_we_stop_waiting_does_not_cost_the_environment(
    driver, sandbox, monkeypatch, ending
):
    sandbox.fault(method="PATCH", path="environments", action="stall_operation")
    config = pinned(UNINSTALLABLE, timeouts={"update": "0.3s" if ending == "timeout" else "5m"})
    poll = operations.poll

    def interrupting(*arguments, **options):
        if ending == "interrupt" and masks(sandbox):
            driver.stop.set()
        return poll(*arguments, **options)

    with monkeypatch.context() as patched:
        patched.setattr(operations, "poll", interrupting)
        airflow = driver.resource(TYPE).apply(config)
    assert (airflow.errors, airflow.state["pending_pypi_packages"]) == ("", UNINSTALLABLE)
    driver.stop = threading.Event()
    sandbox.clear_faults()
    airflow.state["timeouts"] = None
    assert airflow.action(config) == "update"
    assert "An earlier update failed" in airflow.warnings
