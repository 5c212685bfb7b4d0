"""The provider against what the real APIs answered, replayed on loopback."""

import base64

import pytest

from stratiform.values import dig
from tests.services.composer.environments import CREDENTIALS, TYPE, gke_attributes
from tests.services.composer.stand_in import answering
from tests.support import recordings
from tests.support.driver import Driver
from tests.support.workspace import header

# The recording client asked for enums as numbers. Ours gets their names.
ENUMS = {
    "state": {2: "RUNNING"},
    "environmentSize": {1: "ENVIRONMENT_SIZE_SMALL"},
    "resilienceMode": {1: "HIGH_RESILIENCE"},
    "networkingType": {2: "PUBLIC"},
    "webServerPluginsMode": {2: "PLUGINS_ENABLED"},
    "retentionMode": {1: "RETENTION_MODE_ENABLED", 2: "RETENTION_MODE_DISABLED"},
    "storageMode": {2: "CLOUD_LOGGING_ONLY"},
}


def named(value, key=None):
    if isinstance(value, dict):
        return {name: named(item, name) for name, item in value.items()}
    return ENUMS[key][value] if key in ENUMS and isinstance(value, int) else value


def last_read(log, collection, **placeholders):
    calls = recordings.exchanges(log, **placeholders)
    reads = [call for call in calls if (call.method, call.status) == ("GET", 200)]
    return [call.response for call in reads if call.path.split("/")[-2] == collection][-1]


@pytest.fixture
def environments():
    logs = {"two": "composer-2-basic.log", "three": "composer-3-basic.log", "updated": "composer-3-updates.log"}
    found = {name: named(last_read(log, "environments", uniqueId=name)) for name, log in logs.items()}
    private, public = recordings.body("composer-1-environments.json")["environments"]
    return found | {"one_private": private, "one_public": public}


@pytest.fixture
def cluster():
    return last_read("gke-cluster-minimal.log", "clusters")


@pytest.fixture
def replay(sandbox, environments, cluster):
    """Client variables for a server that only reads. No Composer cluster is recorded, so a plain one stands in."""
    objects = {each["name"]: each for each in environments.values()}
    with answering(lambda path: cluster if "/clusters/" in path else objects.get(path)) as url:
        yield sandbox.environment | {f"GOOGLE_{api}_CUSTOM_ENDPOINT": url for api in ("COMPOSER", "CONTAINER")}


def test_the_recorded_environments_decode_and_plan_no_change(replay, environments):
    expected = {
        "one_private": {"node_count": 3, "private_environment_config.enable_private_endpoint": True},
        "one_public": {"software_config.python_version": "3", "database_config.machine_type": "db-n1-standard-2"},
        "two": {"resilience_mode": "STANDARD_RESILIENCE", "workloads_config.scheduler.cpu": 0.5},
        "three": {"software_config.web_server_plugins_mode": "ENABLED", "private_environment_config": []},
        "updated": {"resilience_mode": "HIGH_RESILIENCE", "workloads_config.triggerer.memory_gb": 1.5},
    }
    for name, recorded in environments.items():
        imported = Driver(replay).resource(TYPE).import_(recorded["name"])
        assert {path: dig(imported.state["config"], path) for path in expected[name]} == expected[name]
        config = {"name": imported.state["name"]}
        if name == "updated":
            config["config"] = {"recovery_config": imported.state["config"][0]["recovery_config"]}
        assert imported.action(config) == "none"
        assert not imported.diagnostics
        assert (imported.state["gke_id"] is None) == (name in ("three", "updated"))


def test_the_recorded_cluster_decodes(replay, environments, cluster):
    recorded, driver = environments["one_public"], Driver(replay)
    authority = cluster["masterAuth"]["clusterCaCertificate"]
    assert gke_attributes(driver.resource(TYPE).import_(recorded["name"]).state) == {
        "gke_id": recorded["config"]["gkeCluster"].replace("/zones/", "/locations/"),
        "gke_name": cluster["name"],
        "gke_location": cluster["location"],
        "gke_self_link": cluster["selfLink"],
        "gke_endpoint": cluster["endpoint"],
        "gke_label_fingerprint": cluster["labelFingerprint"],
        "gke_master_version": cluster["currentMasterVersion"],
        "gke_tpu_ipv4_cidr_block": "",
        "gke_services_ipv4_cidr": cluster["servicesIpv4Cidr"],
        "gke_maintenance_policy": [],
        "gke_master_auth": [{"client_certificate": "", "client_key": "", "cluster_ca_certificate": authority}],
    }
    credentials, _ = driver.read(CREDENTIALS, {"environment": recorded["name"]})
    assert base64.b64encode(credentials["cluster_ca_certificate"].encode()).decode() == authority


@pytest.mark.cli
@pytest.mark.parametrize("cli", ["tofu", "terraform"])
def test_the_recorded_environments_import_with_generated_configuration(cli, workspace, replay, environments):
    here = workspace(cli)
    here.environment |= {name: url for name, url in replay.items() if name.endswith("_CUSTOM_ENDPOINT")}
    imports = (
        f'import {{\nprovider = stratiform\nto = {TYPE}.{name}\nid = "{recorded["name"]}"\n}}\n'
        for name, recorded in environments.items()
    )
    here.write(header("stratiform") + "".join(imports))
    assert "5 to import, 0 to add, 0 to change, 0 to destroy" in here.run("plan", "-generate-config-out=new.tf").stdout
    assert "5 imported, 0 added, 0 changed, 0 destroyed" in here.apply()
    here.assert_empty_plan()
