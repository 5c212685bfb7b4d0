"""What GKE fills in on a cluster and on a node pool, and what it refuses."""

import copy
import re
import uuid

from stratiform.sandbox.compute import api as compute
from stratiform.sandbox.container import addresses
from stratiform.sandbox.container.service import SERVICE, is_zone, link, resolve_version
from stratiform.sandbox.core import Json, World, fingerprint, invalid, timestamp
from stratiform.sandbox.core.definitions import definition
from stratiform.sandbox.protojson import at

_NAME = r"[a-z]([-a-z0-9]{0,38}[a-z0-9])?"
_CLUSTER: Json = {
    "autopilot": {},
    "binaryAuthorization": {},
    "databaseEncryption": {"state": "DECRYPTED"},
    "defaultMaxPodsConstraint": {"maxPodsPerNode": "110"},
    "legacyAbac": {},
    "loggingService": "logging.googleapis.com/kubernetes",
    "monitoringService": "monitoring.googleapis.com/kubernetes",
    "notificationConfig": {"pubsub": {}},
    "releaseChannel": {"channel": "REGULAR"},
    "shieldedNodes": {"enabled": True},
}
# These are filled in field by field.
_CLUSTER_PARTS: Json = {
    "addonsConfig": {
        "gcePersistentDiskCsiDriverConfig": {"enabled": True},
        "kubernetesDashboard": {"disabled": True},
        "networkPolicyConfig": {"disabled": True},
    },
    "autoscaling": {"autoscalingProfile": "BALANCED"},
    "loggingConfig": {"componentConfig": {"enableComponents": ["SYSTEM_COMPONENTS", "WORKLOADS"]}},
    "monitoringConfig": {
        "componentConfig": {"enableComponents": ["SYSTEM_COMPONENTS"]},
        "managedPrometheusConfig": {"enabled": True},
    },
    "maintenancePolicy": {},
}
_POOL: Json = {
    "management": {"autoRepair": True, "autoUpgrade": True},
    "upgradeSettings": {"maxSurge": 1, "strategy": "SURGE"},
}
_NODE: Json = {
    "machineType": "e2-medium",
    "diskSizeGb": 100,
    "diskType": "pd-balanced",
    "imageType": "COS_CONTAINERD",
    "serviceAccount": "default",
    "shieldedInstanceConfig": {"enableIntegrityMonitoring": True},
}


def _check_name(noun: str, body: Json) -> None:
    if not re.fullmatch(_NAME, body.get("name", "")):
        raise invalid(f"The {noun}'s name '{body.get('name', '')}' must match {_NAME}.")


def _without_blanks(body: Json, message: str) -> Json:
    return dict(definition(SERVICE.discovery).without_blanks(body, message))


def region_of(cluster: Json) -> str:
    return compute.region_of(cluster["location"]) if is_zone(cluster["location"]) else str(cluster["location"])


def new_cluster(world: World, project: str, location: str, given: Json) -> Json:
    """A cluster with its identity, version and addresses. `complete` fills in the rest."""
    # Slow to import, and most runs make no cluster.
    from stratiform.sandbox.container.certificates import new_authority

    _check_name("cluster", given)
    identity, version = uuid.uuid4(), resolve_version(given.get("initialClusterVersion", ""))
    cluster = _without_blanks(given, "Cluster") | {
        "id": identity.hex,
        "selfLink": link(f"projects/{project}/locations/{location}/clusters/{given['name']}"),
        "location": location,
        "zone": location,
        "createTime": timestamp(),
        **dict.fromkeys(("initialClusterVersion", "currentMasterVersion", "currentNodeVersion"), version),
        "masterAuth": {"clientCertificateConfig": {}, "clusterCaCertificate": new_authority(str(identity))},
    }
    zones = compute.zones_of(region_of(cluster))
    if not zones or (is_zone(location) and location not in zones):
        raise invalid(f"Location '{location}' does not exist.")
    cluster.setdefault("locations", [location] if is_zone(location) else zones[:3])
    addresses.assign(world, project, region_of(cluster), cluster)
    return cluster


def complete(project: str, given: Json) -> Json:
    """A new or changed cluster, with its defaults and those of its node pools."""
    cluster = copy.deepcopy(_CLUSTER) | _without_blanks(given, "Cluster")
    for field, defaults in copy.deepcopy(_CLUSTER_PARTS).items():
        cluster[field] = defaults | cluster.get(field, {})
    _check_zones(cluster, cluster["locations"])
    if is_zone(cluster["location"]) and cluster["location"] not in cluster["locations"]:
        raise invalid(f"The locations of a zonal cluster must include its own zone, {cluster['location']}.")
    cluster["labelFingerprint"] = fingerprint(cluster.get("resourceLabels", {}))
    maintenance = cluster["maintenancePolicy"]
    maintenance["resourceVersion"] = fingerprint(maintenance.get("window", {}))
    if daily := at(maintenance, "window.dailyMaintenanceWindow"):
        daily["duration"] = "PT4H0M0S"
    addresses.describe_access(cluster)
    for pool in cluster.get("nodePools", []):
        _complete_pool(project, cluster, pool)
    return cluster


def _check_zones(cluster: Json, zones: list[str]) -> None:
    for zone in zones:
        if zone not in compute.zones_of(region_of(cluster)):
            raise invalid(f"Location '{zone}' is not a zone of the cluster's region, {region_of(cluster)}.")


def _complete_pool(project: str, cluster: Json, pool: Json) -> None:
    _check_name("node pool", pool)
    if at(cluster, "autopilot.enabled"):
        raise invalid("The node pools of an Autopilot cluster cannot be accessed or modified.")
    inherited = {"locations": cluster["locations"], "maxPodsConstraint": cluster["defaultMaxPodsConstraint"]}
    pool |= copy.deepcopy(_POOL | inherited) | pool
    pool["version"] = resolve_version(pool.get("version", ""), cluster["currentMasterVersion"])
    pool["upgradeSettings"].setdefault("strategy", "SURGE")
    pool |= {"status": "RUNNING", "selfLink": f"{cluster['selfLink']}/nodePools/{pool['name']}"}
    pool["networkConfig"] = {
        "podIpv4CidrBlock": cluster["clusterIpv4Cidr"],
        "subnetwork": cluster["networkConfig"]["subnetwork"],
        "enablePrivateNodes": at(cluster, "networkConfig.defaultEnablePrivateNodes", False),
        **pool.get("networkConfig", {}),
    }
    config = pool["config"] = copy.deepcopy(_NODE) | pool.get("config", {})
    config["imageType"] = config["imageType"].upper()
    config["metadata"] = {"disable-legacy-endpoints": "true"} | config.get("metadata", {})
    _check_zones(cluster, pool["locations"])
    for zone in pool["locations"]:
        if not compute.machine_type(project, zone, config["machineType"]):
            raise invalid(f"The machine type '{config['machineType']}' does not exist in the zone {zone}.")
    limits = pool.get("autoscaling", {})
    for least, most in (("minNodeCount", "maxNodeCount"), ("totalMinNodeCount", "totalMaxNodeCount")):
        if limits.get(least, 0) > limits.get(most, 0):
            raise invalid(f"The autoscaling of the node pool '{pool['name']}' has a {least} above its {most}.")
