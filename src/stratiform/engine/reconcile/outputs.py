"""Which attributes an update alters, and which therefore cannot be known until it is applied."""

from collections.abc import Iterable

from stratiform.engine.merge import omitted
from stratiform.engine.proposal import overlap
from stratiform.schema import LOCAL, STATUS, STATUS_CHANGE, Change, Field, Patch, Resource
from stratiform.schema.field import walk
from stratiform.values import UNKNOWN, Path, State, find_all, lookup


def forget_outputs(resource: Resource, config: State, planned: State, changes: Iterable[Change]) -> None:
    """Make unknown only what these changes can alter, so that dependents of the rest do not change."""
    sent = [change for change in changes if change.field.update is not LOCAL]
    for field in resource.volatile:
        for block, path in find_all(planned, field.path):
            chosen = not field.output and not omitted(field, lookup(config, path))
            if not chosen and any(_alters(change, field, path) for change in sent):
                block[field.name] = UNKNOWN
    if any(change.field.path in resource.path_arguments for change in sent):
        planned["id"] = UNKNOWN


def _alters(change: Change, field: Field, path: Path) -> bool:
    for trigger in field.unknown_when:
        if trigger == "*":
            hit = isinstance(change.field.update, Patch)
        elif trigger == STATUS_CHANGE:
            patches = (each.update for each in walk([change.field]) if isinstance(each.update, Patch))
            hit = any(patch is STATUS or patch.needs for patch in patches)
        elif trigger.startswith("."):
            hit = change.path[: len(path)] == (*path[:-1], trigger[1:])
        else:
            hit = overlap(change.field.path, trigger)
        if hit:
            return True
    return False
