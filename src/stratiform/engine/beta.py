"""When a resource uses its service's beta API."""

from collections.abc import Iterator

from stratiform.engine.private_state import GIVEN, IMPORTING, PrivateState
from stratiform.engine.transition import Transition
from stratiform.schema import SERVER, Field, Resource
from stratiform.schema.field import walk
from stratiform.values import UNKNOWN, Path, State, clone, describe, find_all, known, lookup


def is_selected(resource: Resource, state: State, private: PrivateState) -> bool:
    """Whether the configuration sets a beta argument. An import reads the beta API too, so that it misses none."""
    if private[IMPORTING]:
        return bool(resource.beta_fields)
    values = _values(resource, state)
    return any(field.default is not SERVER or describe(path) in private[GIVEN] for field, path in values)


def has_values(resource: Resource, state: State) -> bool:
    """Whether any beta argument has a value other than its default, whoever set it."""
    return any(_values(resource, state))


def is_written(update: Transition) -> bool:
    """Whether a request of this update may carry or clear a beta value."""
    patches = {change.field.update for change in update.changes}
    held = [field for state in (update.prior, update.planned) for field, _ in _values(update.resource, state)]
    return any(each.update in patches for each in walk(held))


def keep_stored(resource: Resource, state: State, before: State | None) -> None:
    """Put the earlier values of the beta fields into a state that was read from v1, which may not show them."""
    for field in resource.beta_fields:
        for block, path in find_all(state, field.path):
            stored = lookup(before, path)
            block[field.name] = clone(stored) if stored is not None and known(stored) else field.absent


def _values(resource: Resource, state: State) -> Iterator[tuple[Field, Path]]:
    for field in resource.beta_fields:
        if not field.output:
            yield from ((field, path) for block, path in find_all(state, field.path) if _is_set(field, block))


def _is_set(field: Field, block: State) -> bool:
    value = block[field.name]
    if value is None or value is UNKNOWN:
        return False
    return bool(value != field.fixed_default if field.fixed_default else value)
