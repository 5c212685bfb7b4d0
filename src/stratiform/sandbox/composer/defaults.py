"""Everything that Composer fills in or respells, by major version."""

import ipaddress
from copy import deepcopy

from stratiform.sandbox.composer import rules
from stratiform.sandbox.composer.images import Image
from stratiform.sandbox.compute import api as compute
from stratiform.sandbox.core import Json, World, invalid, timestamp
from stratiform.sandbox.protojson import at, instant

OPEN_TO_ALL = [
    {"value": value, "description": f"Allows access from all {family} addresses (default value)"}
    for family, value in (("IPv4", "0.0.0.0/0"), ("IPv6", "::0/0"))
]
WEEKENDS = {
    "startTime": "1970-01-01T00:00:00Z",
    "endTime": "1970-01-01T04:00:00Z",
    "recurrence": "FREQ=WEEKLY;BYDAY=FR,SA,SU",
}
SMALL = {"cpu": 0.5, "memoryGb": 2, "storageGb": 1}
LARGER = {"cpu": 1, "memoryGb": 4, "storageGb": 1}
DEFAULTS: dict[int, Json] = {
    1: {
        "nodeCount": 3,
        "nodeConfig": {"diskSizeGb": 100, "oauthScopes": ["https://www.googleapis.com/auth/cloud-platform"]},
        "softwareConfig": {"pythonVersion": "3", "schedulerCount": 1},
        "privateEnvironmentConfig": {
            "privateClusterConfig": {},
            "webServerIpv4CidrBlock": "172.31.245.0/24",
            "cloudSqlIpv4CidrBlock": "10.0.0.0/12",
        },
        "databaseConfig": {"machineType": "db-n1-standard-2"},
        "webServerConfig": {"machineType": "composer-n1-webserver-2"},
        "maintenanceWindow": WEEKENDS,
        "workloadsConfig": {},
    },
    2: {
        "environmentSize": "ENVIRONMENT_SIZE_SMALL",
        "softwareConfig": {"cloudDataLineageIntegration": {}},
        "privateEnvironmentConfig": {
            "privateClusterConfig": {},
            "cloudComposerNetworkIpv4CidrBlock": "172.31.245.0/24",
            "cloudSqlIpv4CidrBlock": "10.0.0.0/12",
        },
        "databaseConfig": {},
        "dataRetentionConfig": {
            "airflowMetadataRetentionConfig": {"retentionMode": "RETENTION_MODE_DISABLED"},
            "taskLogsRetentionConfig": {"storageMode": "CLOUD_LOGGING_ONLY"},
        },
        "maintenanceWindow": WEEKENDS,
        "workloadsConfig": {
            "scheduler": SMALL | {"count": 1},
            "webServer": SMALL,
            "worker": SMALL | {"minCount": 1, "maxCount": 3},
        },
    },
    3: {
        "environmentSize": "ENVIRONMENT_SIZE_SMALL",
        "nodeConfig": {"composerInternalIpv4CidrBlock": "100.64.128.0/20"},
        "softwareConfig": {
            "auditLogsReplicationMode": "AUDIT_LOGS_REPLICATION_DISABLED",
            "cloudDataLineageIntegration": {},
            "webServerPluginsMode": "PLUGINS_ENABLED",
        },
        "privateEnvironmentConfig": {"networkingConfig": {}, "networkingType": "PUBLIC"},
        "dataRetentionConfig": {"airflowMetadataRetentionConfig": {"retentionMode": "RETENTION_MODE_ENABLED"}},
        "workloadsConfig": {
            "dagProcessor": LARGER | {"count": 1},
            "scheduler": SMALL | {"count": 1},
            "triggerer": {"cpu": 1, "memoryGb": 2, "count": 1},
            "webServer": LARGER,
            "worker": SMALL | {"storageGb": 10, "minCount": 1, "maxCount": 3},
        },
    },
}
EVERY_VERSION: Json = {
    "encryptionConfig": {},
    "nodeConfig": {"ipAllocationPolicy": {}},
    "webServerNetworkAccessControl": {"allowedIpRanges": OPEN_TO_ALL},
}
# Where GKE puts a range of which only the size is given.
RANGE_STARTS = {"clusterIpv4CidrBlock": "10.64.0.0", "servicesIpv4CidrBlock": "10.96.0.0"}


def fill(given: Json, defaults: Json) -> None:
    for key, default in defaults.items():
        if isinstance(default, dict):
            fill(given.setdefault(key, {}), default)
        else:
            given.setdefault(key, deepcopy(default))


