"""What an environment's plan needs beyond its declaration. No I/O."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from stratiform.cloud import ApiError
from stratiform.engine import Call, Plan
from stratiform.engine.diff import carry
from stratiform.services.composer import account, generations, limits
from stratiform.services.composer.generations import in_config
from stratiform.services.composer.image import generation, impossible_move, is_downgrade, is_newer_airflow_major
from stratiform.services.composer.packages import PENDING
from stratiform.values import Problem, describe, dig, first, known, lookup

PUBLIC = "public"
"""In private state: a Composer 1 or 2 environment has public addresses, which no attribute shows."""

_IMAGE = in_config("software_config.image_version")
_PRIVATE = in_config("private_environment_config")
# Google fills these in, though upstream's schema does not mark them as computed.
_FILLED_AND_PATCHED = ("database_config.machine_type", "data_retention_config.task_logs_retention_config.storage_mode")
_FILLED_AND_FIXED = (
    "database_config.zone",
    "node_config.ip_allocation_policy.use_ip_aliases",
    "node_config.ip_allocation_policy.cluster_ipv4_cidr_block",
    "node_config.ip_allocation_policy.cluster_secondary_range_name",
    "node_config.ip_allocation_policy.services_ipv4_cidr_block",
    "node_config.ip_allocation_policy.services_secondary_range_name",
)


def adjust(plan: Plan) -> None:
    if plan.prior is None:
        return
    # Known to be empty, or a postcondition on it would fail the very plan that mends it.
    plan.planned[PENDING] = {}
    for path in map(in_config, _FILLED_AND_PATCHED):
        if lookup(plan.prior, path) and not lookup(plan.planned, path):
            carry(plan.prior, plan.planned, path)
    if not plan.private.get("applied"):
        # Someone else created it, so what the configuration omits may well have been Google's choice.
        paths = map(in_config, _FILLED_AND_FIXED)
        if filled := {describe(p) for p in paths if lookup(plan.prior, p) and lookup(plan.config, p) in (None, "")}:
            plan.private["filled"] = sorted(filled.union(plan.private.get("filled", ())))
    private = first(lookup(plan.config, _PRIVATE))
    if plan.private.get(PUBLIC) and private and private["enable_private_endpoint"] is None:
        # Adding the block asks for a private environment, so its default counts against what Google filled in.
        plan.private.pop("filled", None)


def review(plan: Plan) -> None:
    if plan.prior is not None:
        _judge_upgrade(plan)
        _still_public(plan)
    if plan.empty:
        return
    account.review(plan)
    limits.review(plan)
    for problem in _of_another_generation(plan):
        plan.diagnostics.report(problem)
    if plan.replace:
        _may_change_generation(plan)
    else:
        _judge_connection(plan)


def _of_another_generation(plan: Plan) -> Iterator[Problem]:
    sent = partial(_is_new, plan)
    if (plan.prior is None or plan.replace) and not lookup(plan.config, _IMAGE):
        yield from generations.unsupported_by_default(plan.config, sent)
        return
    major = generation(plan.planned)
    if generation(plan.config) is None and not plan.replace:
        yield from generations.refused(plan.config, major)
    yield from generations.unsupported(plan.config, major, sent)


def _may_change_generation(plan: Plan) -> None:
    if generation(plan.config) is None and generation(plan.planned) in (1, 2):
        detail = (
            f"It runs {lookup(plan.prior, _IMAGE)}. With `image_version` omitted or `latest`, Google chooses the "
            "replacement's major version, which may have no GKE cluster and may refuse these arguments after the "
            "environment is deleted. Set `image_version`."
        )
        plan.diagnostics.warn("The replacement may be a newer Composer", detail, _IMAGE)


def _judge_upgrade(plan: Plan) -> None:
    old, new = lookup(plan.prior, _IMAGE), lookup(plan.planned, _IMAGE)
    if plan.touches("name") or plan.touches("region") or plan.touches("project"):
        return
    if reason := impossible_move(old, new):
        detail = (
            f"Going from {old} to {new} {reason}, which Google cannot do in place. To keep the DAGs and their "
            "history, add a second environment with the new image, save a snapshot of this one and load it there "
            "(`gcloud composer environments snapshots save`, then `load`). To start afresh instead, change `name` too. "
            f'To keep the environment as it is, or to destroy it, first set `image_version = "{old}"`.'
        )
        plan.diagnostics.error("The image cannot be changed in place", detail, _IMAGE)
    elif is_newer_airflow_major(old, new) and not plan.replace:
        detail = (
            f"Going from {old} to {new} changes Airflow's major version. Google's guides move to it with a second "
            "environment and a snapshot. If Google refuses it in place, the environment keeps its image."
        )
        plan.diagnostics.warn("Google may refuse this upgrade", detail, _IMAGE)


def check_downgrade(call: Call, plan: Plan) -> None:
    """Warns of an older image, unless Google lists it as one that this environment can roll back to."""
    old, new = lookup(plan.prior, _IMAGE), lookup(plan.planned, _IMAGE)
    if not is_downgrade(old, new):
        return
    listed = None
    with suppress(ApiError):
        listed = dig(call.api.look_up(call.path), "config.softwareConfig.imageVersionRollbackTargets")
    targets = [target.get("imageVersion", "") for target in listed or ()]
    if new not in targets:
        detail = (
            f"{new} is older than {old}. Composer 3 can roll back to the images that Google lists for the environment, "
            f"and this one has {', '.join(targets) or 'none that we could find'}. If Google refuses the downgrade, "
            "the environment keeps its image."
        )
        call.diagnostics.warn("Google may refuse this downgrade", detail, _IMAGE)


def _still_public(plan: Plan) -> None:
    given, stored = (first(lookup(each, _PRIVATE)) for each in (plan.config, plan.prior))
    if not plan.private.get(PUBLIC) or not given:
        return
    # Generated configuration and `ignore_changes` both repeat the stored block, with null for some of its blanks.
    repeated = all((given[name] or None) == (stored.get(name) or None) for name in given)
    if repeated and plan.replace:
        detail = (
            "The environment is public, and `private_environment_config` only repeats what Google reports for it. "
            "In a create, that block asks for a private environment. Remove it to stay public."
        )
        plan.diagnostics.warn("The replacement will be private", detail, _PRIVATE)
    elif not repeated and not plan.replace:
        detail = (
            "It was created without `private_environment_config`, and Google cannot make it private in place. "
            "Remove the block to keep it as it is, or replace the environment with `-replace`."
        )
        plan.diagnostics.warn("The environment is not private", detail, _PRIVATE)


def _judge_connection(plan: Plan) -> None:
    """Google reports both ways of connecting, so configuration that spells out both is fine while neither changes."""
    nodes = first(dig(plan.config, "config.node_config"))
    names = ("network", "subnetwork", "composer_network_attachment")
    changed = [name for name in names if nodes.get(name) and _is_new(plan, f"node_config.{name}")]
    if not changed or not known([nodes[name] for name in names]):
        return
    path = in_config(f"node_config.{changed[0]}")
    if nodes["composer_network_attachment"] and (nodes["network"] or nodes["subnetwork"]):
        detail = "Set `network` and `subnetwork`, or `composer_network_attachment`, not both."
        plan.diagnostics.error("Conflicting arguments", detail, path)
    elif nodes["subnetwork"] and not nodes["network"]:
        plan.diagnostics.error("Missing argument", "Set `network` too, to the network of `subnetwork`.", path)
    elif nodes["network"] and not nodes["subnetwork"] and plan.prior is not None:
        plan.diagnostics.error("Missing argument", "To move to another network, set `subnetwork` too.", path)


def _is_new(plan: Plan, dotted: str) -> bool:
    return plan.prior is None or plan.touches(f"config.{dotted}")
