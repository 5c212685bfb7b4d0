import pytest

from stratiform.services.composer.environment.image import same_image
from stratiform.values import UNKNOWN, describe
from tests.services.composer.environments import ONE, THREE, TWO, TYPE, environment
from tests.support.driver import problems, text_of


def window(end, recurrence):
    times = {"start_time": "2030-01-01T00:00:00Z", "end_time": f"2030-01-01T{end}:00Z"}
    return environment(maintenance_window={**times, "recurrence": recurrence})


def nodes(image=TWO, **settings):
    return environment(image, node_config=settings)


@pytest.mark.parametrize(
    ("config", "argument", "advice"),
    [
        (environment(name="Airflow_1"), "name", "lower-case letters"),
        (environment("composer-2"), "image_version", "composer-3-airflow-2"),
        (environment(f"composer-{'9' * 5000}-airflow-2"), "image_version", "an image such as"),
        (environment(software={"pypi_packages": {"NumPy": ""}}), '["NumPy"]', "lower-case package name"),
        (environment(software={"pypi_packages": {"numpy": "1.26"}}), '["numpy"]', "==1.2.0"),
        (environment(software={"env_variables": {"GCS_BUCKET": "x"}}), '["GCS_BUCKET"]', "reserved"),
        (environment(software={"env_variables": {"AIRFLOW__A__B": UNKNOWN}}), '__B"]', "airflow_config_overrides"),
        (environment(software={"env_variables": {"MY-NAME": "x"}}), '["MY-NAME"]', "letters, digits and _"),
        (environment(software={"airflow_config_overrides": {"core.x": "1"}}), '["core.x"]', "joined by a hyphen"),
        (window("00:00", "FREQ=DAILY"), "end_time", "7 of 0 hours"),
        (window("12:00", "weekends"), "recurrence", "FREQ=DAILY"),
        (environment(ONE, node_count=-1), "node_count", "at least 3"),
        (environment(workloads_config={"worker": {"cpu": -1}}), "cpu", "more than 0"),
        (environment(name="a" * 65), "name", "up to 64"),
        (
            nodes(THREE, composer_network_attachment="projects/demo/networkAttachments/a"),
            "attachment",
            "REGION",
        ),
        (nodes(THREE, composer_network_attachment="regions/us-central1/subnetworks/a"), "attachment", "REGION"),
        (nodes(THREE, composer_network_attachment="projects/demo/a"), "attachment", "REGION"),
        (nodes(service_account="airflow"), "service_account", "email"),
        (nodes(ONE, zone="us-central1-a", machine_type="zones/us-central1-b/machineTypes/x"), "machine_type", "1-b"),
        (
            nodes(ip_allocation_policy={"cluster_ipv4_cidr_block": "/17", "cluster_secondary_range_name": "pods"}),
            "cluster_ipv4_cidr_block",
            "not both",
        ),
        (environment(private_environment_config={"master_ipv4_cidr_block": "10.0.0.1/23"}), "block", "first address"),
        (environment(workloads_config={"worker": {"min_count": 4, "max_count": 2}}), "min_count", "not be above"),
        (environment(data_retention_config={"task_logs_retention_config": [{}, {}]}), "_config", "only one"),
        (environment(web_server_network_access_control={"allowed_ip_range": [{"value": "x"}]}), "range", "IP address"),
        (environment(enable_private_environment=True), "enable_private_environment", "is for Composer 3"),
        (environment(workloads_config={"dag_processor": {"count": 1}}), "dag_processor", "is for Composer 3"),
        (environment(THREE, private_environment_config={}), "private_environment_config", "Composer 1 and 2"),
        (nodes(THREE, enable_ip_masq_agent=True), "enable_ip_masq_agent", "Composer 1 and 2"),
    ],
)
def test_a_mistake_is_refused_at_its_argument_with_advice(config, argument, advice):
    [problem] = problems(TYPE, config)
    assert describe(problem.path).endswith(argument)
    assert (problem.severity, advice in problem.detail) == ("error", True)


