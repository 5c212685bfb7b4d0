"""What the generic collection and each of its kinds refuse, and how they behave beyond storing."""

import base64

import pytest

HERE = "projects/demo/locations/us-central1"
DATASETS = "/bigquery/v2/projects/demo/datasets"
TABLES = f"{DATASETS}/sales/tables"
TOPIC = "/pubsub/v1/projects/demo/topics/events"
SUBSCRIPTION = "/pubsub/v1/projects/demo/subscriptions/reader"
RINGS = f"/kms/v1/{HERE}/keyRings"
KEYS = f"{RINGS}/main/cryptoKeys"
SECRETS = "/secretmanager/v1/projects/demo/secrets"
SECRET = f"{SECRETS}/password"
METASTORES = f"/metastore/v1/{HERE}/services"
CHANNELS = "/monitoring/v3/projects/demo/notificationChannels"
ALERTS = "/monitoring/v3/projects/demo/alertPolicies"
DNS_POLICIES = "/dns/v1/projects/demo/policies"
CLUSTERS = "/dataproc/v1/projects/demo/regions/us-central1/clusters"
NETWORK = {"networkUrl": "https://www.googleapis.com/compute/v1/projects/demo/global/networks/default"}
DAY = {"name": "day", "type": "DATE"}
READER = {"topic": "projects/demo/topics/events"}
AUTOMATIC = {"replication": {"automatic": {}}}


def table(name, *columns):
    return {"tableReference": {"tableId": name}, "schema": {"fields": list(columns)}}


def payload(text):
    return {"payload": {"data": base64.b64encode(text.encode()).decode()}}


@pytest.fixture
def cloud(sandbox):
    """A sandbox with one object of most kinds."""
    sandbox.api("POST", DATASETS, {"datasetReference": {"datasetId": "sales"}})
    sandbox.api("POST", TABLES, table("orders", DAY))
    sandbox.api("PUT", TOPIC, {})
    sandbox.api("PUT", SUBSCRIPTION, READER)
    sandbox.api("POST", RINGS, {}, keyRingId="main")
    sandbox.api("POST", KEYS, {"purpose": "ENCRYPT_DECRYPT"}, cryptoKeyId="main")
    sandbox.api("POST", SECRETS, AUTOMATIC, secretId="password")
    sandbox.api("POST", METASTORES, {}, serviceId="hive")
    sandbox.api("POST", DNS_POLICIES, {"name": "main", "networks": [NETWORK]})
    return sandbox


REFUSALS = [
    ("POST", DATASETS, {"datasetReference": {"datasetId": "sales"}}, 409, "Already Exists"),
    ("POST", DATASETS, {"datasetReference": {"datasetId": "my-data"}}, 400, "my-data"),
    ("PATCH", f"{DATASETS}/sales", {"location": "EU"}, 400, "cannot be changed"),
    ("PATCH", f"{DATASETS}/sales", {"access": [{"userByEmail": "a@example.com"}]}, 400, "needs a role"),
    ("DELETE", f"{DATASETS}/sales", None, 400, "still in use"),
    ("POST", f"{DATASETS}/absent/tables", table("orders"), 404, "Dataset demo:absent"),
    ("POST", TABLES, table("other", {"name": "day", "type": "DAY"}), 400, "the type DAY"),
    ("POST", TABLES, table("other", DAY) | {"clustering": {"fields": ["city"]}}, 400, "city"),
    ("PUT", f"{TABLES}/orders", table("orders", {"name": "total", "type": "INT64"}), 400, "day is missing"),
    ("POST", "/bigquery/v2/projects/demo/queries", {"query": "SELECT 1"}, 400, "does not implement"),
    ("PUT", f"{SUBSCRIPTION}2", {"topic": "projects/demo/topics/absent"}, 404, "absent"),
    ("PUT", f"{SUBSCRIPTION}2", READER | {"ackDeadlineSeconds": 601}, 400, "from 10 to 600"),
    ("PATCH", TOPIC, {"topic": {}, "updateMask": "colour"}, 400, "'colour' is not a field"),
    ("PATCH", TOPIC, {"topic": {"labels": {"Team": "a"}}, "updateMask": "labels"}, 400, "Label key"),
    ("POST", f"{KEYS}?cryptoKeyId=other", {}, 400, "'purpose' is required"),
    ("POST", f"{KEYS}?cryptoKeyId=other", {"purpose": "MAC"}, 400, "needs versionTemplate.algorithm"),
    ("PATCH", f"{KEYS}/main?updateMask=purpose", {"purpose": "MAC"}, 400, "cannot be changed"),
    ("POST", f"{SECRETS}?secretId=other", {}, 400, "replication"),
    ("PATCH", f"{SECRET}?updateMask=labels", {"etag": "old"}, 409, "etag"),
    ("POST", f"{SECRET}:addVersion", payload("x" * 65_537), 400, "65536 bytes"),
    ("POST", f"{METASTORES}?serviceId=other", {"network": "projects/demo/global/networks/absent"}, 404, "absent"),
    ("POST", CHANNELS, {"type": "email"}, 400, "email_address"),
    ("POST", ALERTS, {"displayName": "Memory", "conditions": [{}]}, 400, "exactly one kind"),
    ("POST", DNS_POLICIES, {"name": "other", "networks": [NETWORK]}, 400, "already has the policy 'main'"),
    ("DELETE", f"{DNS_POLICIES}/main", None, 400, "being used"),
    ("POST", "/crm/v1/projects", {"projectId": "Data"}, 400, "must match"),
    ("POST", "/crm/v3/tagValues", {"parent": "tagKeys/1", "shortName": "live"}, 404, "tagKeys/1"),
    ("POST", f"{TOPIC}:setIamPolicy", {"policy": {"etag": "b2xk"}}, 409, "concurrent"),
    ("GET", f"{TOPIC}2:getIamPolicy", None, 404, "events2"),
]


