"""The cluster that a Composer environment owns. It has no node pools, unless someone adds one."""

from stratiform.sandbox.container import clusters, defaults
from stratiform.sandbox.container.service import stored_name
from stratiform.sandbox.core import Json, World
from stratiform.sandbox.protojson import at


def build(world: World, environment: Json) -> None:
    """Composer 1 gets a standard cluster in one zone, and Composer 2 an Autopilot cluster in the region."""
    config = environment["config"]
    _, project, scope, location, _, name = config["gkeCluster"].split("/")
    given = {
        "name": name,
        "maintenancePolicy": {"window": {"dailyMaintenanceWindow": {"startTime": "03:00"}}},
        **{field: config["nodeConfig"].get(field) for field in ("network", "subnetwork", "ipAllocationPolicy")},
    }
    if scope == "locations":
        given |= {"autopilot": {"enabled": True}, "autoscaling": {"autoscalingProfile": "OPTIMIZE_UTILIZATION"}}
    if pods := config["nodeConfig"].get("maxPodsPerNode"):
        given["defaultMaxPodsConstraint"] = {"maxPodsPerNode": str(pods)}
    private = config["privateEnvironmentConfig"]["privateClusterConfig"]
    if "masterIpv4ReservedRange" in private:
        given["privateClusterConfig"] = {
            "enablePrivateNodes": True,
            "enablePrivateEndpoint": private.get("enablePrivateEndpoint"),
            "masterIpv4CidrBlock": private["masterIpv4ReservedRange"],
        }
    cluster = defaults.new_cluster(world, project, location, given) | {"status": "RUNNING"}
    world.store.put(clusters.KIND, stored_name(world, config["gkeCluster"]), cluster)
    follow(world, environment)


def follow(world: World, environment: Json) -> None:
    """Gives the cluster the environment's labels, node count and authorised networks."""
    name = stored_name(world, environment["config"]["gkeCluster"])
    _, project, _, region, _, short_name = environment["name"].split("/")
    cluster = clusters.require(world, name)
    cluster["resourceLabels"] = environment.get("labels", {}) | {
        clusters.COMPOSER_LABEL: short_name,
        "goog-composer-location": region,
        "goog-composer-version": at(environment, "config.softwareConfig.imageVersion").replace(".", "-"),
    }
    cluster["currentNodeCount"] = at(environment, "config.nodeCount", 3)
    authorised = at(environment, "config.masterAuthorizedNetworksConfig", {})
    cluster["controlPlaneEndpointsConfig"]["ipEndpointsConfig"]["authorizedNetworksConfig"] = authorised
    world.store.put(clusters.KIND, name, defaults.complete(project, cluster))


def remove(world: World, path: str) -> None:
    world.run(clusters.remove(stored_name(world, path)))
