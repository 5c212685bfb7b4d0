"""hashicorp/google creates, updates and destroys every kind of the other services, in one configuration."""

from pathlib import Path

import pytest

from stratiform.sandbox.core import project_number
from tests.support.workspace import header

pytestmark = pytest.mark.cli

HERE = "projects/demo/locations/us-central1"
RING = f"/kms/v1/{HERE}/keyRings/main"
KEY = f"{RING}/cryptoKeys/main"
DATASETS = "/bigquery/v2/projects/demo/datasets"
ORDERS = f"{DATASETS}/sales/tables/orders"
ROUTINE = f"{DATASETS}/sales/routines/rounded"
ROW_POLICY = f"{ORDERS}/rowAccessPolicies/small"
TOPIC = "/pubsub/v1/projects/demo/topics/events"
SUBSCRIPTIONS = "/pubsub/v1/projects/demo/subscriptions"
SECRET = "/secretmanager/v1/projects/demo/secrets/password"
REGIONAL_SECRET = f"/secretmanager/v1/{HERE}/secrets/token"
METASTORE = f"/metastore/v1/{HERE}/services/hive"
FEDERATION = f"/metastore/v1/{HERE}/federations/all"
CHANNELS = "/monitoring/v3/projects/demo/notificationChannels"
ALERTS = "/monitoring/v3/projects/demo/alertPolicies"
UPTIME_CHECKS = "/monitoring/v3/projects/demo/uptimeCheckConfigs"
PROJECT = "/crm/v1/projects/data-project"
BILLING_LINK = "/billing/v1/projects/other-project/billingInfo"
BILLING_ACCOUNTS = ["billingAccounts/111111-111111-111111", "billingAccounts/222222-222222-222222"]
DNS_POLICY = "/dns/v1/projects/demo/policies/main"
NETWORK = "projects/demo/global/networks/main"
CONNECTIONS = f"/servicenetworking/v1/services/-/connections?network={NETWORK}"
TAG_KEYS = "/crm/v3/tagKeys?parent=projects/demo"
TAG_VALUE = "/crm/v3/tagValues/namespaced?name=demo/stage/live"
BINDINGS = "/crm/v3/tagBindings?parent=//"
PROJECT_TAGS = f"{BINDINGS}cloudresourcemanager.googleapis.com/projects/data-project"
BUCKET_TAGS = f"{BINDINGS}storage.googleapis.com/projects/_/buckets/lake"
DATAPROC = "/dataproc/v1/projects/demo/regions/us-central1"
PRIVATE_GKE = f"/container/v1/{HERE}/clusters/private"
SPARK_GKE = "/container/v1/projects/demo/locations/us-central1-a/clusters/spark"
AUTOPILOT_GKE = f"/container/v1/{HERE}/clusters/autopilot"

