"""Dataproc, Composer and GKE answer recorded requests as Google did."""

import re

import pytest

from tests.sandbox.composer import calls as composer
from tests.sandbox.dataproc import calls as dataproc
from tests.support import recordings

# Some recorded clients asked for enums as numbers.
ENUMS = {
    "preemptibility": {1: "NON_PREEMPTIBLE", 2: "PREEMPTIBLE"},
    "resilienceMode": {1: "HIGH_RESILIENCE"},
    "retentionMode": {1: "RETENTION_MODE_ENABLED", 2: "RETENTION_MODE_DISABLED"},
    "storageMode": {2: "CLOUD_LOGGING_ONLY"},
    "environmentSize": {1: "ENVIRONMENT_SIZE_SMALL"},
    "networkingType": {2: "PUBLIC"},
    "auditLogsReplicationMode": {1: "AUDIT_LOGS_REPLICATION_DISABLED"},
    "webServerPluginsMode": {2: "PLUGINS_ENABLED"},
    "operationType": {1: "CREATE", 2: "DELETE", 3: "UPDATE"},
    "state": {1: "CREATING", 2: "RUNNING", 5: "UPDATING"},
}
OPERATION_ENUMS = ENUMS | {"state": {1: "PENDING"}}
# Both sides have these, with values of their own.
ARBITRARY = re.compile(
    r"(Time|[uU]uid|timestamp|Bucket|bucket|imageUri|innerState|dagGcsPrefix|airflow\w*Uri|gkeCluster|serviceAccount)$"
    r"|managedGroupConfig|secondaryWorkerConfig.instanceNames"
)
# The sandbox has no load to measure, no organisation to tag VMs, and only a sample of the properties and warnings.
NOT_MODELLED = re.compile(r"^metrics|resourceManagerTags|childOperationIds|softwareConfig.properties|warnings")


def named(value, enums=ENUMS, key=""):
    if isinstance(value, dict):
        return {
            name: named(item, OPERATION_ENUMS if name == "metadata" else enums, name) for name, item in value.items()
        }
    if isinstance(value, list):
        return [named(item, enums, key) for item in value]
    return enums[key][value] if key in enums and isinstance(value, int) else value


def leaves(value, path=""):
    if isinstance(value, dict | list) and value:
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(item, f"{path}.{key}".lstrip("."))
    else:
        yield path, value


def comparable(answer, skipped=None):
    def settled(value):
        varying = r"(?<=zones/)[^/]+|(?<=/operations/).+"
        return re.sub(varying, "*", value) if isinstance(value, str) else value

    return {
        path: type(value).__name__ if ARBITRARY.search(path) else settled(value)
        for path, value in leaves(named(answer))
        if not NOT_MODELLED.search(path) and not (skipped and re.search(skipped, path))
    }


def replay(sandbox, exchange, operation):
    path = operation if "/operations/" in exchange.path else exchange.path
    query = {name: value for name, value in exchange.query.items() if name in ("updateMask", "pageSize")}
    call = (exchange.method, f"/{exchange.service}/v1/{path}", named(exchange.request))
    if exchange.status >= 400:
        return {"error": sandbox.refusal(*call, **query).error}
    if exchange.method == "GET" and "/clusters/" in path:
        sandbox.api(*call, **query)  # Secondary workers show from the second read on.
    return sandbox.api(*call, **query)


def as_sent(exchange):
    """The exchange with the policy's id, which the recording blanks."""
    for body in (exchange.request, exchange.response):
        if body and "id" in body:
            body["id"] = exchange.response["name"].rpartition("/")[2]
    return exchange