@pytest.mark.parametrize(
    ("config", "argument", "advice"),
    [
        (environment(ONE, node_count=2), "node_count", "at least 3"),
        (environment(environment_size="HUGE"), "environment_size", "ENVIRONMENT_SIZE_EXTRA_LARGE"),
        (window("03:00", "FREQ=DAILY"), "end_time", "7 of 3 hours"),
        (window("05:00", "FREQ=WEEKLY;BYDAY=SA,SU,SU"), "end_time", "2 of 5 hours"),
        (window("12:00", "FREQ=MONTHLY"), "recurrence", "FREQ=DAILY"),
        (nodes(THREE, composer_internal_ipv4_cidr_block="10.0.0.0/24"), "ipv4_cidr_block", "/20"),
        (environment(THREE, workloads_config={"dag_processor": {"count": 4}}), "count", "from 1 to 3"),
        (
            environment(data_retention_config={"airflow_metadata_retention_config": {"retention_days": 7}}),
            "retention_days",
            "from 30 to 730",
        ),
    ],
)
def test_a_value_or_a_limit_that_google_may_have_added_is_a_warning(config, argument, advice):
    [problem] = problems(TYPE, config)
    assert describe(problem.path).endswith(argument)
    assert (problem.severity, advice in problem.detail) == ("warning", True)


@pytest.mark.parametrize(
    "config",
    [
        environment(" Composer-3-Airflow-2.10.5-Build.9 ", environment_size="environment_size_small"),
        environment(software={"pypi_packages": {"a": "", "b": "[gcp]>=1.8, <2", "c.d_e": "~=1.0", "f": UNKNOWN}}),
        environment(UNKNOWN, enable_private_environment=True, private_environment_config={}),
        environment(enable_private_environment=False, workloads_config={"dag_processor": {"count": 0}}),
        environment(maintenance_window={"start_time": UNKNOWN, "end_time": UNKNOWN, "recurrence": "FREQ=DAILY"}),
        nodes(THREE, composer_network_attachment="regions/us-central1/networkAttachments/a"),
        nodes(THREE, composer_network_attachment="https://example.com/v1/projects/p/regions/r/networkAttachments/a"),
        window("04:00", "freq=weekly;byday=fr,sa,su"),
        nodes(ip_allocation_policy={"cluster_ipv4_cidr_block": "", "cluster_secondary_range_name": "pods"}),
        {"name": "airflow", "config": UNKNOWN},
    ],
)
def test_other_spellings_blanks_and_unknowns_pass(config):
    assert text_of(problems(TYPE, config)) == ""


def test_a_bad_name_does_not_show_the_value_beside_it():
    software = {"env_variables": {"SQL_PASSWORD": "hunter2"}, "airflow_config_overrides": {"smtp.password": "hunter2"}}
    found = problems(TYPE, environment(software=software))
    assert len(found) == 2
    assert "hunter2" not in text_of(found)


@pytest.mark.parametrize(
    ("wanted", "stored", "same"),
    [
        ("2-airflow-2", "2.11.3-airflow-2.10.2", True),
        ("latest-airflow-2.10", "2.11.3-airflow-2.10.2", True),
        ("3-airflow-2.10.5", "3-airflow-2.10.5-build.9", True),
        ("2-airflow-2", "2.0.0-preview.7-airflow-2.1.4", True),
        ("2-airflow-2.1", "2.11.3-airflow-2.10.2", False),
        ("2.11.4-airflow-2", "2.11.3-airflow-2.10.2", False),
        ("3-airflow-2.10.5-build.10", "3-airflow-2.10.5-build.9", False),
        ("2.0.0-airflow-2", "2.0.0-preview.7-airflow-2.1.4", False),
    ],
)
def test_an_alias_accepts_the_images_it_stands_for(wanted, stored, same):
    assert same_image(f"composer-{wanted}", f"composer-{stored}") is same
