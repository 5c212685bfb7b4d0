"""From a configuration as a program writes it to the engine's form. Terraform does this work itself."""

from collections.abc import Mapping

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


def configuration(fields: tuple[Field, ...], given: Mapping[str, Value]) -> State:
    """Every argument is present in the result, and each block is in a list."""
    if strangers := given.keys() - {field.name for field in fields}:
        raise Problem("Unknown argument", f"There is no argument {', '.join(sorted(strangers))}.")
    return State({field.name: _value(field, given.get(field.name)) for field in fields})


def require_arguments(fields: tuple[Field, ...], config: State) -> None:
    for field in (field for field in fields if not field.output):
        value = config[field.name]
        if field.required and value == field.absent:
            raise Problem("Missing argument", f"`{field.path}` is required.")
        for block in value if field.fields and isinstance(value, list) else ():
            require_arguments(field.fields, block)


def _value(field: Field, value: Value) -> Value:
    if value is None or value is UNKNOWN:
        return field.absent if value is None else value
    types, expected = _TYPES[field.kind]
    blocks = value if isinstance(value, list) else [value]
    if not isinstance(value, types) or (field.fields and not all(isinstance(b, dict) or b is UNKNOWN for b in blocks)):
        raise Problem(f"Invalid value for {field.name}", f"`{field.path}` must be {expected}.")
    if not field.fields:
        return clone(value)
    blocks = [block if block is UNKNOWN else configuration(field.fields, block) for block in blocks]
    return blocks[0] if field.kind is Kind.OBJECT else blocks
