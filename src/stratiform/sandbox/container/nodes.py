"""A node pool's nodes: a managed instance group in each of its zones. Clients read a pool's size from those."""

from collections.abc import Mapping

from stratiform.sandbox.compute import api as compute
from stratiform.sandbox.core import Json, World
from stratiform.sandbox.core.stamps import number_from

_IMAGE = "projects/cos-cloud/global/images/family/cos-stable"


def groups_of(project: str, cluster: Json, pool: Json) -> list[str]:
    def name(zone: str) -> str:
        suffix = number_from([cluster["id"], pool["name"], zone], digits=8)
        return f"gke-{cluster['name'][:16]}-{pool['name'][:16]}-{suffix}-grp"

    return [f"projects/{project}/zones/{zone}/instanceGroupManagers/{name(zone)}" for zone in pool["locations"]]


def count(world: World, project: str, cluster: Json, pool: Json) -> int:
    return sum(compute.group_size(world, group) or 0 for group in groups_of(project, cluster, pool))


def reconcile(world: World, project: str, old: Json, new: Json, sizes: Mapping[str, int]) -> None:
    """Make the groups of the cluster `old` into those of `new`. `sizes` holds nodes per zone, by the pool's name."""
    before, after = _templates(project, old), _templates(project, new)
    wanted: dict[str, int] = {}
    for pool in new.get("nodePools", []):
        groups = groups_of(project, new, pool)
        present = [size for group in groups if (size := compute.group_size(world, group)) is not None]
        size = sizes.get(pool["name"], max(present, default=pool.get("initialNodeCount", 0)))
        wanted |= dict.fromkeys(groups, size)
    for group, template in before.items():
        if after.get(group) != template:
            compute.delete_group(world, group)
    for group, template in after.items():
        compute.keep_group(world, group, template, wanted[group])


def _templates(project: str, cluster: Json) -> dict[str, Json]:
    pools = cluster.get("nodePools", [])
    return {group: _template(cluster, pool) for pool in pools for group in groups_of(project, cluster, pool)}


def _template(cluster: Json, pool: Json) -> Json:
    config = pool["config"]
    disk = {"sourceImage": _IMAGE, "diskSizeGb": str(config["diskSizeGb"]), "diskType": config["diskType"]}
    access = {} if pool["networkConfig"]["enablePrivateNodes"] else {"accessConfigs": [{"name": "external-nat"}]}
    return {
        "machineType": config["machineType"],
        "disks": [{"boot": True, "autoDelete": True, "initializeParams": disk}],
        "networkInterfaces": [{"subnetwork": compute.url(cluster["networkConfig"]["subnetwork"]), **access}],
        "labels": {"goog-k8s-cluster-name": cluster["name"], "goog-k8s-node-pool-name": pool["name"]},
    }
