"""The warnings and errors of a cluster's plan."""

from collections.abc import Iterator
from functools import partial

from stratiform.engine import Lookup, Plan
from stratiform.schema import STATUS, Patch
from stratiform.services.common.machines import Gpus, check_machine
from stratiform.services.common.networks import check_external_address, check_subnet
from stratiform.services.dataproc.cluster import paths, planning
from stratiform.services.dataproc.cluster.codecs import LEGACY_PROPERTY
from stratiform.services.dataproc.cluster.steps import START_IT
from stratiform.values import Diagnostic, Path, State, Value, dig, error, find_all, first, known, known_blocks, warning

_GROUPS = (
    "master_config",
    "worker_config",
    "preemptible_worker_config",
    "auxiliary_node_groups.node_group.node_group_config",
)
_FLEXIBLE = (paths.FLEXIBLE_MASTER, paths.FLEXIBLE_WORKERS, paths.FLEXIBLE_SECONDARY)
_CHOICES = "instance_flexibility_policy.instance_selection_list"


def check_plan(plan: Plan) -> Iterator[Diagnostic]:
    if plan.prior is None:
        yield from _conflicts_at_create(plan.config)
        yield from _zones_at_create(plan.config)
        yield from _groups_at_create(plan.config)
    elif not plan.replace:
        yield from _preemptible_after_all(plan, plan.prior)
        yield from _resizes_by_detaching(plan, plan.prior)
        yield from _status(plan, plan.prior)


def _conflicts_at_create(config: State) -> Iterator[Diagnostic]:
    """These are fine on a cluster that exists: it may have been resized since, or imported."""
    if first(config["cluster_config"]) and first(config["virtual_cluster_config"]):
        detail = "A cluster runs on GKE or on VMs. Remove `cluster_config` or `virtual_cluster_config`."
        yield error("Conflicting blocks", detail, ("cluster_config",))
    fewest, count = paths.MIN_WORKERS.of(config), paths.WORKER_COUNT.of(config)
    if isinstance(fewest, int) and isinstance(count, int) and fewest > count:
        detail = f"It must not be above `num_instances`, which is {count}."
        yield error("Conflicting arguments", detail, paths.MIN_WORKERS.path)


def _zones_at_create(config: State) -> Iterator[Diagnostic]:
    """Google reports the zone that it picked, so the configuration of a cluster that exists may have both."""
    shared = paths.GCE.block(config)
    for other in ("auto_zone_exclude_zone_uris", "multi_zone_config"):
        if all(shared.get(name) and known(shared[name]) for name in ("zone", other)):
            yield error("Conflicting arguments", f"Set `zone` or `{other}`, not both.", paths.ZONE.path)


def _groups_at_create(config: State) -> Iterator[Diagnostic]:
    """Generated configuration spells out every block that state has, which is fine on a cluster that exists."""
    for group, path in _groups(config):
        if first(group["disk_config"]) and first(dig(group, f"{_CHOICES}.disk_config")):
            detail = "A group has one `disk_config` of its own, or one in each `instance_selection_list` block."
            yield error("Conflicting blocks", detail, (*path, "disk_config"))
    flexible = [group for group in _FLEXIBLE if group.block(config)]
    ordinary = [name for name in _GROUPS[:3] if first(dig(config, f"cluster_config.{name}"))]
    if flexible and ordinary:
        detail = f"With `{flexible[0].path[-1]}`, every group needs its flexible block. Remove `{ordinary[0]}`."
        yield error("Conflicting blocks", detail, flexible[0].path)
    elif flexible and not paths.FLEXIBLE_MASTER.of(config):
        yield error("Missing block", f"`{flexible[0].path[-1]}` needs `master_flexible_config`.", flexible[0].path)


