"""One attribute or block, and all that the engine knows about it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from enum import Enum
from typing import Any, Final, NamedTuple, TypeAlias

from stratiform.schema.change import LOCAL, REPLACE, Patch, Unsent
from stratiform.schema.checks import Check
from stratiform.schema.codecs import Codec
from stratiform.schema.renamed import accept_old_names
from stratiform.schema.rules import Rule
from stratiform.values import Path, State, Value


class Kind(Enum):
    TEXT = "text"
    INTEGER = "integer"
    NUMBER = "number"
    FLAG = "flag"
    LIST = "list"
    SET = "set"
    MAP = "map"
    BLOCK = "block"
    """At most one, and an object in the API."""
    BLOCKS = "blocks"
    """Any number, and a list in the API."""
    OBJECT = "object"
    """A block that Terraform holds bare, not in a list."""

    # A kind is looked up for each value that is read, and an enum's own hash is slow.
    __hash__ = object.__hash__


class Read(Enum):
    ALWAYS = "always"
    NEVER = "never"
    """The API does not answer with it, so state keeps the configured value."""
    IF_PRESENT = "if present"
    """The API may leave it out although it is set. On a block, this holds for all in it that cannot change, and
    state has the block even when the API has not."""


class _Default(Enum):
    SERVER = "server"


SERVER: Final = _Default.SERVER
"""As a default: Google owns the value while the configuration omits it."""


class FromProvider(NamedTuple):
    """As a default: the provider's argument of this name."""

    setting: str
    fallback: Value = None
    required: bool = True
    """Whether it is an error when the provider has no value either."""


Default: TypeAlias = Value | _Default | FromProvider


class Change(NamedTuple):
    field: Field
    path: Path
    old: Value
    new: Value


class Field(NamedTuple):
    name: str
    doc: str
    kind: Kind
    api: str | None
    """Dotted path within the parent's API object. "" is the parent itself; None is not in the API."""
    required: bool = False
    output: bool = False
    default: Default = None
    """Who owns the value of an omitted argument: nobody, Google (SERVER), the provider block, or this constant."""
    update: Patch | Unsent | None = None
    """Inherited from the enclosing block, and at the top REPLACE."""
    replace_if: Callable[[Change, State], bool] | None = None
    """Given the change and the planned state: whether a patch cannot make this change."""
    no_change_if: Callable[[Change, State], bool] | None = None
    """Given the change and the prior state: whether the live object has the new value anyway."""
    unknown_when: tuple[str, ...] = ()
    """Dotted paths whose change makes this unknown at plan. ".name" is a sibling, and "*" any patch."""
    read: Read = Read.ALWAYS
    codec: Codec = Codec()
    choices: tuple[str, ...] = ()
    check: Check | None = None
    send_zero: bool = False
    """Send false, 0 or an empty collection rather than leave it out."""
    sensitive: bool = False
    deprecated: bool = False
    not_in_upstream: bool = False
    upstream_ignores_edits: bool = False
    element: Any = "string"
    """Terraform's type for the items of a list, set or map."""
    fields: tuple[Field, ...] = ()
    min_items: int = 0
    max_items: int = 0
    unordered: bool = False
    as_set: bool = False
    """Terraform holds these blocks as a set."""
    rules: tuple[Rule, ...] = ()
    alias: str = ""
    """A second name for a block. State holds both."""
    derived: bool = False
    """An output that the engine plans, compares and sends as if it were an argument."""

    # These five are worked out by `bind`.
    path: str = ""
    keys: tuple[str, ...] = ()
    mask: tuple[str, ...] = ()
    """The API path, from the resource's top, of the field on which `update=` was written."""
    alias_of: str = ""
    kept_if_unreported: bool = False

    # Later options come last, so that the earlier ones keep their positions.
    upstream_computed: bool = True
    """With `default=SERVER`: whether upstream's schema marks it as computed. Ours must do the same."""
    absent_means: Value = None
    """The value that Google means when it reports none."""
    stores_absent: bool = False
    """State holds `absent_means` in place of a blank, as upstream's does for this field."""
    key: str = ""
    """The field that tells one of these blocks from another, whatever their order."""
    shared: bool = False
    """Others add keys to this map, and we own only those that the configuration has set."""
    resolves: bool = False
    """Google reports what the value stood for, such as an image for a family. We remember what was asked."""
    sent_as: str = ""
    """The sibling through which a local argument reaches Google."""
    beta: bool = False
    """Only the beta API has it. A resource uses that API while such an argument has a value other than its default.

    The fields inside a beta block need no mark of their own.
    """
    not_in_beta: bool = False
    """Only v1 has it, so a resource that uses the beta API reads it from v1 and cannot write it."""
    output_in_upstream: bool = False
    """With `not_in_upstream`: upstream has no such argument, but has an attribute of this name."""

    @property
    def computed(self) -> bool:
        filled_in = self.default is SERVER and self.upstream_computed
        return self.output or filled_in or isinstance(self.default, FromProvider)

    @property
    def compared(self) -> bool:
        """Whether a difference in it is a change."""
        return (self.derived or not self.output) and not self.alias_of

    @property
    def fixed_default(self) -> Value:
        return None if self.output or self.default is SERVER or isinstance(self.default, FromProvider) else self.default

    @property
    def zero(self) -> Value:
        """What upstream stores when the API has no value."""
        return _ZEROS.get(self.kind, list)()

    @property
    def absent(self) -> Value:
        """What Terraform sends when the configuration omits it."""
        return [] if self.kind in _IN_A_LIST and not self.output else None


