"""When a resource uses its service's beta API."""

from collections.abc import Iterable, Iterator

from stratiform.engine.private_state import GIVEN, IMPORTING, PrivateState
from stratiform.engine.transition import Transition
from stratiform.schema import SERVER, Field, Patch, Resource
from stratiform.schema.field import walk
from stratiform.values import UNKNOWN, Doubt, Path, Problem, State, clone, copy_at, describe, find_all, known, lookup


def is_selected(resource: Resource, state: State, private: PrivateState) -> bool:
    """Whether the configuration sets a beta argument. An import reads the beta API too, so that it misses none."""
    if private[IMPORTING]:
        return bool(resource.beta_fields)
    values = _values(resource.beta_fields, state)
    return any(field.default is not SERVER or describe(path) in private[GIVEN] for field, path in values)


def has_values(fields: Iterable[Field], state: State) -> bool:
    """Whether any of these arguments has a value other than its default, whoever set it."""
    return any(_values(fields, state))


def overwritten(update: Transition, fields: Iterable[Field]) -> list[Field]:
    """Those of these fields that are in an object, or a part of one, which this update writes whole."""
    patches = (change.field.update for change in update.changes)
    parts = {patch.part for patch in patches if isinstance(patch, Patch) and patch.overwrites}
    tops = update.resource.by_path
    return [field for field in fields if parts & {"", *tops[field.path.partition(".")[0]].keys[:1]}]


def is_written(update: Transition) -> bool:
    """Whether a request of this update may carry or clear a beta value."""
    patches = {change.field.update for change in update.changes}
    return any(each.update in patches for each in walk(_held(update, update.resource.beta_fields)))


def refuse_losing_v1_values(update: Transition) -> None:
    """Stop an update through the beta API that would drop or wipe a value which only v1 has."""
    patches = {change.field.update for change in update.changes}
    held = _held(update, update.resource.v1_fields)
    for field in (*overwritten(update, held), *(field for field in held if field.update in patches)):
        detail = (
            f"The resource has a value that only the beta API has, and that API lacks `{field.path}`. Either API "
            "would lose one of the two in this update, so nothing was changed. Undo the edit, or replace the resource."
        )
        raise Problem("Neither of Google's APIs can make this change", detail)


def doubts(resource: Resource, config: State) -> Iterator[Doubt]:
    """A configuration that selects the beta API cannot set what that API lacks."""
    for _, selecting in list(_values(resource.beta_fields, config))[:1]:
        for field, path in _values(resource.v1_fields, config):
            detail = f"`{describe(selecting)}` needs Google's beta API, which lacks `{describe(path)}`."
            yield Doubt(f"Google may refuse this {field.name}", detail, path)


def take_from_v1(resource: Resource, state: State, from_v1: State) -> None:
    """Complete a state that was read from the beta API."""
    for _, path in _values(resource.v1_fields, from_v1):
        copy_at(from_v1, state, path)


def keep_stored(resource: Resource, state: State, before: State | None) -> None:
    """Put the earlier values of the beta fields into a state that was read from v1, which may not show them."""
    for field in resource.beta_fields:
        for block, path in find_all(state, field.path):
            stored = lookup(before, path)
            block[field.name] = clone(stored) if stored is not None and known(stored) else field.absent


def _held(update: Transition, fields: list[Field]) -> list[Field]:
    return [field for state in (update.prior, update.planned) for field, _ in _values(fields, state)]


def _values(fields: Iterable[Field], state: State) -> Iterator[tuple[Field, Path]]:
    for field in fields:
        if not field.output:
            yield from ((field, path) for block, path in find_all(state, field.path) if _is_set(field, block))


def _is_set(field: Field, block: State) -> bool:
    value = block[field.name]
    if value in (None, UNKNOWN, field.absent_means):
        return False
    return bool(value != field.fixed_default if field.fixed_default else value)
