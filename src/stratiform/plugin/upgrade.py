"""Opening state that upstream, or another release of ours, wrote."""

from stratiform.schema import Field, Kind, Resource
from stratiform.values import Problem, State, amended, as_list, as_map, as_object


def upgrade(resource: Resource, version: int, stored: State) -> State:
    if version > resource.version:
        detail = f"Its schema version is {version}, and this release of Stratiform reads up to {resource.version}."
        raise Problem(f"This {resource.name} was stored by a newer provider", detail)
    for older in range(version, resource.version):
        stored = resource.upgrades[older](stored)
    state = conform(resource.fields, stored)
    return amended(state, **resource.path_values(state))


def conform(fields: tuple[Field, ...], stored: State) -> State:
    """Add the keys that are missing and drop those that we do not know."""
    state = State({})
    for field in fields:
        value = stored.get(field.name)
        if value is None:
            value = field.absent
        elif field.kind is Kind.TEXT:
            value = str(value)
        elif field.kind is Kind.OBJECT:
            value = conform(field.fields, as_object(value))
        elif field.fields and field.kind is Kind.MAP:
            value = {key: conform(field.fields, as_object(item)) for key, item in as_map(value).items()}
        elif field.fields:
            value = [conform(field.fields, as_object(item)) for item in as_list(value)]
        state[field.name] = value
    return state