def settle(config: Json, major: int) -> None:
    """The defaults that apply after a patch as well as at create."""
    switched_off = at(config, "workloadsConfig.triggerer", {"count": 1}).get("count") is None
    closed = config.get("webServerNetworkAccessControl") == {}
    fill(config, EVERY_VERSION)
    fill(config, DEFAULTS[major])
    if switched_off:
        config["workloadsConfig"]["triggerer"].pop("count", None)
    if closed:
        config["webServerNetworkAccessControl"] = {}
    retention = at(config, "dataRetentionConfig.airflowMetadataRetentionConfig", {})
    if retention.get("retentionMode") == "RETENTION_MODE_ENABLED":
        retention.setdefault("retentionDays", 60)
    window = config.get("maintenanceWindow", {})
    for field in window.keys() & {"startTime", "endTime"}:
        window[field] = timestamp(instant(window[field], field))
    private = config["privateEnvironmentConfig"]
    if private.get("networkingType") == "PRIVATE":
        private["enablePrivateEnvironment"] = True
    else:
        private.pop("enablePrivateEnvironment", None)
        if major < 3:
            private.pop("networkingType", None)


def complete(world: World, environment: Json, image: Image) -> None:
    _, project, _, region, _, name = environment["name"].split("/")
    config = environment.setdefault("config", {})
    if at(config, "privateEnvironmentConfig.enablePrivateEnvironment"):
        config["privateEnvironmentConfig"].setdefault("networkingType", "PRIVATE")
    settle(config, image.major)
    config["softwareConfig"]["imageVersion"] = str(image)
    nodes = config["nodeConfig"]
    connect(world, project, region, nodes, required=image.major < 3)
    _complete_ranges(config, image.major)

    host = environment["uuid"].replace("-", "")
    stem = f"{region}-{name[:15]}-{host[-8:]}"
    bucket = at(environment, "storageConfig.bucket", f"{stem}-bucket").removeprefix("gs://")
    environment["storageConfig"] = {"bucket": bucket}
    config["dagGcsPrefix"] = f"gs://{bucket}/dags"
    config.pop("gkeCluster", None)
    if image.major == 1:
        if nodes["ipAllocationPolicy"].get("useIpAliases"):
            nodes.setdefault("maxPodsPerNode", 32)
        zone = _place(project, region, nodes)
        config["gkeCluster"] = f"projects/{project}/zones/{zone}/clusters/{stem}-gke"
        config["airflowUri"] = f"https://{host[:17]}p-tp.appspot.com"
        return
    if image.major == 2:
        config["gkeCluster"] = f"projects/{project}/locations/{region}/clusters/{stem}-gke"
    config["airflowUri"] = f"https://{host}-dot-{region}.composer.googleusercontent.com"
    config["airflowByoidUri"] = f"https://{host}-dot-{region}.composer.byoid.googleusercontent.com"


def relative(link: str) -> str:
    return link[link.index("projects/") :]


def connect(world: World, project: str, region: str, nodes: Json, *, required: bool) -> None:
    """Checks the network and subnetwork, and spells them as relative names."""
    network, subnetwork = nodes.get("network", ""), nodes.get("subnetwork", "")
    if not (required or network or subnetwork):
        return
    if "composerNetworkAttachment" in nodes:
        raise invalid("A network attachment cannot be combined with a network or a subnetwork.")
    found = compute.find_subnetwork(world, project, region, network=network, subnetwork=subnetwork)
    nodes["network"] = relative(found["network"])
    if subnetwork:
        nodes["subnetwork"] = relative(found["selfLink"])
    names = {secondary["rangeName"] for secondary in found.get("secondaryIpRanges", [])}
    for field in ("clusterSecondaryRangeName", "servicesSecondaryRangeName"):
        if (name := nodes["ipAllocationPolicy"].get(field)) and name not in names:
            raise invalid(f"Subnetwork {relative(found['selfLink'])} has no secondary range named '{name}'.")


def _place(project: str, region: str, nodes: Json) -> str:
    """Composer 1 runs in one zone, which its location or its machine type names."""
    machine = nodes.get("machineType", "n1-standard-1")
    named = nodes.get("location") or machine.rpartition("/machineTypes/")[0] or compute.zones_of(region)[0]
    zone = named.rpartition("/")[2]
    if zone not in compute.zones_of(region):
        raise invalid(f"Zone '{zone}' is not in the environment's region, {region}.")
    found = compute.machine_type(project, zone, machine)
    if not found:
        raise invalid(f"Machine type '{machine}' does not exist in zone {zone}.")
    nodes["location"] = f"projects/{project}/zones/{zone}"
    nodes["machineType"] = relative(found["selfLink"])
    return zone


def _complete_ranges(config: Json, major: int) -> None:
    policy = config["nodeConfig"]["ipAllocationPolicy"]
    for field in policy.keys() & RANGE_STARTS.keys():
        text = policy[field]
        policy[field] = str(rules.network(RANGE_STARTS[field] + text if text.startswith("/") else text, field))
    private = config["privateEnvironmentConfig"]
    if major == 3 or not private.get("enablePrivateEnvironment"):
        return
    cluster = private["privateClusterConfig"]
    cluster["masterIpv4ReservedRange"] = _first(cluster.setdefault("masterIpv4CidrBlock", "172.16.0.0/23"), 28)
    tenant = "webServer" if major == 1 else "cloudComposerNetwork"
    private[f"{tenant}Ipv4ReservedRange"] = _first(private[f"{tenant}Ipv4CidrBlock"], 29)


def _first(block: str, prefix: int) -> str:
    return f"{ipaddress.ip_network(block, strict=False).network_address}/{prefix}"
