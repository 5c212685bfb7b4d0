"""From planned state to a request body."""

from collections.abc import Mapping

from stratiform.schema import Field, Kind, Scope
from stratiform.values import UNKNOWN, Json, State, Value, as_blocks, as_list, put


def encode(fields: tuple[Field, ...], state: State, place: Mapping[str, str], root: State | None = None) -> Json:
    """Leaves out what is blank, unless it has `send_zero`, and what is left for Google to choose."""
    body = Json({})
    scope = Scope(root or state, state, place)
    for field in fields:
        value = state[field.name]
        if value is None or value is UNKNOWN or field.api is None or not field.compared:
            continue
        # v1 refuses a beta field, even one that has its default value.
        if field.beta and value == (field.fixed_default or field.zero):
            continue
        if (value or field.send_zero) and (encoded := _encode_value(field, value, scope)) is not None:
            put(body, field.keys, encoded)
    return body


def _encode_value(field: Field, value: Value, scope: Scope) -> Value:
    if field.fields:
        # Only a plan's checks encode unknown blocks. A list that holds one counts as unknown.
        if UNKNOWN in as_list(value):
            return None
        value = [encode(field.fields, item, scope.place, scope.root) for item in as_blocks(value)]
        if field.kind is Kind.BLOCK:
            if not value:
                return None
            value = value[0]
    return field.codec.encode(value, scope) if field.codec.encode else value
