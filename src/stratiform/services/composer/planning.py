"""What an environment's plan needs beyond its declaration. No I/O."""

from stratiform.engine import Plan
from stratiform.engine.diff import carry
from stratiform.services.composer import generations
from stratiform.services.composer.generations import in_config
from stratiform.services.composer.image import generation, impossible_move
from stratiform.services.composer.packages import PENDING
from stratiform.values import describe, dig, first, known, lookup

PUBLIC = "public"
"""In private state: a Composer 1 or 2 environment has public addresses, which no attribute shows."""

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


def review(plan: Plan) -> None:
    # A replacement is planned again as a create, and judged then.
    if plan.prior is not None and not plan.replace:
        _judge_upgrade(plan)
        _still_public(plan)
    if plan.empty:
        return
    major = generation(plan.planned)
    if generation(plan.config) is None and not plan.replace:
        for problem in generations.refused(plan.config, major):
            plan.diagnostics.report(problem)
    for problem in generations.unsupported(plan.config, major):
        plan.diagnostics.warn(problem.summary, problem.detail, problem.path)
    if not plan.replace:
        _judge_connection(plan)


def _judge_upgrade(plan: Plan) -> None:
    path = in_config("software_config.image_version")
    old, new = lookup(plan.prior, path), lookup(plan.planned, path)
    if reason := impossible_move(old, new):
        detail = (
            f"Going from {old} to {new} {reason}, which Google cannot do in place. To keep the DAGs and their "
            "history, add a second environment with the new image, save a snapshot of this one and load it there "
            "(`gcloud composer environments snapshots save`, then `load`). To start afresh instead, change `name` too."
        )
        plan.diagnostics.error("The image cannot be changed in place", detail, path)


def _still_public(plan: Plan) -> None:
    path = in_config("private_environment_config")
    if plan.private.get(PUBLIC) and first(lookup(plan.config, path)):
        detail = (
            "It was created without `private_environment_config`, and Google cannot make it private in place. "
            "Remove the block to keep it as it is, or replace the environment with `-replace`."
        )
        plan.diagnostics.warn("The environment is not private", detail, path)


def _judge_connection(plan: Plan) -> None:
    """Google reports both ways of connecting, so configuration that spells out both is fine while neither changes."""
    nodes = first(dig(plan.config, "config.node_config"))
    names = ("network", "subnetwork", "composer_network_attachment")
    changed = [name for name in names if nodes.get(name) and _is_new(plan, name)]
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


def _is_new(plan: Plan, name: str) -> bool:
    return plan.prior is None or plan.touches(f"config.node_config.{name}")
