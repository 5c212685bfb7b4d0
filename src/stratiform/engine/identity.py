"""Ids: writing them, and reading them for an import."""

import re
from collections.abc import Mapping

from stratiform.engine.clean import clean
from stratiform.engine.remedies import Remedies
from stratiform.schema import Field, FromProvider, Resource
from stratiform.schema.spelling import region_of, relative
from stratiform.values import Problem, State, Value, amended

_PLACEHOLDER = r"\{(\w+)\}"


def id_of(resource: Resource, state: Mapping[str, Value]) -> str:
    return resource.path.format_map(state)


def parse_id(resource: Resource, text: str) -> State:
    """The arguments that an id, a shorter form of it or a URL gives."""
    forms = (resource.path, *resource.imports)
    patterns = [re.sub(_PLACEHOLDER, r"(?P<\1>[^/]+)", form) for form in forms]
    # A slash in a value is unambiguous only in the full form.
    patterns += [patterns[0].replace(f"<{name}>[^/]+", f"<{name}>.+") for name in resource.with_slashes]
    for pattern in patterns:
        if found := re.fullmatch(pattern, relative(text.partition("?")[0])):
            return State(found.groupdict())
    spelled = ", ".join(re.sub(_PLACEHOLDER, lambda name: name[1].upper(), form) for form in forms)
    raise Problem("Invalid id", f'"{text}" is not the id of a {resource.name}. Write one of: {spelled}.')


def locate(resource: Resource, settings: State, given: State) -> State:
    """A state that holds just enough to find the object: the given arguments, completed with defaults."""
    state = clean(resource.fields, amended(resource.blank(), **given))
    for name in resource.path_arguments:
        state[name] = state[name] or default_of(resource.by_path[name], settings)
        if not isinstance(state[name], str) or not state[name]:
            raise Problem(f"No {name} is set", f"Give the {name}, or set it on the stratiform provider.")
    return amended(state, id=id_of(resource, state))


def default_of(field: Field, settings: State) -> Value:
    """The value of an omitted argument of the id, if it has one."""
    return settings[field.default.setting] if isinstance(field.default, FromProvider) else field.fixed_default


def place_of(*sources: State) -> dict[str, str]:
    """The project, region and zone, as far as they are known. A later source overrides an earlier one."""
    place: dict[str, str] = {}
    for source in sources:
        given = {name: text for name in ("project", "region", "zone") if isinstance(text := source.get(name), str)}
        place |= {"region": region_of(zone)} if (zone := given.get("zone")) else {}
        place |= {name: text for name, text in given.items() if text}
    return place


def name_taken(resource: Resource, state: State, remedies: Remedies) -> Problem:
    detail = f"{id_of(resource, state)} exists already, and nothing was changed."
    return Problem("The name is taken", f"{detail} To manage it here, {remedies.manage(resource, state)}")
