"""Whole declarations: of a resource, or of anything else that has a schema."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cached_property
from typing import NamedTuple

from stratiform.schema import common
from stratiform.schema.change import LOCAL, REPLACE, STATUS, STATUS_CHANGE, Patch
from stratiform.schema.constructors import text
from stratiform.schema.field import SERVER, Field, FromProvider, Kind, bind, walk
from stratiform.schema.methods import Method
from stratiform.schema.rules import Rule
from stratiform.values import Json, State, dig


class Declaration:
    """The schema of a data source, an ephemeral resource or the provider."""

    def __init__(
        self, name: str, doc: str, fields: Iterable[Field], *, rules: tuple[Rule, ...] = (), update: Patch | None = None
    ) -> None:
        self.name = name
        self.doc = doc
        self.rules = rules
        self._declared = tuple(fields)
        self._update = update

    @cached_property
    def fields(self) -> tuple[Field, ...]:
        return bind(self._declared, Field("", "", Kind.OBJECT, "", update=self._update))

    @cached_property
    def by_path(self) -> dict[str, Field]:
        """Every field under its dotted path."""
        return {field.path: field for field in walk(self.fields)}

    @cached_property
    def aliases(self) -> list[Field]:
        """The second names of blocks."""
        return [field for field in self.by_path.values() if field.alias_of]

    twins = property(lambda self: self.aliases, doc="The earlier name of `aliases`.")

    def blank(self) -> State:
        return State({field.name: field.absent for field in self.fields})


class Status(NamedTuple):
    """How to tell from the object itself whether Google is still working on it."""

    api: str
    busy: Collection[str]
    failed: Collection[str] = ()
    detail: str = ""
    """The API path of Google's explanation."""
    resting: Collection[str] = ()
    """The statuses that we can take the object to, and back from."""
    blocks_delete: Collection[str] = ()
    """The busy statuses in which Google refuses a delete."""

    def of(self, live: Json | None) -> str:
        return str(dig(live, self.api) or "")


