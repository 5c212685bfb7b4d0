"""Reading live objects that no state describes: one by its id, or all of a type in one place."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from stratiform.cloud import ApiError
from stratiform.engine.clean import clean
from stratiform.engine.identity import default_of, id_of, locate, parse_id
from stratiform.engine.private_state import PrivateState
from stratiform.engine.provider import Provider
from stratiform.engine.reading import observe
from stratiform.engine.resource_type import ResourceType
from stratiform.engine.session import Lookup, Purpose, Session
from stratiform.schema import Resource
from stratiform.schema.spelling import last_segment, relative
from stratiform.values import Json, Problem, State, Value, amended, as_text

REGIONS = ("region", "location")
"""The names that a type's region may have."""


def find(kind: ResourceType, session: Session, target: str | Mapping[str, Value]) -> State | None:
    """The object of this id or of these arguments, or None if Google says that there is none."""
    return _read(kind, _Whole(session, kind.resource, address(kind.resource, session.provider, target)))


def find_every(kind: ResourceType, session: Session, where: Mapping[str, Value]) -> list[State]:
    """The objects that have these values for the arguments of their ids, in the order of their ids.

    The provider supplies a project, region or zone that is not given.
    """
    resource, settings = kind.resource, session.provider.settings
    place = {name: where.get(name) or settings.get("region" if name in REGIONS else name) for name in resource.scope}
    wanted = _named(resource, session.provider, {**where, **place}, resource.scope)
    own = [name for name in resource.path_arguments if name not in resource.scope]
    if all(wanted[name] for name in own):
        found = [find(kind, session, wanted)]
    else:
        listed = kind.fetch_all(_Whole(session, resource, wanted))
        found = [
            _read(kind, _Whole(session, resource, amended(wanted, **names, id=id_of(resource, wanted | names)), live))
            for names, live in listed
            if all(wanted[name] in (None, "", names[name]) for name in own)
        ]
    return sorted(filter(None, found), key=lambda state: as_text(state["id"]))


def address(resource: Resource, provider: Provider, target: str | Mapping[str, Value]) -> State:
    """A state that holds just enough to find the object of this id, or of these arguments."""
    given = parse_id(resource, target.strip()) if isinstance(target, str) else target
    defaults = {name: default_of(resource.by_path[name], provider.settings) for name in resource.path_arguments}
    named = {**given, **{name: given.get(name) or default for name, default in defaults.items()}}
    return locate(resource, provider.settings, _named(resource, provider, named, resource.path_arguments))


def _named(resource: Resource, provider: Provider, given: Mapping[str, Value], needed: list[str]) -> State:
    state = clean(resource.fields, amended(resource.blank(), **given))
    for name in needed:
        text = state[name]
        if not text or not isinstance(text, str):
            raise Problem(f"No {name} is set", provider.remedies.supply(name), (name,))
        if "/" in text and name not in resource.with_slashes:
            above, short = resource.path.partition(f"{{{name}}}")[0].format_map(state), last_segment(text)
            if relative(text) != above + short:
                detail = f'`{name}` must be a name, or an id that starts with {above}, not "{text}".'
                raise Problem(f"Invalid value for {name}", detail, (name,))
            state[name] = short
    return state


def _read(kind: ResourceType, lookup: Lookup) -> State | None:
    live = kind.fetch(lookup)
    return None if live is None else observe(kind, lookup, live)[0]


class _Whole(Lookup):
    """Reads an object with its beta fields, and fails if its attributes from other APIs cannot be read."""

    def __init__(self, session: Session, resource: Resource, state: State, listed: Json | None = None) -> None:
        super().__init__(session, resource, Purpose.DATA_SOURCE, state, PrivateState())
        self.beta = bool(resource.beta_fields)
        self.listed = listed

    def find(self, path: str, listed_as: str = "", listed_by: str = "{name}") -> Json | None:
        """An object that came in a list is not read again."""
        if self.listed and path == self.path:
            return self.listed
        return self.api.find_shared(path, listed_as, listed_by) if listed_as else self.api.find(path)

    @contextmanager
    def related(self, what: str, permission: str, *, essential: bool = False) -> Iterator[None]:
        try:
            yield
        except ApiError as error:
            # What is not there, such as the GKE cluster of an environment that is being made, has no attributes.
            with super().related(what, permission, essential=essential or not error.not_found):
                raise
