"""From a state to plain data for other programs: a single block is bare, and secrets are left out."""

from stratiform.engine.labels import show_all_labels
from stratiform.schema import LOCAL, STATUS, Field, Kind, Read, Resource
from stratiform.values import UNKNOWN, State, Value, amended, as_list, as_map


def exported(resource: Resource, fields: tuple[Field, ...]) -> list[Field]:
    """Those of these fields that describe a live object. Secrets and what Google does not report are not among them."""

    def describes_it(field: Field) -> bool:
        if field.path in ("id", *resource.path_arguments):
            return True
        if field.update is LOCAL:
            return bool(field.sent_as) and not field.output
        return field.update is not STATUS and field.read is not Read.NEVER

    return [field for field in fields if describes_it(field) and not field.sensitive]


def export(resource: Resource, state: State, unknown: Value = None) -> dict[str, Value]:
    """`unknown` takes the place of each value that a plan does not know yet."""

    def block(fields: tuple[Field, ...], values: Value) -> Value:
        if values is UNKNOWN:
            return unknown
        return {field.name: convert(field, as_map(values).get(field.name)) for field in exported(resource, fields)}

    def convert(field: Field, value: Value) -> Value:
        if value is None or value is UNKNOWN:
            return value and unknown
        if not field.fields:
            return value
        if field.kind is Kind.MAP:
            return {key: block(field.fields, item) for key, item in as_map(value).items()}
        if field.kind is Kind.OBJECT:
            return block(field.fields, value)
        blocks = [block(field.fields, item) for item in as_list(value)]
        return next(iter(blocks), None) if field.kind is Kind.BLOCK else blocks

    state = amended(state)
    if state.get("effective_labels") is not UNKNOWN:
        show_all_labels(state)
    return as_map(block(resource.fields, state))
