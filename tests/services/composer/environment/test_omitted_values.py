import pytest

from stratiform.values import dig
from tests.services.composer.environments import (
    ACCOUNT,
    ID,
    ONE,
    THREE,
    TYPE,
    environment,
    live,
)


def test_a_range_that_may_be_googles_choice_is_kept_when_it_is_omitted(driver):
    def with_policy(**policy):
        return environment(node_config={"ip_allocation_policy": policy})

    ours = driver.create(TYPE, with_policy(cluster_ipv4_cidr_block="/17", services_ipv4_cidr_block="/22"))
    without = with_policy(cluster_ipv4_cidr_block="/17")
    assert ours.action(without) == "none"
    assert "Removing `services_ipv4_cidr_block` changes nothing" in ours.warnings
    adopted = driver.resource(TYPE).import_(ID)
    assert adopted.action(without) == "none"
    adopted.converge(without | {"labels": {"team": "data"}})
    assert adopted.action(with_policy(cluster_ipv4_cidr_block="/17", services_ipv4_cidr_block="/23")) == "replace"


@pytest.mark.parametrize(
    "config",
    [
        environment(software={"python_version": "3"}, node_config={"ip_allocation_policy": {"use_ip_aliases": True}}),
        environment(data_retention_config={"airflow_metadata_retention_config": {}}),
        environment(data_retention_config={"task_logs_retention_config": {}}),
        environment(" COMPOSER-latest-airflow-2 ", top={"region": "US-CENTRAL1"}),
    ],
)
def test_what_google_implies_or_fills_in_is_no_change(driver, config):
    assert driver.create(TYPE, environment()).action(config) == "none"


def test_respelled_values_are_no_change(driver, sandbox):
    window = {"start_time": "2030-01-01T03:00:00+02:00", "end_time": "2030-01-01T05:00:00Z", "recurrence": "freq=daily"}
    nodes = {
        "zone": "US-CENTRAL1-B",
        "machine_type": "n1-standard-2",
        "oauth_scopes": ["cloud-platform"],
        "service_account": "projects/demo/serviceAccounts/airflow@demo.iam.gserviceaccount.com",
    }
    top = {"storage_config": {"bucket": "gs://dags/"}}
    driver.create(TYPE, environment(ONE, node_config=nodes, maintenance_window=window, database_config={}, top=top))
    assert live(sandbox, "config.nodeConfig.machineType").endswith("/us-central1-b/machineTypes/n1-standard-2")


ZEROS = {"cpu": 0, "memory_gb": 0, "count": 0}
BLANK_WORKLOADS = {
    "scheduler": ZEROS,
    "dag_processor": ZEROS,
    "triggerer": ZEROS | {"count": 1},
    "worker": {"storage_gb": 0, "min_count": 0, "max_count": 0},
}


@pytest.mark.parametrize(
    "config",
    [
        environment(ONE, node_config={"disk_size_gb": 0}, software={"scheduler_count": 0}),
        environment(ONE, web_server_config={"machine_type": ""}, top={"storage_config": {"bucket": ""}}),
        environment(THREE, workloads_config=BLANK_WORKLOADS),
    ],
)
def test_zero_and_empty_text_leave_the_choice_to_google(driver, config):
    driver.create(TYPE, config)
    assert driver.resource(TYPE).import_(ID).action(config) == "none"


@pytest.mark.parametrize("config", [{}, {"software_config": {}}])
def test_google_chooses_all_that_is_left_out(driver, config):
    airflow = driver.create(TYPE, {"name": "airflow", "config": {"node_config": {"service_account": ACCOUNT}} | config})
    assert dig(airflow.state, "config.software_config.image_version").startswith("composer-3-")
    assert (airflow.state["pending_pypi_packages"], airflow.diagnostics) == ({}, [])