accept_old_names(Field)

_IN_A_LIST = (Kind.BLOCK, Kind.BLOCKS)
_ZEROS: dict[Kind, Callable[[], Value]] = {
    Kind.TEXT: str,
    Kind.INTEGER: int,
    Kind.NUMBER: int,
    Kind.FLAG: bool,
    Kind.MAP: dict,
    Kind.OBJECT: lambda: None,
}


def bind(fields: Iterable[Field], parent: Field, above: tuple[str, ...] = ()) -> tuple[Field, ...]:
    """Give each field its place in the resource and what it inherits; `above` is the parent's API path."""
    bound = []
    for field in fields:
        bound.append(_bind(field, parent, above))
        if field.alias:
            doc = f"A second name for `{field.name}`. State holds both."
            alias = field._replace(name=field.alias, doc=doc, alias="", alias_of=field.name, not_in_upstream=True)
            bound.append(_bind(alias, parent, above))
    return tuple(bound)


def _bind(field: Field, parent: Field, above: tuple[str, ...]) -> Field:
    keys = tuple(field.api.split(".")) if field.api else ()
    update = field.update or parent.update or REPLACE
    field = field._replace(
        api=None if update is LOCAL else field.api,
        path=f"{parent.path}.{field.name}" if parent.path else field.name,
        keys=keys,
        mask=above + keys if field.update or not parent.mask else parent.mask,
        update=update,
        output=field.output or parent.output,
        not_in_upstream=field.not_in_upstream or parent.not_in_upstream,
        upstream_ignores_edits=field.upstream_ignores_edits
        or (parent.upstream_ignores_edits and not field.not_in_upstream),
        read=Read.NEVER if parent.read is Read.NEVER else field.read,
        kept_if_unreported=field.read is Read.IF_PRESENT
        or (parent.kept_if_unreported and update is REPLACE and not field.output),
    )
    return field._replace(fields=bind(field.fields, field, above + keys)) if field.fields else field


def walk(fields: Iterable[Field]) -> Iterator[Field]:
    """Every field at any depth, each block before its contents."""
    for field in fields:
        yield field
        yield from walk(field.fields)


def terraform_type(field: Field) -> Any:
    """The field's type in Terraform's JSON notation."""
    if field.fields:
        shape = ["object", {child.name: terraform_type(child) for child in field.fields}]
        if field.kind is Kind.OBJECT:
            return shape
        return ["map" if field.kind is Kind.MAP else "set" if field.as_set else "list", shape]
    if field.kind in (Kind.LIST, Kind.SET, Kind.MAP):
        return [field.kind.value, field.element]
    return {Kind.TEXT: "string", Kind.FLAG: "bool"}.get(field.kind, "number")
