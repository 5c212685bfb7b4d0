"""From a configuration as it was typed to the one form that the rest of the engine sees."""

from stratiform.schema import Field, Kind
from stratiform.values import UNKNOWN, State, Value, as_list, as_map, as_object, as_text, known


def clean(fields: tuple[Field, ...], config: State) -> State:
    """Canonical spellings, and a block written under its second name moved to its first."""
    cleaned = State(dict(config))
    for field in fields:
        value = config[field.name]
        if not value:
            continue
        if value is not UNKNOWN and not field.output:
            cleaned[field.name] = _clean_block(field, value) if field.fields else _clean_value(field, value)
        if field.alias_of and not cleaned[field.alias_of]:
            cleaned[field.alias_of] = cleaned[field.name]
    return cleaned


def _clean_block(field: Field, value: Value) -> Value:
    if field.kind is Kind.OBJECT:
        return clean(field.fields, as_object(value))
    return [item if item is UNKNOWN else clean(field.fields, as_object(item)) for item in as_list(value)]


def _clean_value(field: Field, value: Value) -> Value:
    if field.kind is Kind.MAP and field.element == "string":
        value = {key: item for key, item in as_map(value).items() if item is not None}
    elif field.kind is Kind.NUMBER and isinstance(value, str):
        # Terraform sends as text any fraction that a float cannot hold exactly, such as 0.1.
        value = float(value)
    if not known(value):
        # Its known items would be respelled at apply, and Terraform would call that plan inconsistent.
        return UNKNOWN if isinstance(value, list) and (field.choices or field.codec.clean) else value
    if isinstance(value, list) and None in value:
        return value
    if field.choices:
        spelled = {choice.lower(): choice for choice in field.choices}
        if isinstance(value, list):
            value = [spelled.get(item.strip().lower(), item) for item in value]
        else:
            value = spelled.get(as_text(value).strip().lower(), as_text(value))
    return field.codec.clean(value) if field.codec.clean else value
