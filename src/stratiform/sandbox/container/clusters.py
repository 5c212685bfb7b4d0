"""The cluster that a Composer environment owns, and the methods that read it."""

import hashlib
import ipaddress
import uuid

from stratiform.sandbox.compute import api as compute
from stratiform.sandbox.core import ErrorShape, Json, Request, Service, World, listing, not_found, timestamp
from stratiform.sandbox.protojson import at

KIND = "container.cluster"
VERSION = "1.33.5-gke.1080000"
# Reserved for documentation, so that a Kubernetes client that tries an endpoint reaches nobody.
PUBLIC_ENDPOINTS = ipaddress.IPv4Network("203.0.113.0/24")

SERVICE = Service(
    name="container",
    title="Kubernetes Engine",
    base="/container/v1/",
    discovery="container.v1",
    errors=ErrorShape.BOTH,
    endpoints={
        "GOOGLE_CONTAINER_CUSTOM_ENDPOINT": "/container/v1/",
        "CLOUDSDK_API_ENDPOINT_OVERRIDES_CONTAINER": "/container/",
    },
)
PARENTS = ("projects/{project}/locations/{location}", "projects/{project}/zones/{location}")


def _stored_name(path: str) -> str:
    _, project, _, location, _, name = path.split("/")
    return f"projects/{project}/locations/{location}/clusters/{name}"


@SERVICE.get(*(f"{parent}/clusters/{{cluster}}" for parent in PARENTS))
def get(request: Request) -> Json:
    name = "projects/{project}/locations/{location}/clusters/{cluster}".format_map(request.params)
    cluster = request.store.get(KIND, name)
    if cluster is None:
        raise not_found(f"Not found: {name}.")
    return cluster


@SERVICE.get(*(f"{parent}/clusters" for parent in PARENTS))
def list_clusters(request: Request) -> Json:
    location = "" if request["location"] == "-" else f"{request['location']}/"
    rows = request.store.rows(KIND, prefix=f"projects/{request.project}/locations/{location}")
    return listing("clusters", ([row.body for row in rows], None))


def build(world: World, environment: Json) -> None:
    """Composer 1 gets a standard cluster in one zone, and Composer 2 an Autopilot cluster in the region."""
    # Slow to import, and most runs make no cluster.
    from stratiform.sandbox.container.certificates import new_authority

    config = environment["config"]
    _, project, scope, location, _, name = config["gkeCluster"].split("/")
    region, identity = environment["name"].split("/")[3], uuid.uuid4()
    autopilot = scope == "locations"
    number = compute.project_number(project)
    cluster = {
        "name": name,
        "id": identity.hex,
        "selfLink": f"https://container.googleapis.com/v1/projects/{number}/{scope}/{location}/clusters/{name}",
        "location": location,
        "zone": location,
        "locations": compute.zones_of(region) if autopilot else [location],
        "status": "RUNNING",
        "createTime": timestamp(),
        **dict.fromkeys(("initialClusterVersion", "currentMasterVersion", "currentNodeVersion"), VERSION),
        "masterAuth": {"clientCertificateConfig": {}, "clusterCaCertificate": new_authority(str(identity))},
        "maintenancePolicy": {
            "window": {"dailyMaintenanceWindow": {"startTime": "03:00", "duration": "PT4H0M0S"}},
            "resourceVersion": identity.hex[:8],
        },
        "autopilot": {"enabled": True} if autopilot else {},
        "addonsConfig": {"kubernetesDashboard": {"disabled": True}, "networkPolicyConfig": {"disabled": True}},
        "autoscaling": {"autoscalingProfile": "OPTIMIZE_UTILIZATION" if autopilot else "BALANCED"},
        "binaryAuthorization": {},
        "databaseEncryption": {"state": "DECRYPTED"},
        "defaultMaxPodsConstraint": {"maxPodsPerNode": "110"},
        "legacyAbac": {},
        "loggingService": "logging.googleapis.com/kubernetes",
        "monitoringService": "monitoring.googleapis.com/kubernetes",
        "releaseChannel": {"channel": "REGULAR"},
        "shieldedNodes": {"enabled": True},
        **_addresses(world, project, region, config, f"gke-{identity.hex}-{number}.{location}.gke.goog"),
    }
    world.store.put(KIND, _stored_name(config["gkeCluster"]), cluster)
    follow(world, environment)