# An object, one of its fields, and that field's value after the create and after the update.
FIELDS = [
    (KEY, "rotationPeriod", "86400s", "172800s"),
    (KEY, "labels.gone", "soon", None),
    (KEY, "primary.state", "ENABLED", "ENABLED"),
    (f"{RING}/cryptoKeys/signing", "versionTemplate.algorithm", "EC_SIGN_P256_SHA256", "EC_SIGN_P256_SHA256"),
    (f"{KEY}/cryptoKeyVersions/2", "state", "ENABLED", "DISABLED"),
    (f"{DATASETS}/sales", "defaultTableExpirationMs", "86400000", None),
    (f"{DATASETS}/sales", "labels.stage", "one", "two"),
    (f"{DATASETS}/sales", "labels.gone", "soon", None),
    (f"{DATASETS}/reports", "access.4.groupByEmail", "sales@example.com", "finance@example.com"),
    (f"{DATASETS}/private", "access.0.userByEmail", "first@example.com", "second@example.com"),
    (ORDERS, "schema.fields.2.type", None, "BOOLEAN"),
    (ORDERS, "location", "us-central1", "us-central1"),
    (
        f"{DATASETS}/reports/tables/totals",
        "view.query",
        "SELECT total FROM sales.orders",
        "SELECT day, total FROM sales.orders",
    ),
    (ROUTINE, "definitionBody", "FLOOR(total)", "CEIL(total)"),
    (ROW_POLICY, "filterPredicate", "total < 10", "total < 20"),
    (TOPIC, "messageRetentionDuration", None, "7200s"),
    (f"{SUBSCRIPTIONS}/plain", "expirationPolicy.ttl", "2678400s", "2678400s"),
    (f"{SUBSCRIPTIONS}/pushed", "ackDeadlineSeconds", 20, 60),
    (f"{SUBSCRIPTIONS}/pushed", "pushConfig.pushEndpoint", "https://example.com/v1", "https://example.com/v2"),
    (SECRET, "labels.stage", "one", "two"),
    (f"{SECRET}/versions/1", "state", "ENABLED", "DESTROYED"),
    (f"{SECRET}/versions/latest:access", "payload.data", "aHVudGVyMg==", "Y29ycmVjdCBob3JzZQ=="),
    (REGIONAL_SECRET, "labels.stage", "one", "two"),
    (f"{REGIONAL_SECRET}/versions/1", "state", "ENABLED", "DISABLED"),
    (METASTORE, "port", 9083, 9080),
    (METASTORE, "state", "ACTIVE", "ACTIVE"),
    (FEDERATION, "labels.stage", "one", "two"),
    (
        f"{CHANNELS}?filter=type=email",
        "notificationChannels.0.labels.email_address",
        "first@example.com",
        "second@example.com",
    ),
    (f"{CHANNELS}?filter=type=slack", "notificationChannels.0.displayName", "Data", "Data team"),
    (ALERTS, "alertPolicies.0.conditions.0.conditionThreshold.thresholdValue", 100, 200),
    (ALERTS, "alertPolicies.0.enabled", True, False),
    (UPTIME_CHECKS, "uptimeCheckConfigs.0.timeout", "10s", "20s"),
    (UPTIME_CHECKS, "uptimeCheckConfigs.0.httpCheck.port", 443, 443),
    (PROJECT, "name", "Data", "Data platform"),
    (PROJECT, "parent.id", "1234", "1234"),
    ("/compute/v1/projects/data-project/global/networks", "items", None, None),
    ("/billing/v1/projects/data-project/billingInfo", "billingAccountName", *BILLING_ACCOUNTS),
    (BILLING_LINK, "billingAccountName", *BILLING_ACCOUNTS),
    (TAG_KEYS, "tagKeys.0.description", "Stage", "Where it runs"),
    (TAG_KEYS, "tagKeys.0.parent", *[f"projects/{project_number('demo')}"] * 2),
    (TAG_VALUE, "description", "Live", "Serves customers"),
    (PROJECT_TAGS, "tagBindings.0.tagValueNamespacedName", "demo/stage/live", "demo/stage/live"),
    (BUCKET_TAGS, "tagBindings.0.tagValueNamespacedName", "demo/stage/live", "demo/stage/live"),
    (CONNECTIONS, "connections.0.reservedPeeringRanges", ["services-0"], ["services-0", "services-1"]),
    (f"/compute/v1/{NETWORK}", "peerings.0.name", *["servicenetworking-googleapis-com"] * 2),
    (DNS_POLICY, "enableLogging", False, True),
    (DNS_POLICY, "alternativeNameServerConfig.targetNameServers.0.ipv4Address", "172.16.1.10", "172.16.1.20"),
    (PRIVATE_GKE, "resourceLabels.gone", "soon", None),
    (PRIVATE_GKE, "clusterIpv4Cidr", "10.64.0.0/14", "10.64.0.0/14"),
    (PRIVATE_GKE, "masterAuthorizedNetworksConfig.cidrBlocks.0.cidrBlock", "10.1.0.0/16", "10.2.0.0/16"),
    (PRIVATE_GKE, "maintenancePolicy.window.dailyMaintenanceWindow.startTime", "03:00", "04:00"),
    (PRIVATE_GKE, "currentNodeCount", 2, 4),
    (f"{PRIVATE_GKE}/nodePools/workers", "config.machineType", "n2-standard-4", "n2-standard-8"),
    (f"{PRIVATE_GKE}/nodePools/workers", "config.tags", ["workers"], None),
    (SPARK_GKE, "currentMasterVersion", "1.33.5-gke.1080000", "1.34.1-gke.1829001"),
    (SPARK_GKE, "nodePools.1.name", "dataproc", "dataproc"),
    (AUTOPILOT_GKE, "autopilot.enabled", True, True),
]
LASTING_POLICIES = [
    ("GET", RING),
    ("GET", KEY),
    ("POST", "/crm/v1/organizations/1234"),
    ("POST", "/crm/v3/folders/5678"),
    ("GET", "/billing/v1/billingAccounts/111111-111111-111111"),
]
POLICIES = [
    *LASTING_POLICIES,
    *(("GET", path) for path in (TOPIC, f"{SUBSCRIPTIONS}/plain", SECRET, REGIONAL_SECRET, METASTORE, FEDERATION)),
    ("GET", f"{METASTORE}/databases/sales"),
    ("GET", f"{METASTORE}/databases/sales/tables/orders"),
    ("POST", ORDERS),
    ("POST", ROW_POLICY),
    ("POST", "/dns/v1/projects/demo/managedZones/main"),
    ("POST", f"{DATAPROC}/clusters/etl"),
    ("POST", f"{DATAPROC}/jobs/report"),
    ("POST", f"{DATAPROC}/autoscalingPolicies/main"),
]
TABLES = [
    *("KMS key rings", "KMS keys", "KMS key versions", "BigQuery datasets", "BigQuery tables", "Pub/Sub topics"),
    *("Pub/Sub subscriptions", "Secrets", "Secret versions", "Metastores", "Metastore federations", "Alert policies"),
    *("Notification channels", "Tag keys", "Tag values", "Tag bindings", "Private service connections"),
    *("DNS policies", "IAM policies", "Project settings", "GKE clusters"),
    *("BigQuery routines", "BigQuery row access policies", "Uptime checks"),
]
SECRETS = ["hunter2", "aHVudGVyMg", "chat-token", "probe-token", "probe-password"]
GONE = [TOPIC, SECRET, REGIONAL_SECRET, METASTORE, FEDERATION, TAG_VALUE, DNS_POLICY, ORDERS, f"/compute/v1/{NETWORK}"]
GONE += [PRIVATE_GKE, SPARK_GKE, AUTOPILOT_GKE, ROUTINE, ROW_POLICY]
EMPTIED = [SUBSCRIPTIONS, CHANNELS, ALERTS, UPTIME_CHECKS, TAG_KEYS, PROJECT_TAGS, BUCKET_TAGS]


