"""What a cluster's plan needs beyond its declaration."""

from stratiform.engine import Plan
from stratiform.schema import Patch
from stratiform.services.dataproc.node_groups import SECONDARY_WORKERS
from stratiform.services.dataproc.patches import LIFETIMES, POLICY_URI, POWER
from stratiform.services.dataproc.rules import setting
from stratiform.services.dataproc.spellings import LEGACY_PROPERTY
from stratiform.values import UNKNOWN, State, dig, first

RESIZABLE = ("worker_config", "preemptible_worker_config")
START_IT = 'Set `desired_state = "RUNNING"` to start it, or "STOPPED" to have it started only for updates.'
_SOFTWARE = "cluster_config.software_config"
_PREEMPTIBILITY = "cluster_config.preemptible_worker_config.preemptibility"


def honour_legacy_property(plan: Plan) -> None:
    """It stands in for `preemptibility` at create, and never replaces a cluster that exists."""
    config = first(plan.config["cluster_config"])
    legacy = setting(config, LEGACY_PROPERTY)
    if legacy is None and not dig(plan.prior, f"{_SOFTWARE}.override_properties"):
        # An imported cluster has the property only among its live ones.
        legacy = (dig(plan.prior, f"{_SOFTWARE}.properties") or {}).get(LEGACY_PROPERTY)
    if legacy not in ("false", UNKNOWN) or dig(plan.config, _PREEMPTIBILITY):
        return
    if plan.prior is None:
        wanted = UNKNOWN if legacy is UNKNOWN else "NON_PREEMPTIBLE"
    else:
        wanted = dig(plan.prior, _PREEMPTIBILITY)
        if wanted not in (None, "", "NON_PREEMPTIBLE") and legacy == "false":
            detail = (
                f'The property `{LEGACY_PROPERTY}` is "false", but this cluster\'s are {wanted}. Nothing is replaced. '
                'To rebuild the cluster with workers that stay, set `preemptibility = "NON_PREEMPTIBLE"`.'
            )
            plan.diagnostics.warn("The secondary workers are preemptible", detail)
    if not config.get("preemptible_worker_config"):
        if plan.prior is not None or legacy is UNKNOWN:
            return
        config["preemptible_worker_config"] = [{field.name: field.absent for field in SECONDARY_WORKERS.fields}]
    first(config["preemptible_worker_config"])["preemptibility"] = wanted


def keep_ends_of_lifetimes(plan: Plan, prior: State) -> None:
    """The time that Google made of an unchanged lifetime is no drift."""
    planned, stored = (first(dig(each, "cluster_config.lifecycle_config")) for each in (plan.planned, prior))
    for lifetime, end in LIFETIMES.items():
        if planned.get(lifetime) and planned[lifetime] == stored.get(lifetime) and not planned[end]:
            planned[end] = stored[end]
        elif planned.get(lifetime) is UNKNOWN and not planned[end]:
            planned[end] = UNKNOWN


def take_over_from_the_autoscaler(plan: Plan, prior: State) -> None:
    """Detaching a policy brings the groups back to their configured sizes in the same apply."""
    policy = dig(plan.planned, POLICY_URI)
    if not dig(prior, POLICY_URI) or (policy and policy is not UNKNOWN):
        return
    for name in RESIZABLE:
        group, wanted = (
            first(dig(plan.planned, f"cluster_config.{name}")),
            dig(plan.config, f"cluster_config.{name}.num_instances"),
        )
        live = len(group.get("instance_names") or ())
        if not isinstance(wanted, int) or not group or wanted == live:
            continue
        group |= dict.fromkeys(("instance_names", "internal_ips", "external_ips"), UNKNOWN)
        plan.planned["nodes"] = UNKNOWN
        if not policy:
            plan.private.setdefault("resize", []).append(name)
            detail = f"`{name}` goes from the autoscaler's {live} VMs to the configured {wanted}."
            keep = f"To keep them, set its `num_instances` to {live}."
            plan.diagnostics.warn("Detaching the policy resizes the cluster", f"{detail} {keep}")


def leave_gke(plan: Plan) -> None:
    """An omitted block keeps its live value, but not when the other kind of cluster is asked for in its place."""
    if first(plan.config["cluster_config"]) and not plan.config["virtual_cluster_config"]:
        plan.planned["virtual_cluster_config"] = []


def review_create(plan: Plan) -> None:
    """These are fine on a cluster that exists: it may have been resized since, or imported."""
    config = plan.config
    if first(config["cluster_config"]) and first(config["virtual_cluster_config"]):
        detail = "A cluster runs on GKE or on VMs. Remove `cluster_config` or `virtual_cluster_config`."
        plan.diagnostics.error("Conflicting blocks", detail, ("cluster_config",))
    fewest, count = (
        dig(config, f"cluster_config.worker_config.{name}") for name in ("min_num_instances", "num_instances")
    )
    if isinstance(fewest, int) and isinstance(count, int) and fewest > count:
        path = ("cluster_config", 0, "worker_config", 0, "min_num_instances")
        plan.diagnostics.error(
            "Conflicting arguments", f"It must not be above `num_instances`, which is {count}.", path
        )


def review_status(plan: Plan, prior: State) -> None:
    status, desired = prior["status"], plan.planned["desired_state"]
    if status in ("ERROR", "ERROR_DUE_TO_UPDATE"):
        detail = f"{prior['status_detail'] or 'Google gives no reason.'}\n\nTo rebuild it, apply with `-replace`."
        plan.diagnostics.warn(f"Cluster {prior['name']} is in state {status}", detail)
    if status != "STOPPED" or plan.replace:
        return
    patched = any(
        isinstance(change.field.update, Patch) and change.field.update is not POWER for change in plan.changes
    )
    if patched and not desired:
        # Not an error, which would also block a destroy or a replacement.
        plan.diagnostics.warn("A stopped cluster cannot be updated", START_IT)
    elif patched and desired == "STOPPED":
        detail = "Google updates only a running cluster, so it is started for this update and then stopped again."
        plan.diagnostics.warn(f"Cluster {prior['name']} will run for a while", detail)
    elif not desired:
        plan.diagnostics.warn(f"Cluster {prior['name']} is stopped", START_IT)
