import pytest

from stratiform.values import UNKNOWN
from tests.services.composer.environments import ONE, THREE, TWO, TYPE, environment
from tests.support.driver import Driver

HOST = "projects/host/global/networks/default"
ACCOUNT = "airflow@demo.iam.gserviceaccount.com"


def with_pods(cidr, *, name="airflow", top=None, **nodes):
    policy = {"cluster_ipv4_cidr_block": cidr}
    return environment(name=name, top=top, node_config={"ip_allocation_policy": policy, **nodes})


def private(name="airflow", image=TWO, **ranges):
    blocks = {f"{use}_ipv4_cidr_block": ranges[use] for use in ranges}
    return environment(image, name=name, private_environment_config=blocks)


def on(subnet, image=TWO, **nodes):
    return environment(image, node_config={"network": "default", "subnetwork": subnet, **nodes})


def planned(driver, config):
    airflow = driver.resource(TYPE)
    airflow.plan(config)
    return airflow


OVERLAPPING = private(master="10.1.0.0/23", cloud_sql="10.0.0.0/12")


@pytest.mark.parametrize(
    ("config", "said"),
    [
        (OVERLAPPING, "`cloud_sql_ipv4_cidr_block`, 10.0.0.0/12, overlaps `master_ipv4_cidr_block`, 10.1.0.0/23"),
        (
            on(
                "default",
                ip_allocation_policy={
                    "cluster_ipv4_cidr_block": "10.4.0.0/14",
                    "services_ipv4_cidr_block": "10.5.0.0/20",
                },
            ),
            "`services_ipv4_cidr_block`, 10.5.0.0/20, overlaps",
        ),
        (on("projects/demo/regions/europe-west1/subnetworks/default"), "is in europe-west1"),
        (on("regions/europe-west1/subnetworks/default", THREE), "is in europe-west1"),
        (on("default", ONE, zone="europe-west1-b"), "not a zone of us-central1"),
        (on("default", ONE, zone="us-central1-a", machine_type="n1-imaginary-4"), "does not have n1-imaginary-4"),
    ],
)
def test_what_this_apply_cannot_change_is_an_error(driver, config, said):
    assert said in planned(driver, config).errors


@pytest.mark.parametrize(
    ("config", "said"),
    [
        (with_pods("10.128.0.0/14", network="default"), "the range of the subnet default"),
        (on("default", ip_allocation_policy={"cluster_secondary_range_name": "pods"}), "adds pods"),
        (
            environment(node_config={"network": "other", "subnetwork": "default"}),
            "networks/default, not",
        ),
        (environment(node_config={"network": HOST, "subnetwork": "default"}), f"not {HOST}"),
        (environment(node_config={"network": "default"}, private_environment_config={}), "Private Google Access"),
        (environment("composer-2-airflow-2.99"), "does not list composer-2-airflow-2.99"),
        (environment("composer-2.99.0-airflow-2.10.5"), "Among those it lists: composer-2."),
    ],
)
def test_what_it_might_change_is_a_warning(driver, config, said):
    airflow = planned(driver, config)
    assert said in airflow.warnings
    assert airflow.errors == ""


@pytest.mark.parametrize(
    "config",
    [
        on("default", service_account=ACCOUNT),
        on("made-by-this-apply"),
        on(UNKNOWN, service_account=UNKNOWN),
        with_pods("/14"),
        with_pods("10.4.0.0/14", name=UNKNOWN, top={"project": UNKNOWN}),
        private(image=UNKNOWN, master=UNKNOWN, web_server="172.31.245.0/24", cloud_composer_network="172.31.245.0/24"),
        environment("composer-2.5.1-airflow-2.6.3"),
        {"name": "airflow", "config": UNKNOWN},
    ],
)
def test_sound_or_unknown_values_draw_nothing(driver, config):
    assert planned(driver, config).diagnostics == []


def test_a_neighbour_on_a_shared_vpc_is_a_warning(driver):
    driver.create(TYPE, with_pods("10.4.0.0/14", name="first", network=HOST))
    driver.create(TYPE, with_pods("10.8.0.0/14", name="hosted", network=HOST, top={"project": "host"}))
    assert "Pods of projects/demo/locations/us-central1/environments/first" in (
        planned(driver, with_pods("10.5.0.0/16", network=HOST)).warnings
    )
    assert "environments/hosted" in planned(driver, with_pods("10.8.0.0/16", network=HOST)).warnings
    assert planned(driver, with_pods("10.12.0.0/16", network=HOST)).diagnostics == []
    assert planned(driver, with_pods("10.5.0.0/16", network="default")).diagnostics == []


def test_only_a_private_neighbour_holds_private_ranges(driver):
    driver.create(TYPE, environment(name="public"))
    assert planned(driver, private(cloud_sql="10.0.0.0/12")).diagnostics == []
    driver.create(TYPE, private("first", master="172.16.4.0/23"))
    assert "172.16.4.0/28, which is the range for the control plane" in (
        planned(driver, private(master="172.16.4.0/23")).warnings
    )


@pytest.mark.parametrize("edit", [{"name": "renamed"}, {"tags": ["new"]}])
def test_a_replacement_is_not_its_own_neighbour(driver, edit):
    airflow = driver.create(TYPE, with_pods("10.4.0.0/14"))
    assert airflow.action(with_pods("10.4.0.0/14", **edit)) == "replace"
    assert airflow.diagnostics == []


def test_a_missing_or_disabled_account(driver, sandbox):
    config = on("default", service_account=ACCOUNT)
    airflow = driver.create(TYPE, on("default"))
    assert airflow.action(config) == "replace"
    assert f"{ACCOUNT} does not exist" in airflow.warnings
    accounts = sandbox.environment["GOOGLE_IAM_BETA_CUSTOM_ENDPOINT"] + "projects/demo/serviceAccounts"
    sandbox.api("POST", accounts, {"accountId": "airflow"})
    assert (airflow.action(config), airflow.diagnostics) == ("replace", [])
    sandbox.api("POST", f"{accounts}/{ACCOUNT}:disable", {})
    assert f"{ACCOUNT} is disabled" in planned(driver, config).warnings


def test_refused_lookups_never_block_the_plan(driver, sandbox):
    sandbox.fault(method="GET", path="/v1/", action="error", status=403)
    config = with_pods("10.128.0.0/14", network="default", subnetwork="default", service_account=ACCOUNT)
    assert planned(driver, config).diagnostics == []
    assert len({call["path"] for call in sandbox.requests()}) == 4


def test_preflight_can_be_turned_off_and_never_runs_for_an_update(sandbox):
    airflow = Driver(sandbox.environment, preflight=False).create(TYPE, OVERLAPPING)
    assert not [call for call in sandbox.requests() if "imageVersions" in call["path"]]
    airflow.driver = Driver(sandbox.environment)
    assert airflow.action(OVERLAPPING | {"labels": {"team": "data"}}) == "update"