def _preemptible_after_all(plan: Plan, prior: State) -> Iterator[Diagnostic]:
    live = paths.PREEMPTIBILITY.of(prior)
    if live and live != "NON_PREEMPTIBLE" and planning.legacy_property(plan.config, prior) == "false":
        detail = (
            f'The property `{LEGACY_PROPERTY}` is "false", but this cluster\'s are {live}. Nothing is replaced. '
            'To rebuild the cluster with workers that stay, set `preemptibility = "NON_PREEMPTIBLE"`.'
        )
        yield warning("The secondary workers are preemptible", detail)


def _resizes_by_detaching(plan: Plan, prior: State) -> Iterator[Diagnostic]:
    if paths.POLICY_URI.of(plan.planned):
        return
    for group, size in planning.groups_to_restore(plan.config, prior, plan.planned).items():
        live = planning.live_size(group, prior)
        detail = (
            f"`{group.path[-1]}` goes from the autoscaler's {live} VMs to the configured {size}. "
            f"To keep them, set its `num_instances` to {live}."
        )
        yield warning("Detaching the policy resizes the cluster", detail)


def _status(plan: Plan, prior: State) -> Iterator[Diagnostic]:
    name, status, desired = prior["name"], prior["status"], plan.planned["desired_state"]
    if status in ("ERROR", "ERROR_DUE_TO_UPDATE"):
        detail = f"{prior['status_detail'] or 'Google gives no reason.'}\n\nTo rebuild it, {plan.remedies.replace}."
        yield warning(f"Cluster {name} is in state {status}", detail)
    if status != "STOPPED":
        return
    patched = any(isinstance(each.field.update, Patch) and each.field.update is not STATUS for each in plan.changes)
    if not desired:
        # Not an error, which would also block a destroy or a replacement.
        yield warning("A stopped cluster cannot be updated" if patched else f"Cluster {name} is stopped", START_IT)
    elif patched and desired == "STOPPED":
        detail = "Google updates only a running cluster, so it is started for this update and then stopped again."
        yield warning(f"Cluster {name} will run for a while", detail)


def check_create(lookup: Lookup, plan: Plan) -> None:
    if first(plan.config["cluster_config"]):
        checks = (_check_machines, _check_subnet, _check_external_address)
        # The configuration, not the plan: there an omitted zone is unknown, and here it means that Dataproc picks one.
        lookup.check_together(*(partial(check, config=plan.config) for check in checks))


def _check_machines(lookup: Lookup, config: State) -> None:
    zone, region = paths.ZONE.of(config), lookup.state["region"]
    for group, path in _groups(config):
        gpus = [
            Gpus(each["accelerator_type"], each["accelerator_count"], (*path, "accelerators"))
            for _, each in known_blocks(group["accelerators"])
        ]
        check_machine(
            lookup, _machine_type(config, group), (*path, "machine_type"), zone=zone, region=region, gpus=gpus
        )


def _check_subnet(lookup: Lookup, config: State) -> None:
    if shared := paths.GCE.block(config):
        path = (paths.SUBNETWORK if shared["subnetwork"] else paths.INTERNAL_IP_ONLY).path
        region, network, internal = lookup.state["region"], shared["network"] or "default", shared["internal_ip_only"]
        check_subnet(lookup, shared["subnetwork"], path, region=region, network=network, internal_only=internal)


def _check_external_address(lookup: Lookup, config: State) -> None:
    if paths.GCE.block(config) and not paths.INTERNAL_IP_ONLY.of(config):
        fix = "Set `internal_ip_only = true`."
        check_external_address(lookup, paths.INTERNAL_IP_ONLY.path, fix, zone=paths.ZONE.of(config))


def _groups(config: State) -> Iterator[tuple[State, Path]]:
    for name in _GROUPS:
        for group, path in find_all(config, f"cluster_config.{name}.machine_type"):
            yield group, path[:-1]


def _machine_type(config: State, group: State) -> Value:
    """Secondary workers that name no machine type take the primary workers'."""
    follows = "startup_config" in group and not dig(group, _CHOICES)
    return group["machine_type"] or (paths.WORKER_MACHINE_TYPE.of(config) if follows else None)
