"""Changing a cluster: `update`, whose fields are named `desired...`, and the methods named `set...`."""

from stratiform.sandbox.container import clusters, node_pools
from stratiform.sandbox.container.service import CLUSTER, SERVICE, resolve_version
from stratiform.sandbox.core import Json, Request, failed_precondition, invalid, unimplemented
from stratiform.sandbox.core.definitions import definition
from stratiform.sandbox.protojson import assign, check_labels
from stratiform.sandbox.standard import MOST_LABELS

_IP_ENDPOINTS = "controlPlaneEndpointsConfig.ipEndpointsConfig"
# A field sets the one of the same name, on the cluster or in its `networkConfig`, unless it is listed here.
_PATHS = {
    "clusterAutoscaling": "autoscaling",
    "k8sBetaApis": "enableK8sBetaApis",
    "masterAuthorizedNetworksConfig": f"{_IP_ENDPOINTS}.authorizedNetworksConfig",
    "nodePoolAutoConfigKubeletConfig": "nodePoolAutoConfig.nodeKubeletConfig",
    "nodePoolAutoConfigNetworkTags": "nodePoolAutoConfig.networkTags",
    "nodePoolLoggingConfig": "nodePoolDefaults.nodeConfigDefaults.loggingConfig",
    "stackType": "ipAllocationPolicy.stackType",
}
# These are messages in an update, and flags in a cluster's `networkConfig`.
_FLAGS = {"intraNodeVisibilityConfig": "enableIntraNodeVisibility", "l4ilbSubsettingConfig": "enableL4ilbSubsetting"}
_OF_POOL = {"nodePoolAutoscaling": "autoscaling", "nodeVersion": "nodeVersion", "imageType": "imageType"}
_SETTERS = {
    "setAddons": "UPDATE_CLUSTER",
    "setLocations": "UPDATE_CLUSTER",
    "setLogging": "UPDATE_CLUSTER",
    "setMonitoring": "UPDATE_CLUSTER",
    "setMaintenancePolicy": "SET_MAINTENANCE_POLICY",
    "setNetworkPolicy": "SET_NETWORK_POLICY",
    "updateMaster": "UPGRADE_MASTER",
}


def _change(request: Request, verb: str, fields: Json) -> Json:
    cluster = clusters.require(request.world, clusters.addressed(request))
    for field, value in fields.items():
        if field in node_pools.ADDRESS_FIELDS or value in ("", []):
            continue
        if field in _OF_POOL:
            node_pools.edit(_pool(cluster, fields.get("nodePoolId")), {_OF_POOL[field]: value})
        else:
            _set(cluster, field, value)
    return clusters.change(request, verb, cluster)


def _pool(cluster: Json, name: str | None) -> Json:
    pools = cluster.get("nodePools", [])
    if not name and len(pools) != 1:
        raise invalid("desiredNodePoolId is required, unless the cluster has exactly one node pool.")
    return node_pools.find(cluster, name or pools[0]["name"])


def _set(cluster: Json, field: str, value: Json) -> None:
    google = definition(SERVICE.discovery)
    if field in _PATHS:
        assign(cluster, _PATHS[field], value)
    elif field in _FLAGS:
        cluster["networkConfig"][_FLAGS[field]] = value.get("enabled", False)
    elif field == "masterVersion":
        cluster["currentMasterVersion"] = resolve_version(str(value))
    elif field == "addonsConfig":
        cluster[field] |= value
    elif field == "controlPlaneEndpointsConfig":
        for part, settings in value.items():
            cluster[field][part] |= settings
    elif field == "locations":
        for holder in (cluster, *cluster.get("nodePools", [])):
            holder[field] = value
    elif field in google.fields("NetworkConfig"):
        cluster["networkConfig"][field] = value
    # An update's privateClusterConfig holds one setting, and the cluster's holds its addresses too.
    elif field in google.fields("Cluster") and field not in ("privateClusterConfig", "enterpriseConfig"):
        cluster[field] = value
    else:
        raise unimplemented(f"changing a cluster's {field}")


@SERVICE.put(CLUSTER)
def update(request: Request) -> Json:
    named = ((field.removeprefix("desired"), value) for field, value in request.body.get("update", {}).items())
    return _change(request, "UPDATE_CLUSTER", {field[0].lower() + field[1:]: value for field, value in named})


@SERVICE.post(f"{CLUSTER}:setLegacyAbac")
def set_legacy_abac(request: Request) -> Json:
    return _change(request, "UPDATE_CLUSTER", {"legacyAbac": {"enabled": request.body.get("enabled", False)}})


@SERVICE.post(f"{CLUSTER}:setResourceLabels")
def set_labels(request: Request) -> Json:
    current = clusters.get(request)["labelFingerprint"]
    if (request.body.get("labelFingerprint") or current) != current:
        raise failed_precondition("Labels could not be set due to fingerprint mismatch.")
    labels = request.body.get("resourceLabels", {})
    check_labels(labels, MOST_LABELS)
    return _change(request, "SET_LABELS", {"resourceLabels": labels})


def _serve_setter(method: str, verb: str) -> None:
    SERVICE.post(f"{CLUSTER}:{method}")(lambda request: _change(request, verb, request.body))


for _method, _verb in _SETTERS.items():
    _serve_setter(_method, _verb)
