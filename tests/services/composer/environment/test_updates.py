import pytest

from stratiform.cloud import operations
from stratiform.engine.runner.run import Run
from stratiform.values import dig
from tests.sandbox.composer import calls
from tests.services.composer.environments import (
    ACCOUNT,
    ID,
    SEVERAL,
    THREE,
    TYPE,
    URL,
    environment,
    live,
    masks,
)

ON_DEFAULT = {"network": "default", "subnetwork": "default"}


def test_several_changes_go_one_to_a_patch_in_order(driver, sandbox):
    driver.create(TYPE, environment()).converge(SEVERAL)
    expected = ["config.softwareConfig.envVariables", "config.workloadsConfig", "config.environmentSize", "labels"]
    assert masks(sandbox) == expected
    assert live(sandbox, "config.workloadsConfig.worker.minCount") == 1


def test_state_records_how_far_a_series_got(driver, sandbox):
    airflow = driver.create(TYPE, environment())
    sandbox.fault(method="PATCH", path="environments", action="fail_operation", skip=2, times=1)
    assert "/operations/" in airflow.apply(SEVERAL).errors
    assert dig(airflow.state, "config.workloads_config.worker.max_count") == 5
    assert dig(airflow.state, "config.environment_size") == "ENVIRONMENT_SIZE_SMALL"
    assert not airflow.state["labels"]
    sandbox.clear_requests()
    airflow.converge(SEVERAL)
    assert masks(sandbox) == ["config.environmentSize", "labels"]


def test_high_resilience_comes_after_its_workloads_and_goes_before_them(driver, sandbox):
    def sized(mode, count):
        return environment(resilience_mode=mode, workloads_config={"scheduler": {"count": count}})

    airflow = driver.create(TYPE, environment())
    airflow.converge(sized("HIGH_RESILIENCE", 2)).converge(sized("STANDARD_RESILIENCE", 1))
    workloads, resilience = "config.workloadsConfig", "config.resilienceMode"
    assert masks(sandbox) == [workloads, resilience, resilience, workloads]


def test_a_resize_that_did_not_take_is_an_error(driver, monkeypatch):
    airflow = driver.create(TYPE, environment())
    # As if Google had answered with success and done nothing.
    monkeypatch.setattr(Run, "write", lambda *_: {})
    airflow.apply(environment(environment_size="ENVIRONMENT_SIZE_LARGE"))
    assert "`config[0].environment_size` still differs" in airflow.errors
    assert dig(airflow.state, "config.environment_size") == "ENVIRONMENT_SIZE_SMALL"


def test_a_change_that_someone_else_made_after_the_plan_is_no_error(driver, sandbox, monkeypatch):
    airflow, larger = driver.create(TYPE, environment()), environment(environment_size="ENVIRONMENT_SIZE_LARGE")
    driver.resource(TYPE).import_(ID).converge(larger)
    monkeypatch.setattr(airflow, "refresh", lambda *_: None)
    sandbox.clear_requests()
    assert (airflow.apply(larger).errors, sandbox.writes()) == ("", [])
    assert dig(airflow.state, "config.environment_size") == "ENVIRONMENT_SIZE_LARGE"


@pytest.mark.parametrize(
    "step",
    [
        lambda airflow: airflow.apply(SEVERAL),
        lambda airflow: airflow.destroy(),
        lambda airflow: airflow.apply(environment("composer-2-airflow-2.11")),
    ],
)
def test_a_write_waits_for_someone_elses_update(driver, sandbox, monkeypatch, step):
    airflow = driver.create(TYPE, environment())
    sandbox.fault(method="PATCH", path="environments", action="stall_operation", times=1)
    theirs = sandbox.api("PATCH", URL, {"labels": {"by": "others"}}, updateMask="labels.by")
    rounds = operations.rounds

    def ending_theirs_after_one_look(client):
        for _ in rounds(client):
            yield
            sandbox.clear_faults()
            sandbox.api("GET", f"/composer/v1/{theirs['name']}")

    monkeypatch.setattr(operations, "rounds", ending_theirs_after_one_look)
    assert step(airflow).errors == ""
    assert {write["status"] for write in sandbox.writes()} == {200}


def test_an_update_has_its_own_timeout(driver, sandbox):
    limits = {"timeouts": {"create": "1h", "update": "0.3s"}}
    airflow = driver.create(TYPE, environment(top=limits))
    sandbox.fault(method="PATCH", path="environments", action="stall_operation")
    assert "Timed out" in airflow.apply(SEVERAL | limits).errors


def test_removing_a_block_switches_its_feature_off_for_good(driver, sandbox):
    snapshots = {"enabled": True, "snapshot_location": "gs://dags/snapshots", "snapshot_creation_schedule": "0 4 * * *"}
    access = {"enabled": True, "cidr_blocks": [{"cidr_block": "192.0.2.0/24"}]}
    config = environment(
        recovery_config={"scheduled_snapshots_config": snapshots}, master_authorized_networks_config=access
    )
    driver.create(TYPE, config).converge(environment())
    assert not live(sandbox, "config.recoveryConfig.scheduledSnapshotsConfig.enabled")
    assert not live(sandbox, "config.masterAuthorizedNetworksConfig.enabled")


def test_an_update_keeps_labels_that_others_set_after_the_plan(driver, sandbox, monkeypatch):
    airflow = driver.create(TYPE, environment(top={"labels": {"team": "data", "old": "yes"}}))
    sandbox.api("PATCH", URL, {"labels": {"by": "others"}}, updateMask="labels.by")
    monkeypatch.setattr(airflow, "refresh", lambda *_: None)
    assert airflow.apply(environment(top={"labels": {"team": "ml"}})).errors == ""
    assert live(sandbox, "labels") == {"team": "ml", "by": "others", "goog-terraform-provisioned": "true"}


def test_an_update_keeps_settings_that_have_no_argument(driver, sandbox):
    rbac = {"bindings": [{"role": "Viewer", "members": ["group:readers@example.com"]}]}
    software = {"airflowRbacConfig": rbac, "auditLogsReplicationMode": "AUDIT_LOGS_REPLICATION_ENABLED"}
    calls.create(sandbox, THREE, "airflow", softwareConfig=software, nodeConfig={"serviceAccount": ACCOUNT})
    edits = {"env_variables": {"A": "1"}, "web_server_plugins_mode": "DISABLED", "pypi_packages": {"humanize": ""}}
    driver.resource(TYPE).import_(ID).converge(environment(THREE, software=edits, node_config=ON_DEFAULT))
    assert software.items() <= live(sandbox, "config.softwareConfig").items()