def _addresses(world: World, project: str, region: str, config: Json, host: str) -> Json:
    nodes = config["nodeConfig"]
    subnetwork = compute.find_subnetwork(
        world, project, region, network=nodes["network"], subnetwork=nodes.get("subnetwork", "")
    )
    named = {secondary["rangeName"]: secondary["ipCidrRange"] for secondary in subnetwork.get("secondaryIpRanges", [])}
    asked = nodes["ipAllocationPolicy"]
    policy: Json = {"useIpAliases": True, "stackType": "IPV4", **asked}
    for use, default in (("cluster", "10.92.0.0/14"), ("services", "34.118.224.0/20")):
        block = named.get(asked.get(f"{use}SecondaryRangeName")) or asked.get(f"{use}Ipv4CidrBlock", default)
        policy[f"{use}Ipv4Cidr"] = policy[f"{use}Ipv4CidrBlock"] = block

    private = config["privateEnvironmentConfig"]["privateClusterConfig"]
    control_range = private.get("masterIpv4ReservedRange", subnetwork["ipCidrRange"])
    endpoints = {
        "privateEndpoint": str(ipaddress.ip_network(control_range, strict=False).network_address + 2),
        "publicEndpoint": str(PUBLIC_ENDPOINTS[1 + world.store.next("container.endpoints") % 254]),
    }
    hidden = bool(private.get("enablePrivateEndpoint")) and "masterIpv4ReservedRange" in private
    private_nodes: Json = {"enablePrivateEndpoint": True} if hidden else {}
    if "masterIpv4ReservedRange" in private:
        private_nodes |= {"enablePrivateNodes": True, "masterIpv4CidrBlock": control_range}
    subnetwork_path = subnetwork["selfLink"].removeprefix(compute.url(""))
    return {
        "endpoint": endpoints["privateEndpoint" if hidden else "publicEndpoint"],
        "privateClusterConfig": endpoints | private_nodes,
        "controlPlaneEndpointsConfig": {
            "dnsEndpointConfig": {"allowExternalTraffic": False, "endpoint": host},
            "ipEndpointsConfig": {"enabled": True, "enablePublicEndpoint": not hidden, **endpoints},
        },
        "network": nodes["network"].rpartition("/")[2],
        "subnetwork": subnetwork["name"],
        "networkConfig": {"network": nodes["network"], "subnetwork": subnetwork_path, "defaultSnatStatus": {}},
        "ipAllocationPolicy": policy,
        "clusterIpv4Cidr": policy["clusterIpv4Cidr"],
        "servicesIpv4Cidr": policy["servicesIpv4Cidr"],
    }


def follow(world: World, environment: Json) -> None:
    """Gives the cluster the environment's labels, node count and authorised networks."""
    name = _stored_name(environment["config"]["gkeCluster"])
    _, _, _, region, _, short_name = environment["name"].split("/")
    labels = environment.get("labels", {}) | {
        "goog-composer-environment": short_name,
        "goog-composer-location": region,
        "goog-composer-version": at(environment, "config.softwareConfig.imageVersion").replace(".", "-"),
    }
    authorised = at(environment, "config.masterAuthorizedNetworksConfig", {})
    cluster = world.store.get(KIND, name) or {}
    cluster["controlPlaneEndpointsConfig"]["ipEndpointsConfig"]["authorizedNetworksConfig"] = authorised
    cluster |= {
        "resourceLabels": labels,
        "labelFingerprint": hashlib.sha256(str(sorted(labels.items())).encode()).hexdigest()[:8],
        "currentNodeCount": at(environment, "config.nodeCount", 3),
        "masterAuthorizedNetworksConfig": authorised,
    }
    world.store.put(KIND, name, cluster)


def remove(world: World, path: str) -> None:
    world.store.delete(KIND, _stored_name(path))
