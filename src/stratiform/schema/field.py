"""One attribute or block, and all that the engine knows about it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from enum import Enum
from typing import Any, Final, NamedTuple

from stratiform.schema.change import LOCAL, REPLACE, Change, Patch, Unsent
from stratiform.schema.checks import Check
from stratiform.schema.codecs import Codec
from stratiform.schema.rules import Rule
from stratiform.values import State, Value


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
"""As a default: when the argument is omitted, whatever Google chose stands."""


class FromProvider(NamedTuple):
    """As a default: the provider's argument of this name."""

    setting: str
    fallback: Value = None
    required: bool = True
    """Whether it is an error when the provider has no value either."""


class Field(NamedTuple):
    name: str
    doc: str
    kind: Kind
    api: str | None
    """Dotted path within the parent's API object. "" is the parent itself; None is not in the API."""
    required: bool = False
    output: bool = False
    default: Value = None
    update: Patch | Unsent | None = None
    """Inherited from the enclosing block, and at the top REPLACE."""
    replace_if: Callable[[Change, State], bool] | None = None
    """Given the change and the planned state: whether a patch cannot make this change."""
    already_so: Callable[[Change, State], bool] | None = None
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
    extra: bool = False
    """Upstream lacks it."""
    swallowed: bool = False
    """Upstream accepts an edit and sends nothing."""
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

    # The rest is worked out by `bind`.
    path: str = ""
    keys: tuple[str, ...] = ()
    mask: tuple[str, ...] = ()
    """The API path, from the resource's top, of the field on which `update=` was written."""
    twin_of: str = ""
    sparse: bool = False

    @property
    def computed(self) -> bool:
        return self.output or self.default is SERVER or isinstance(self.default, FromProvider)

    @property
    def compared(self) -> bool:
        """Whether a difference in it is a change."""
        return (self.derived or not self.output) and not self.twin_of

    @property
    def fixed_default(self) -> Value:
        return None if self.computed else self.default

    @property
    def zero(self) -> Value:
        """What upstream stores when the API has no value."""
        return _ZEROS.get(self.kind, list)()

    @property
    def absent(self) -> Value:
        """What Terraform sends when the configuration omits it."""
        return [] if self.kind in (Kind.BLOCK, Kind.BLOCKS) and not self.output else None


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
            twin = field._replace(name=field.alias, doc=doc, alias="", twin_of=field.name, extra=True)
            bound.append(_bind(twin, parent, above))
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
        extra=field.extra or parent.extra,
        swallowed=field.swallowed or parent.swallowed,
        read=Read.NEVER if parent.read is Read.NEVER else field.read,
        sparse=field.read is Read.IF_PRESENT or (parent.sparse and update is REPLACE and not field.output),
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