def test_refusals_name_their_cause(cloud):
    for method, path, body, status, cause in REFUSALS:
        refusal = cloud.refusal(method, path, body)
        assert (refusal.status, cause in refusal.message) == (status, True), (method, path, refusal.message)


def test_an_unknown_field_is_refused(cloud):
    creates = [DATASETS, TABLES, RINGS, KEYS, SECRETS, METASTORES, CHANNELS, ALERTS, DNS_POLICIES, "/crm/v3/tagKeys"]
    creates += ["/crm/v1/projects", f"/container/v1/{HERE}/clusters", "/servicenetworking/v1/services/-/connections"]
    with cloud.malformed():
        for method, path in [("PUT", TOPIC), ("PUT", SUBSCRIPTION), *(("POST", path) for path in creates)]:
            assert 'Unknown name "colour"' in cloud.refusal(method, path, {"colour": "red"}).message, path


def test_what_an_object_owns_goes_with_it(cloud):
    binding = {"role": "roles/viewer", "members": ["user:a@example.com"]}
    cloud.api("POST", f"{SECRET}:setIamPolicy", {"policy": {"bindings": [binding]}})
    cloud.api("POST", f"{SECRET}:addVersion", payload("old"))
    cloud.api("DELETE", SECRET)
    cloud.api("POST", SECRETS, AUTOMATIC, secretId="password")
    assert "bindings" not in cloud.api("GET", f"{SECRET}:getIamPolicy")
    assert cloud.refusal("GET", f"{SECRET}/versions/1:access").status == 404
    cloud.api("DELETE", f"{DATASETS}/sales", deleteContents=True)
    assert cloud.refusal("GET", f"{TABLES}/orders").status == 404


def test_a_routine_keeps_its_dataset_in_use(cloud):
    cloud.api("DELETE", f"{TABLES}/orders")
    routine = {"routineReference": {"routineId": "clean"}, "routineType": "PROCEDURE", "definitionBody": "SELECT 1"}
    created = cloud.api("POST", f"{DATASETS}/sales/routines", routine)
    assert cloud.api("GET", f"{DATASETS}/sales/routines")["routines"][0]["etag"] == created["etag"]
    assert "still in use" in cloud.refusal("DELETE", f"{DATASETS}/sales").message


def test_a_dataproc_operation_has_a_policy(sandbox):
    operation = "/dataproc/v1/" + sandbox.api("POST", CLUSTERS, {"clusterName": "etl", "config": {}})["name"]
    bindings = [{"role": "roles/viewer", "members": ["user:a@example.com"]}]
    sandbox.api("POST", f"{operation}:setIamPolicy", {"policy": {"bindings": bindings}})
    assert sandbox.api("POST", f"{operation}:getIamPolicy")["bindings"] == bindings


