"""Clusters that run on GKE. They have no VMs, and the GKE cluster that they name need not exist in the sandbox."""

import re

from stratiform.sandbox.core import Json, invalid
from stratiform.sandbox.dataproc.defaults import default_bucket
from stratiform.sandbox.protojson import at

GKE_CLUSTER = re.compile(r"projects/[^/]+/(locations|zones)/[^/]+/clusters/[^/]+")


def complete(cluster: Json, region: str) -> None:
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
    for pool in pools:
        pool.pop("nodePoolConfig", None)  # Input only.

    namespace = kubernetes.setdefault("kubernetesNamespace", cluster["clusterName"])
    software = kubernetes["kubernetesSoftwareConfig"]
    added = {
        "dpgke:dpgke.unstable.outputOnly.endpoints.sparkHistoryServer": "",
        "spark:spark.kubernetes.namespace": namespace,
    }
    software["properties"] = added | software.get("properties", {})
    virtual.setdefault("stagingBucket", default_bucket("staging", cluster["projectId"], region))
