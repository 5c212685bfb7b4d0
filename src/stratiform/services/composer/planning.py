"""What an environment's plan needs beyond its declaration. No I/O."""

from collections.abc import Iterator
from functools import partial

from stratiform.engine import Plan
from stratiform.engine.diff import carry
from stratiform.services.composer import generations
from stratiform.services.composer.generations import in_config
from stratiform.services.composer.image import generation, impossible_move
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
    # A replacement is planned again as a create, and judged then.
    if plan.prior is not None and not plan.replace:
        _judge_upgrade(plan)
        _still_public(plan)
    if plan.empty:
        return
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
    if reason := impossible_move(old, new):
        detail = (
            f"Going from {old} to {new} {reason}, which Google cannot do in place. To keep the DAGs and their "
            "history, add a second environment with the new image, save a snapshot of this one and load it there "
            "(`gcloud composer environments snapshots save`, then `load`). To start afresh instead, change `name` too. "
            f'To keep the environment as it is, or to destroy it, first set `image_version = "{old}"`.'
        )
        plan.diagnostics.error("The image cannot be changed in place", detail, _IMAGE)


def _still_public(plan: Plan) -> None:
    given = first(lookup(plan.config, _PRIVATE))
    # With `ignore_changes`, Terraform passes the stored block as if it were configured.
    if plan.private.get(PUBLIC) and given and given != first(lookup(plan.prior, _PRIVATE)):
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