def test_a_subscription_outlives_its_topic(cloud):
    cloud.api("DELETE", TOPIC)
    assert cloud.api("GET", SUBSCRIPTION)["topic"] == "_deleted-topic_"


def test_a_metastore_in_use_stays_and_one_that_is_not_held_is_accepted(cloud):
    for name in ("hive", "elsewhere"):
        config = {
            "metastoreConfig": {"dataprocMetastoreService": f"{HERE}/services/{name}"},
            "encryptionConfig": {"gcePdKmsKeyName": f"{HERE}/keyRings/theirs/cryptoKeys/theirs"},
        }
        cloud.api("POST", CLUSTERS, {"clusterName": name, "config": config})
    assert cloud.api("GET", f"{CLUSTERS}/elsewhere")["status"]["state"] == "RUNNING"
    assert "clusters/hive" in cloud.refusal("DELETE", f"{METASTORES}/hive").message
    cloud.api("DELETE", f"{CLUSTERS}/hive")
    cloud.api("DELETE", f"{METASTORES}/hive")
    assert cloud.api("GET", METASTORES) == {}


def test_a_channel_in_use_is_deleted_only_by_force(sandbox):
    channel = sandbox.api("POST", CHANNELS, {"type": "sms"})["name"]
    body = {"displayName": "Memory", "conditions": [{"conditionAbsent": {}}], "notificationChannels": [channel]}
    policy = sandbox.api("POST", ALERTS, body)["name"]
    assert policy in sandbox.refusal("DELETE", f"/monitoring/v3/{channel}").message
    sandbox.api("DELETE", f"/monitoring/v3/{channel}", force=True)
    assert "notificationChannels" not in sandbox.api("GET", f"/monitoring/v3/{policy}")


def test_a_tag_key_with_values_stays(sandbox):
    sandbox.api("POST", "/crm/v3/tagKeys", {"parent": "projects/demo", "shortName": "stage"})
    key = sandbox.api("GET", "/crm/v3/tagKeys/namespaced", name="demo/stage")["name"]
    sandbox.api("POST", "/crm/v3/tagValues", {"parent": key, "shortName": "live"})
    assert "being used by 'tagValues/" in sandbox.refusal("DELETE", f"/crm/v3/{key}").message


def test_a_failed_operation_leaves_a_metastore_as_it_was(cloud):
    before = cloud.api("GET", f"{METASTORES}/hive")
    cloud.fault(action="fail_operation")
    cloud.api("PATCH", f"{METASTORES}/hive", {"port": 9080}, updateMask="port")
    cloud.api("POST", METASTORES, {}, serviceId="other")
    assert cloud.api("GET", METASTORES) == {"services": [before]}


def test_a_key_version_is_destroyed_after_its_delay_unless_it_is_restored(cloud):
    cloud.api("POST", KEYS, {"purpose": "ENCRYPT_DECRYPT", "destroyScheduledDuration": "0s"}, cryptoKeyId="brief")
    for key in ("main", "brief"):
        cloud.api("POST", f"{KEYS}/{key}/cryptoKeyVersions/1:destroy")
    assert cloud.api("POST", f"{KEYS}/main/cryptoKeyVersions/1:restore")["state"] == "DISABLED"
    assert cloud.api("GET", f"{KEYS}/brief")["primary"]["state"] == "DESTROYED"


def test_a_secrets_value_shows_only_to_access(cloud, caplog):
    caplog.set_level("DEBUG")
    value = payload("correct horse battery")["payload"]["data"]
    cloud.api("POST", f"{SECRET}:addVersion", {"payload": {"data": value}})
    assert cloud.api("GET", f"{SECRET}/versions/latest:access")["payload"]["data"] == value
    with cloud.malformed():
        for body in ({"payload": value}, {"payload": {"data": [value]}}, {"payload": {"dataCrc32c": value}}):
            cloud.refusal("POST", f"{SECRET}:addVersion", body)
    page = cloud.send("GET", "/").content.decode()
    assert "password/1" in page
    shown = page + str(cloud.requests()) + str(cloud.api("GET", f"{SECRET}/versions")) + caplog.text
    assert value[:12] not in shown
    assert "horse" not in shown
