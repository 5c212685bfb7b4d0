"""Clusters that run on GKE. The GKE cluster that they name need not exist. One that does gets their node pools."""

import re

from stratiform.sandbox.container import clusters as gke
from stratiform.sandbox.container import node_pools
from stratiform.sandbox.container.service import stored_name
from stratiform.sandbox.core import Json, World, invalid
from stratiform.sandbox.dataproc.defaults import default_bucket
from stratiform.sandbox.protojson import at
from stratiform.sandbox.storage.api import ensure_bucket

GKE_CLUSTER = re.compile(r"projects/[\w.:-]+/(locations|zones)/[^/]+/clusters/[^/]+")


def complete(world: World, cluster: Json, region: str) -> None:
    virtual = cluster["virtualClusterConfig"]
    kubernetes = virtual.get("kubernetesClusterConfig", {})
    target = at(kubernetes, "gkeClusterConfig.gkeClusterTarget", "")
    if not GKE_CLUSTER.fullmatch(target):
        raise invalid(f"gke_cluster_target '{target}' must look like projects/P/locations/L/clusters/C.")
    if not at(kubernetes, "kubernetesSoftwareConfig.componentVersion"):
        raise invalid("kubernetes_software_config.component_version needs at least one entry.")

    default_pool = {"nodePool": f"{target}/nodePools/dataproc-default", "roles": ["DEFAULT"]}
    pools = kubernetes["gkeClusterConfig"].setdefault("nodePoolTarget", [default_pool])
    roles = [role for pool in pools for role in pool.get("roles", [])]
    if "DEFAULT" not in roles or len(set(roles)) < len(roles):
        raise invalid("One node pool must have the role DEFAULT, and no role can be given to two pools.")
    # A pool's settings are input only.
    wanted = [_node_pool(pool.get("nodePool", ""), pool.pop("nodePoolConfig", {})) for pool in pools]
    if world.store.get(gke.KIND, stored_name(world, target)):
        node_pools.add_missing(world, stored_name(world, target), wanted)

    namespace = kubernetes.setdefault("kubernetesNamespace", cluster["clusterName"])
    software = kubernetes["kubernetesSoftwareConfig"]
    added = {
        "dpgke:dpgke.unstable.outputOnly.endpoints.sparkHistoryServer": "",
        "spark:spark.kubernetes.namespace": namespace,
    }
    software["properties"] = added | software.get("properties", {})
    if "stagingBucket" not in virtual:
        virtual["stagingBucket"] = default_bucket("staging", cluster["projectId"], region)
        ensure_bucket(world.store, cluster["projectId"], virtual["stagingBucket"], region)


def gke_cluster_of(world: World, cluster: Json) -> str | None:
    target = at(cluster, "virtualClusterConfig.kubernetesClusterConfig.gkeClusterConfig.gkeClusterTarget")
    return stored_name(world, target) if target else None


def _node_pool(path: str, settings: Json) -> Json:
    """The pool as GKE takes it. Dataproc's settings have the names of GKE's."""
    limits = {"enabled": True, "maxNodeCount": 10, **settings.get("autoscaling", {})}
    size = limits.get("minNodeCount", 0)
    return settings | {"name": path.rpartition("/")[2], "autoscaling": limits, "initialNodeCount": size}
