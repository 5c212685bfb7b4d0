"""Which parts of an update's plan cannot be known until it is applied."""

from __future__ import annotations

from typing import TYPE_CHECKING

from stratiform.engine.diff import places
from stratiform.engine.merge import omitted
from stratiform.schema import LOCAL, Change, Field, Kind, Patch, Resource
from stratiform.values import UNKNOWN, Path, State, lookup

if TYPE_CHECKING:
    from stratiform.engine.plan import Plan


def leave_open(fields: tuple[Field, ...], prior: State, planned: State, changed: list[Path], path: Path = ()) -> None:
    """For a plan whose changes are all unknown, and which may so turn out to be the prior state itself.

    Whatever else differs without being a change would then differ no longer, and Terraform would refuse the final plan.
    """
    for field in fields:
        before, after, here = prior[field.name], planned[field.name], (*path, field.name)
        if before == after or not field.compared or here in changed:
            continue
        if field.kind in (Kind.BLOCK, Kind.BLOCKS) and isinstance(after, list) and len(after) == len(before or ()):
            for index, item in enumerate(after):
                leave_open(field.fields, before[index], item, changed, (*here, index))
        else:
            planned[field.name] = UNKNOWN


def forget_outputs(resource: Resource, plan: Plan) -> None:
    """Make unknown only what these changes can alter, so that dependents of the rest do not churn."""
    sent = [change for change in plan.changes if change.field.update is not LOCAL]
    for field in resource.volatile:
        for parent, path in places(plan.planned, field.path):
            chosen = not field.output and not omitted(field, lookup(plan.config, path))
            if not chosen and any(_alters(change, field, path) for change in sent):
                parent[field.name] = UNKNOWN
    if any(f"{{{change.field.path}}}" in resource.path for change in sent):
        plan.planned["id"] = UNKNOWN


def _alters(change: Change, field: Field, path: Path) -> bool:
    for trigger in field.unknown_when:
        if trigger == "*":
            hit = isinstance(change.field.update, Patch)
        elif trigger.startswith("."):
            hit = change.path[: len(path)] == (*path[:-1], trigger[1:])
        else:
            hit = overlap(change.field.path, trigger)
        if hit:
            return True
    return False


def overlap(one: str, other: str) -> bool:
    return f"{one}.".startswith(f"{other}.") or f"{other}.".startswith(f"{one}.")