@pytest.mark.parametrize(
    ("recording", "skipped"),
    [
        ("dataproc-autoscalingpolicy-crud.log", None),
        ("dataproc-cluster-autoscaling.log", None),
        ("dataproc-cluster-secondary-standard.log", None),
        # From 2025, when the default machine, disk and image, and the added labels, were others.
        ("dataproc-cluster-gcloud-resize.log", r"machineTypeUri|bootDiskType|imageVersion|drz|create-timestamp"),
        # An operation's response has three fields that a read omits; the sandbox gives what a read does.
        ("composer-2-basic.log", r"^response.*(pythonVersion|ipAllocationPolicy|databaseConfig)"),
        ("composer-3-basic.log", None),
        ("composer-3-updates.log", None),
    ],
)
def test_replayed_requests_get_the_recorded_answers(sandbox, recording, skipped):
    operation = None
    for exchange in map(as_sent, recordings.exchanges(recording)):
        if recording.startswith("composer-2") and exchange.method == "POST":
            # These were the defaults then.
            exchange.request["config"] = {
                "softwareConfig": {"imageVersion": "composer-2.11.3-airflow-2.10.2"},
                "nodeConfig": {"serviceAccount": composer.ACCOUNT},
            }
        answer = replay(sandbox, exchange, operation)
        if "metadata" in answer:
            operation = answer["name"]
        assert comparable(answer, skipped) == comparable(exchange.response, skipped), exchange[:3]


def test_composer_1_gets_the_recorded_defaults(sandbox):
    for recorded in recordings.body("composer-1-environments.json")["environments"]:
        project = recorded["name"].split("/")[1]
        config = recorded["config"]
        private = config["privateEnvironmentConfig"]
        asked = {
            "softwareConfig": {"imageVersion": config["softwareConfig"]["imageVersion"]},
            "nodeConfig": {
                field: config["nodeConfig"][field] for field in ("location", "ipAllocationPolicy", "serviceAccount")
            },
            "privateEnvironmentConfig": {
                field: private.get(field) for field in ("enablePrivateEnvironment", "privateClusterConfig")
            },
        }
        composer.run(
            sandbox, "POST", composer.ENVIRONMENTS.replace("demo", project), {"name": recorded["name"], "config": asked}
        )
        newer_fields = r"storageConfig|networkingType"
        assert comparable(sandbox.api("GET", f"/composer/v1/{recorded['name']}"), newer_fields) == comparable(recorded)


def test_an_old_image_gets_the_recorded_scopes_and_no_shielding(sandbox):
    recorded = recordings.body("dataproc-cluster-image20.json")["clusters"][0]["config"]
    version = recorded["softwareConfig"]["imageVersion"]
    config = dataproc.create(sandbox, softwareConfig={"imageVersion": version})["config"]
    assert config["softwareConfig"]["imageVersion"] == version
    assert config["softwareConfig"]["properties"].keys() < recorded["softwareConfig"]["properties"].keys()
    skipped = "Uri|shieldedInstanceConfig$"
    assert comparable(config["gceClusterConfig"], skipped) == comparable(recorded["gceClusterConfig"], skipped)


def test_vms_have_the_recorded_labels_and_scheduling_and_only_recorded_metadata(sandbox):
    recorded = recordings.body("dataproc-vms.json")["items"][0]
    dataproc.create(sandbox)
    master = dataproc.machines(sandbox)["etl-m"]
    assert (master["labels"].keys(), master["scheduling"]) == (recorded["labels"].keys(), recorded["scheduling"])
    assert {item["key"] for item in master["metadata"]["items"]} < {
        item["key"] for item in recorded["metadata"]["items"]
    }


def test_the_gke_cluster_has_the_recorded_shape(sandbox):
    missing, *others = recordings.exchanges("gke-cluster-minimal.log")
    assert {"error": sandbox.refusal("GET", f"/container/v1/{missing.path}").error} == missing.response
    recorded = next(one.response for one in others if "currentMasterVersion" in one.response)
    path = composer.create(sandbox, composer.COMPOSER_1)["config"]["gkeCluster"]
    cluster = sandbox.api("GET", f"/container/v1/{path}")
    # The recorded cluster is not Composer's, and has no maintenance window.
    own = re.compile(r"maintenancePolicy.window|resourceLabels|[aA]uthorizedNetworksConfig$")
    assert {leaf for leaf in recordings.shape(cluster) if not own.search(leaf[0])} <= recordings.shape(recorded)
