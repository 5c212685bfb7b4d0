"""From a response to state. Any part of it may be absent, and what we do not know of is passed over."""

from collections.abc import Callable
from typing import Any

from stratiform.engine.equivalence import pair, pair_by_key, same
from stratiform.schema import REPLACE, Field, Kind, Read
from stratiform.schema.spelling import in_v1
from stratiform.values import UNKNOWN, Json, State, Value, as_blocks, clone, first, is_set, lookup

_TYPES: dict[Kind, Callable[[Any], Value]] = {
    Kind.TEXT: str,
    Kind.INTEGER: int,
    Kind.NUMBER: float,
    Kind.FLAG: bool,
    Kind.LIST: list,
    Kind.SET: lambda items: list(dict.fromkeys(items)),
    Kind.MAP: dict,
}


def decode(fields: tuple[Field, ...], live: Json, before: State | None) -> State:
    """`before` is the block as it was stored or planned. It supplies what the API does not answer with."""
    state = State({})
    for field in fields:
        stored = UNKNOWN if before is None else before[field.name]
        if field.api is None or field.read is Read.NEVER or field.alias_of:
            state[field.name] = _filled(field, clone(stored), field.absent)
            continue
        found = live.get(field.keys[0]) if len(field.keys) == 1 else lookup(live, field.keys)
        if found is not None and field.codec.decode:
            found = field.codec.decode(found)
        if field.kind is Kind.BLOCK:
            state[field.name] = _block(field, found, stored)
        elif field.fields:
            state[field.name] = _blocks(field, found, stored)
        else:
            state[field.name] = _value(field, found, stored)
    return state


def _value(field: Field, found: Any, stored: Value) -> Value:
    if found is not None:
        value = _TYPES[field.kind](found)
        if field.output or field.codec.same or field.resolves:
            value = _in_stored_version(value, stored)
    elif field.kept_if_unreported and is_set(stored):
        return stored
    elif field.stores_absent:
        value = field.absent_means
    elif field.kind is Kind.TEXT and field.update is not REPLACE:
        value = field.fixed_default or ""
    else:
        value = field.zero
    # Where the default is true, a null in place of false would make an import's generated configuration say true.
    if stored is UNKNOWN or (stored is None and (field.computed or field.fixed_default is True)):
        return value
    if not value and not stored:
        return stored
    keeps = field.codec.keeps_spelling or (field.unordered and not field.codec.same)
    return stored if keeps and stored is not None and same(field, stored, value) else value


def _in_stored_version(value: Value, stored: Value) -> Value:
    """Links as v1 spells them. If state has the same link from the beta API, that stays, so that nothing changes."""
    if isinstance(value, str):
        return stored if isinstance(stored, str) and in_v1(stored) == in_v1(value) else in_v1(value)
    if isinstance(value, list):
        earlier = {in_v1(item): item for item in stored if isinstance(item, str)} if isinstance(stored, list) else {}
        return [earlier.get(in_v1(item), in_v1(item)) if isinstance(item, str) else item for item in value]
    return value


def _block(field: Field, found: Any, stored: Value) -> list[State]:
    before = first(stored) or None
    # A block at the level of its parent, or one that holds nothing, looks the same whether it was sent or not.
    if not isinstance(found, dict) and before is None and field.read is not Read.IF_PRESENT:
        return []
    state = decode(field.fields, Json(found if isinstance(found, dict) else {}), before)
    if field.read is Read.IF_PRESENT or _holds_settings(field, state):
        return [state]
    if before is not None and not _holds_settings(field, before):
        return [state]
    return [state] if field.computed and isinstance(found, dict) and field.keys else []


def _holds_settings(field: Field, state: State) -> bool:
    for child in field.fields:
        value = state[child.name]
        counts = is_set(value) and (field.output or child.compared)
        if counts and (child.kind is not Kind.BLOCK or _holds_settings(child, first(value))):
            return True
    return False


def _blocks(field: Field, found: Any, stored: Value) -> Value:
    before = as_blocks(stored)
    if found is None and field.kept_if_unreported:
        return [fill(field.fields, clone(item), State({})) for item in before]
    items = [Json(item) for item in found or () if isinstance(item, dict)]
    partners: list[State | None] = [*before, *[None] * len(items)]
    if field.unordered:
        match = pair_by_key if field.key else pair
        order = match(field, before, [decode(field.fields, item, None) for item in items])
        matched = [(items[index], item) for item, index in zip(before, order, strict=True) if index is not None]
        others = [(item, None) for index, item in enumerate(items) if index not in order]
        return [decode(field.fields, *both) for both in (*matched, *others)]
    return [decode(field.fields, item, partner) for item, partner in zip(items, partners, strict=False)]


def fill(fields: tuple[Field, ...], planned: State, observed: State) -> State:
    """The plan with each unknown taken from what was observed, and with nothing else changed."""
    state = State({})
    for field in fields:
        state[field.name] = _filled(field, planned[field.name], observed.get(field.name, field.absent))
    return state


def _filled(field: Field, value: Value, seen: Value) -> Value:
    if value is UNKNOWN:
        return field.absent if seen is UNKNOWN else seen
    if not field.fields or not isinstance(value, list):
        return value
    blocks = as_blocks(seen)
    order = pair(field, value, blocks) if field.unordered else range(len(value))
    partners = [blocks[index] if index is not None and index < len(blocks) else State({}) for index in order]
    return [fill(field.fields, *both) for both in zip(value, partners, strict=True)]
