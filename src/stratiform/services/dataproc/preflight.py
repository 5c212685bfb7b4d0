"""Lookups for a cluster that is about to be created."""

from collections.abc import Iterator

from stratiform.engine import Call, Plan
from stratiform.engine.diff import places
from stratiform.services.compute.preflight import Cards, check_external_address, check_machine, check_subnet
from stratiform.values import UNKNOWN, Path, State, Value, dig, first

_SHARED: Path = ("cluster_config", 0, "gce_cluster_config", 0)
_GROUPS = (
    "master_config",
    "worker_config",
    "preemptible_worker_config",
    "auxiliary_node_groups.node_group.node_group_config",
)


def check(call: Call, plan: Plan) -> None:
    config = plan.config
    if not first(config["cluster_config"]):
        return
    # The configuration, not the plan: there an omitted zone is unknown, and here it means that Dataproc picks one.
    zone, region = dig(config, "cluster_config.gce_cluster_config.zone"), plan.planned["region"]
    for group, path in _groups(config):
        accelerators = group["accelerators"] if isinstance(group["accelerators"], list) else []
        cards = [
            Cards(each["accelerator_type"], each["accelerator_count"], (*path, "accelerators"))
            for each in accelerators
            if each is not UNKNOWN
        ]
        check_machine(
            call, _machine_type(config, group), (*path, "machine_type"), zone=zone, region=region, cards=cards
        )
    if shared := first(dig(config, "cluster_config.gce_cluster_config")):
        internal_only = shared["internal_ip_only"]
        path = (*_SHARED, "subnetwork" if shared["subnetwork"] else "internal_ip_only")
        network = shared["network"] or "default"
        check_subnet(call, shared["subnetwork"], path, region=region, network=network, internal_only=internal_only)
        if not internal_only:
            check_external_address(call, (*_SHARED, "internal_ip_only"), "Set `internal_ip_only = true`.", zone=zone)


def _groups(config: State) -> Iterator[tuple[State, Path]]:
    for name in _GROUPS:
        for group, path in places(config, f"cluster_config.{name}.machine_type"):
            if group is not UNKNOWN:
                yield group, path[:-1]


def _machine_type(config: State, group: State) -> Value:
    """Secondary workers that name no shape take the primary workers'."""
    follows = "preemptibility" in group and not dig(group, "instance_flexibility_policy.instance_selection_list")
    return group["machine_type"] or (dig(config, "cluster_config.worker_config.machine_type") if follows else None)
