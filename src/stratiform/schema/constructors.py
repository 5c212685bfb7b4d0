"""One constructor per kind of field. `Field` explains the options."""

from collections.abc import Callable, Iterable
from typing import Any, Protocol, TypedDict, Unpack

from stratiform.schema.change import Change, Patch, Unsent
from stratiform.schema.checks import Check
from stratiform.schema.codecs import Codec
from stratiform.schema.field import Field, Kind, Read
from stratiform.schema.rules import Rule
from stratiform.values import State, Value


class Options(TypedDict, total=False):
    api: str | None
    required: bool
    output: bool
    default: Value
    update: Patch | Unsent | None
    replace_if: Callable[[Change, State], bool] | None
    already_so: Callable[[Change, State], bool] | None
    unknown_when: tuple[str, ...]
    read: Read
    codec: Codec
    choices: tuple[str, ...]
    check: Check | None
    send_zero: bool
    sensitive: bool
    deprecated: bool
    extra: bool
    swallowed: bool
    element: Any
    min_items: int
    max_items: int
    unordered: bool
    as_set: bool
    rules: tuple[Rule, ...]
    alias: str
    derived: bool


class Constructor(Protocol):
    def __call__(self, name: str, doc: str, /, fields: Iterable[Field] = (), **options: Unpack[Options]) -> Field: ...


def _constructor(kind: Kind) -> Constructor:
    def construct(name: str, doc: str, /, fields: Iterable[Field] = (), **options: Unpack[Options]) -> Field:
        if "api" not in options:
            head, *rest = name.split("_")
            options["api"] = head + "".join(map(str.capitalize, rest))
        if kind is Kind.SET or options.get("as_set"):
            options["unordered"] = True
        if kind is Kind.BLOCK:
            options.setdefault("max_items", 1)
        return Field(name, doc, kind, fields=tuple(fields), **options)

    return construct


text = _constructor(Kind.TEXT)
integer = _constructor(Kind.INTEGER)
number = _constructor(Kind.NUMBER)
flag = _constructor(Kind.FLAG)
strings = _constructor(Kind.LIST)
string_set = _constructor(Kind.SET)
mapping = _constructor(Kind.MAP)
block = _constructor(Kind.BLOCK)
blocks = _constructor(Kind.BLOCKS)
