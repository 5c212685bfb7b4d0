"""From a configuration as a program writes it to the engine's form. Terraform does this work itself."""

import json
from collections.abc import Mapping
from typing import Any

from stratiform.schema import Field, Kind
from stratiform.values import UNKNOWN, Problem, State, Value, clone

_TYPES: dict[Kind, tuple[tuple[type, ...], str]] = {
    Kind.TEXT: ((str,), "text"),
    Kind.INTEGER: ((int, float), "a whole number"),
    Kind.NUMBER: ((int, float, str), "a number"),
    Kind.FLAG: ((bool,), "true or false"),
    Kind.LIST: ((list,), "a list"),
    Kind.SET: ((list,), "a list"),
    Kind.MAP: ((dict,), "a map"),
    Kind.OBJECT: ((dict,), "a map of arguments"),
    Kind.BLOCK: ((dict, list), "a map of arguments"),
    Kind.BLOCKS: ((dict, list), "a list of maps of arguments"),
}


def configuration(fields: tuple[Field, ...], given: Mapping[str, Value], *, null_blocks: bool = False) -> State:
    """Every argument is present in the result, and each block is in a list.

    With `null_blocks` an omitted block is None, which tells it from one that is given as an empty list.
    """
    if strangers := given.keys() - {field.name for field in fields}:
        raise Problem("Unknown argument", f"There is no argument {', '.join(sorted(strangers))}.")
    return State({field.name: _value(field, given.get(field.name), null_blocks) for field in fields})


def require_arguments(fields: tuple[Field, ...], config: State) -> None:
    for field in (field for field in fields if not field.output):
        value = config[field.name]
        if field.required and value in (None, field.absent):
            raise Problem("Missing argument", f"`{field.path}` is required.")
        for block in value if field.fields and isinstance(value, list) else ():
            require_arguments(field.fields, block)


def _value(field: Field, value: Value, null_blocks: bool) -> Value:
    if value is None or value is UNKNOWN:
        return field.absent if value is None and not null_blocks else value
    types, expected = _TYPES[field.kind]
    blocks = value if isinstance(value, list) else [value]
    if not isinstance(value, types) or (field.fields and not all(isinstance(b, dict) or b is UNKNOWN for b in blocks)):
        raise Problem(f"Invalid value for {field.name}", f"`{field.path}` must be {expected}.")
    if field.fields:
        blocks = [configuration(field.fields, b, null_blocks=null_blocks) if isinstance(b, dict) else b for b in blocks]
        return blocks[0] if field.kind is Kind.OBJECT else blocks
    if isinstance(value, dict):
        return {key: _item(field, field.element, item) for key, item in value.items()}
    return [_item(field, field.element, item) for item in value] if isinstance(value, list) else value


def _item(field: Field, element: Any, item: Value) -> Value:
    """An item of a list or a map. Where text is wanted, a number or a boolean is spelled out, as in Terraform."""
    if item is None or item is UNKNOWN:
        return item
    if element == "string":
        if not isinstance(item, str | int | float):
            raise Problem(f"Invalid value for {field.name}", f"Each value in `{field.path}` must be text.")
        return item if isinstance(item, str) else json.dumps(item)
    if element[0] in ("list", "set"):
        return [_item(field, element[1], each) for each in (item if isinstance(item, list) else [item])]
    return clone(item)
