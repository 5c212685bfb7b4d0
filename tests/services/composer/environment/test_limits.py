import pytest

from stratiform.values import UNKNOWN
from tests.services.composer.environments import ONE, THREE, TWO, TYPE, environment


def pods(image, cidr, **config):
    return environment(image, node_config={"ip_allocation_policy": {"cluster_ipv4_cidr_block": cidr}}, **config)


def labelled(count):
    return environment(top={"labels": {f"key{number}": "" for number in range(count)}})


def authorized(count):
    blocks = [{"cidr_block": f"192.0.2.{number}/32"} for number in range(count)]
    return environment(master_authorized_networks_config={"enabled": True, "cidr_blocks": blocks})


def described(length):
    allowed = {"value": "192.0.2.1", "description": "x" * length}
    return environment(web_server_network_access_control={"allowed_ip_range": [allowed]})


def one(**blocks):
    return environment(ONE, **blocks)


def resilient(composer):
    return environment(f"composer-{composer}-airflow-2.4.3", resilience_mode="HIGH_RESILIENCE")


PRIVATELY_USED = {"private_environment_config": {"enable_privately_used_public_ips": True}}
ALIASES = {"node_config": {"ip_allocation_policy": {"use_ip_aliases": True}}}
ZONAL = {"database_config": {"zone": "us-central1-a"}}
RULES = {
    "64 labels": (labelled(64), labelled(63)),
    "at most 50": (authorized(51), authorized(50)),
    "at most 300": (described(301), described(300)),
    "db-n1-standard-16": [one(database_config={"machine_type": f"db-n1-standard-{n}"}) for n in (1, 16)],
    "webserver-8": [one(web_server_config={"machine_type": f"composer-n1-webserver-{n}"}) for n in (16, 8)],
    "at least 30": [one(node_config={"disk_size_gb": size}) for size in (29, 30)],
    "shared-core": [one(node_config={"machine_type": name}) for name in ("e2-medium", "e2-standard-2")],
    "lower-case letters": [environment(node_config={"tags": [tag]}) for tag in ("My_Tag", UNKNOWN)],
    "snake_case": [environment(software={"airflow_config_overrides": {k: "1"}}) for k in ("a-maxRuns", "a-max_runs")],
    "in lower case": [environment(software={"pypi_packages": {"a": extra}}) for extra in ("[GCP]", "[gcp]")],
    "above `node_count`": [one(node_count=3, software={"scheduler_count": count}) for count in (4, 3)],
    "only with Airflow 2": [environment(i, software={"scheduler_count": 1}) for i in ("composer-1-airflow-1", ONE)],
    "Composer 2.2.0": (resilient("2.1.15"), resilient("2")),
    "only on Composer 2": (environment(THREE, **ZONAL), environment(TWO, **ZONAL)),
    "cidr_block` must come with": (pods(ONE, "/16"), pods(TWO, "/16")),
    "config` must come with": (one(private_environment_config={}), one(private_environment_config={}, **ALIASES)),
    "private range": (pods(TWO, "11.0.0.0/16"), pods(TWO, "11.0.0.0/16", **PRIVATELY_USED)),
}


@pytest.mark.parametrize("rule", RULES)
def test_a_rule_with_one_source_is_a_warning(driver, rule):
    driver.settings["preflight"] = False
    broken, kept = RULES[rule]
    airflow = driver.resource(TYPE)
    assert airflow.action(broken) == "create"
    assert rule in airflow.warnings
    assert (airflow.action(kept), airflow.warnings) == ("create", "")


def test_a_value_that_google_took_is_not_warned_of_again(driver):
    airflow = driver.create(TYPE, described(301))
    assert (airflow.action(described(301) | {"labels": {"team": "data"}}), airflow.warnings) == ("update", "")
    assert airflow.action(described(301) | {"name": "renamed"}) == "replace"
