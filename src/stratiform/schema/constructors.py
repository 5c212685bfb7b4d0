"""One constructor per kind of field, each with the options that make sense for it. `Field` explains them."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypedDict, Unpack

from stratiform.schema.change import Patch, Unsent
from stratiform.schema.checks import Check
from stratiform.schema.codecs import Codec
from stratiform.schema.field import Change, Default, Field, Kind, Read
from stratiform.schema.renamed import with_new_names
from stratiform.schema.rules import Rule
from stratiform.values import State, Value


class _Options(TypedDict, total=False):
    api: str | None
    required: bool
    output: bool
    default: Default
    upstream_computed: bool
    update: Patch | Unsent | None
    replace_if: Callable[[Change, State], bool] | None
    no_change_if: Callable[[Change, State], bool] | None
    unknown_when: tuple[str, ...]
    read: Read
    codec: Codec
    send_zero: bool
    sensitive: bool
    deprecated: bool
    beta: bool
    not_in_beta: bool
    not_in_upstream: bool
    output_in_upstream: bool
    upstream_ignores_edits: bool


class _ValueOptions(_Options, total=False):
    check: Check | None
    absent_means: Value
    stores_absent: bool
    derived: bool


class _TextOptions(_ValueOptions, total=False):
    choices: tuple[str, ...]
    resolves: bool


class _ListOptions(_ValueOptions, total=False):
    choices: tuple[str, ...]
    element: Any
    min_items: int
    max_items: int
    unordered: bool


class _MapOptions(_ValueOptions, total=False):
    element: Any
    max_items: int
    shared: bool
    sent_as: str


class _BlockOptions(_Options, total=False):
    min_items: int
    max_items: int
    rules: tuple[Rule, ...]
    alias: str


class _BlocksOptions(_BlockOptions, total=False):
    unordered: bool
    as_set: bool
    key: str


def text(name: str, doc: str, /, **options: Unpack[_TextOptions]) -> Field:
    return _field(Kind.TEXT, name, doc, (), options, _TextOptions)


def integer(name: str, doc: str, /, **options: Unpack[_ValueOptions]) -> Field:
    return _field(Kind.INTEGER, name, doc, (), options, _ValueOptions)


def number(name: str, doc: str, /, **options: Unpack[_ValueOptions]) -> Field:
    return _field(Kind.NUMBER, name, doc, (), options, _ValueOptions)


def flag(name: str, doc: str, /, **options: Unpack[_ValueOptions]) -> Field:
    return _field(Kind.FLAG, name, doc, (), options, _ValueOptions)


def strings(name: str, doc: str, /, **options: Unpack[_ListOptions]) -> Field:
    return _field(Kind.LIST, name, doc, (), options, _ListOptions)


def string_set(name: str, doc: str, /, **options: Unpack[_ListOptions]) -> Field:
    return _field(Kind.SET, name, doc, (), options, _ListOptions)


def mapping(name: str, doc: str, /, fields: Iterable[Field] = (), **options: Unpack[_MapOptions]) -> Field:
    return _field(Kind.MAP, name, doc, fields, options, _MapOptions)


def block(name: str, doc: str, /, fields: Iterable[Field] = (), **options: Unpack[_BlockOptions]) -> Field:
    return _field(Kind.BLOCK, name, doc, fields, {"max_items": 1, **options}, _BlockOptions)


def blocks(name: str, doc: str, /, fields: Iterable[Field] = (), **options: Unpack[_BlocksOptions]) -> Field:
    return _field(Kind.BLOCKS, name, doc, fields, options, _BlocksOptions)


def _field(kind: Kind, name: str, doc: str, fields: Iterable[Field], given: Mapping[str, Any], allowed: type) -> Field:
    options = with_new_names(given)
    if misplaced := options.keys() - allowed.__annotations__.keys():
        raise TypeError(f"{name} is of the kind {kind.value}, which does not take {', '.join(sorted(misplaced))}")
    if "api" not in options:
        head, *rest = name.split("_")
        options["api"] = head + "".join(map(str.capitalize, rest))
    if kind is Kind.SET or options.get("as_set") or options.get("key"):
        options["unordered"] = True
    return Field(name, doc, kind, fields=tuple(fields), **options)