def field_of(value, path):
    for key in path.split("."):
        value = (dict(enumerate(value)).get(int(key)) if isinstance(value, list) else value.get(key)) if value else None
    return value


def people(sandbox, method, path):
    bindings = sandbox.api(method, f"{path}:getIamPolicy").get("bindings", [])
    return [member for binding in bindings for member in binding["members"] if member.startswith("user:")]


def check(sandbox, directory, stage, person):
    found = {(path, field): field_of(sandbox.api("GET", path), field) for path, field, *_ in FIELDS}
    assert found == {(path, field): values[stage] for path, field, *values in FIELDS}
    value = sandbox.api("GET", TAG_VALUE)
    policies = [*POLICIES, *(("POST", f"/crm/v3/{value[field]}") for field in ("name", "parent"))]
    found = {path: people(sandbox, method, path) for method, path in policies}
    assert found == {path: [f"user:{person}"] for _, path in policies}
    assert {"role": "READER", "userByEmail": person} in sandbox.api("GET", f"{DATASETS}/sales")["access"]
    assert directory.outputs()["password"] == ("hunter2", "correct horse")[stage]


def test_every_kind_is_created_updated_and_destroyed(workspace, sandbox):
    directory = workspace().write(header("google"), "providers.tf")
    for file in Path(__file__).with_name("configurations").glob("*.tf"):
        directory.write(file.read_text(), file.name)
    # hashicorp/google sleeps after many of its writes, so the more that overlap, the better.
    first, edited = ["-parallelism=50"], ["-parallelism=50", "-var=edited=true"]

    directory.apply(*first)
    check(sandbox, directory, 0, "first@example.com")
    page = sandbox.send("GET", "/").content.decode()
    assert [title for title in TABLES if title not in page] == []
    assert [secret for secret in SECRETS if secret in page + str(sandbox.requests())] == []
    directory.assert_empty_plan(*first)

    directory.apply(*edited)
    check(sandbox, directory, 1, "second@example.com")
    directory.assert_empty_plan(*edited)

    directory.destroy("-refresh=false", *edited)
    assert {path: sandbox.refusal("GET", path).status for path in GONE} == dict.fromkeys(GONE, 404)
    assert {path: sandbox.api("GET", path) for path in EMPTIED} == {path: {} for path in EMPTIED}
    assert "datasets" not in sandbox.api("GET", DATASETS)
    assert [path for method, path in LASTING_POLICIES if people(sandbox, method, path)] == []
    assert sandbox.api("GET", KEY)["primary"]["state"] == "DESTROY_SCHEDULED"
    assert sandbox.api("GET", PROJECT)["lifecycleState"] == "DELETE_REQUESTED"
    assert not sandbox.api("GET", BILLING_LINK).get("billingAccountName")