class Resource(Declaration):
    def __init__(
        self,
        name: str,
        doc: str,
        fields: Iterable[Field],
        *,
        service: str,
        path: str,
        imports: tuple[str, ...] = (),
        identity: tuple[str, ...] = (),
        timeouts: Mapping[str, int] | None = None,
        status: Status | None = None,
        listed_as: str = "",
        attribution: bool = True,
        rules: tuple[Rule, ...] = (),
        update: Patch | None = None,
        version: int = 0,
        upgrades: Mapping[int, Callable[[State], State]] | None = None,
        create: Method | None = None,
        delete: Method | None = None,
        listed_by: str = "{name}",
        with_slashes: Collection[str] = (),
        attributes: Collection[str] = (),
        identity_variable: str = "",
        copied_from: Mapping[str, str] | None = None,
    ) -> None:
        own = [text("id", f"`{path}`", api=None, default=SERVER, update=LOCAL)]
        own += [common.timeouts(timeouts)] if timeouts else []
        super().__init__(name, doc, [*fields, *own], rules=rules, update=update)
        self.service = service
        self.path = path
        """The object's REST path and its id, with top-level arguments in braces."""
        self.imports = imports
        """Shorter forms of the id that an import accepts."""
        self.identity = identity
        """The arguments of its resource identity. An import must give those that a configuration must."""
        self.identity_variable = identity_variable
        """If there is one, the type has its identity only while this variable, STRATIFORM_*_IDENTITY, is true."""
        self.timeouts = timeouts or {}
        """Minutes for each verb."""
        self.status = status
        self.listed_as = listed_as
        """The key of the items in its collection's list, if one list can stand in for many reads."""
        self.attribution = attribution
        """Whether it gets the provider's attribution label."""
        self.version = version
        self.upgrades = upgrades or {}
        """From each older schema version to the next."""
        self.create, self.delete = create, delete
        self.listed_by = listed_by
        """How the end of `path` is spelled with the fields of an item in the list."""
        self.with_slashes = with_slashes
        """The arguments in `path` whose values may hold a slash."""
        self.copied_from = copied_from or {}
        """For each output in `path`, the dotted path of the argument inside a block whose value it repeats."""
        self._attributes = attributes

    def check_paths(self) -> None:
        """Raise LookupError if the declaration, or the type's code, names a field that there is not."""
        named = [*self._attributes, *self.identity, *self.path_arguments, *self.copied_from.values()]
        for field in self.by_path.values():
            above = field.path.removesuffix(field.name)
            triggers = set(field.unknown_when) - {"*", STATUS_CHANGE}
            named += [above + each[1:] if each[0] == "." else each for each in triggers]
            named += [f"{field.path}.{field.key}"] if field.key else []
            named += [above + field.sent_as] if field.sent_as else []
            named += field.update.query.values() if isinstance(field.update, Patch) else ()
        if missing := sorted(set(named) - self.by_path.keys()):
            raise LookupError(f"{self.name} has no field {', '.join(missing)}")

    @cached_property
    def path_arguments(self) -> list[str]:
        return re.findall(r"\{(\w+)\}", self.path)

    def path_values(self, state: State) -> State:
        """The values of `path_arguments`, also from a configuration or from upstream's state, which lack the copies."""
        sources = {name: self.copied_from.get(name, name) for name in self.path_arguments}
        return State({name: state[name] or dig(state, source) for name, source in sources.items()})

    @cached_property
    def collection(self) -> str:
        """The REST path at which objects of this type are listed."""
        return re.sub(r"(/\{\w+\})+$", "", self.path)

    @cached_property
    def scope(self) -> list[str]:
        """The arguments that say where to list, such as the project and the region."""
        return re.findall(r"\{(\w+)\}", self.collection)

    @cached_property
    def updatable(self) -> bool:
        """Whether any argument can change in place."""
        return any(isinstance(field.update, Patch) for field in self.by_path.values())

    @cached_property
    def status_argument(self) -> str | None:
        return next((field.name for field in self.fields if field.update is STATUS), None)

    def busy(self, live: Json) -> bool:
        return self.status is not None and self.status.of(live) in self.status.busy

    @cached_property
    def links(self) -> list[Field]:
        return [field for field in self._arguments if field.codec.place]

    @cached_property
    def resolving(self) -> list[Field]:
        return [field for field in self._arguments if field.resolves]

    @cached_property
    def shared_maps(self) -> list[Field]:
        return [field for field in self._arguments if field.shared]

    @cached_property
    def required_to_create(self) -> list[Field]:
        """The required arguments that a create sends, or that it is made from."""
        required = (field for field in self._arguments if field.required and not field.fields)
        return [field for field in required if field.api is not None or field.update is REPLACE]

    @cached_property
    def beta_fields(self) -> list[Field]:
        return [field for field in self.by_path.values() if field.beta]

    @cached_property
    def v1_fields(self) -> list[Field]:
        return [field for field in self.by_path.values() if field.not_in_beta]

    @cached_property
    def _arguments(self) -> list[Field]:
        aliases = tuple(f"{alias.path}." for alias in self.aliases)
        return [field for field in self.by_path.values() if not field.output and not field.path.startswith(aliases)]

    @cached_property
    def from_provider(self) -> list[Field]:
        return [field for field in self.fields if isinstance(field.default, FromProvider)]

    @cached_property
    def volatile(self) -> list[Field]:
        """Fields that some update makes unknown."""
        return [field for field in self.by_path.values() if field.unknown_when]


def as_data_source(
    resource: Resource, doc: str, *, required: Collection[str], optional: Collection[str], without: Collection[str] = ()
) -> Declaration:
    """The resource's data source: the named arguments find the object, and all else is an output."""

    def convert(field: Field) -> Field:
        if field.name in required or field.name in optional:
            return field._replace(required=field.name in required, default=None)
        return field if field.name == "id" else field._replace(output=True, required=False)

    kept = (field for field in resource._declared if field.name != "timeouts" and field.name not in without)
    return Declaration(resource.name, doc, map(convert, kept))
