"""Google's methods and request fields, from the tables that tools/compile_tables.py makes of its discovery documents.

A field's type is a scalar's name, a message's name, `[item]` for a list, `{"map": value}` or `{"enum": names}`. An enum
may also have "numbers", which maps each number to its name.
"""

import functools
import json
import re
from pathlib import Path
from typing import Any, NamedTuple

from stratiform.sandbox.core.errors import ApiError, invalid
from stratiform.sandbox.core.masks import camel_case
from stratiform.sandbox.core.routing import Router
from stratiform.sandbox.core.store import Json

TABLES = Path(__file__).with_name("tables")
_INTEGERS = {"int32": (-(2**31), 2**31), "uint32": (0, 2**32), "int64": (-(2**63), 2**63), "uint64": (0, 2**64)}
_TEXTS = {
    "string": re.compile(r".*", re.DOTALL),
    "duration": re.compile(r"-?[0-9]{1,12}(\.[0-9]{1,9})?s"),
    "time": re.compile(r"[0-9]{4}-[01][0-9]-[0-3][0-9]T[0-2][0-9](:[0-5][0-9]){2}(\.[0-9]+)?(Z|[+-][0-9]{2}:[0-9]{2})"),
}


class Method(NamedTuple):
    id: str
    request: str | None


class Conventions(NamedTuple):
    """What the discovery document says about one collection."""

    message: str
    methods: dict[str, tuple[str, str | None]]
    """Each standard verb's HTTP method, and the request's field that holds the object, if it is not the whole body."""
    id_argument: str | None
    """The argument of a create that names the new object, such as `secretId`."""
    items_field: str
    has_operations: bool
    output_only: list[str]
    input_only: list[str]
    immutable: list[str]


class Definition:
    def __init__(self, table: Json) -> None:
        self._table = table
        self._messages: dict[str, Json] = table["messages"]

    @functools.cached_property
    def router(self) -> Router[Method]:
        router: Router[Method] = Router()
        for identifier, (method, template, request) in self._table["methods"].items():
            router.add(method, template, Method(identifier, request))
        return router

    def conventions(self, path: str) -> Conventions:
        """`path` is a collection's template, such as "projects/{project}/topics"."""
        return Conventions(**self._table["collections"][re.sub(r"\{.*?\}", "{}", path)])

    def fields(self, message: str) -> Json:
        return self._messages[message]

    def without_blanks(self, value: Any, shape: Any) -> Any:
        """A value as Google gives it back: with no null, empty string, empty list, empty map or unspecified enum."""
        if isinstance(shape, list):
            return [self.without_blanks(item, shape[0]) for item in value]
        if isinstance(shape, dict) and "map" in shape:
            return {key: self.without_blanks(item, shape["map"]) for key, item in value.items() if item is not None}
        if isinstance(shape, dict):
            return "" if value.endswith("_UNSPECIFIED") else value
        if shape not in self._messages:
            return value
        fields = self._messages[shape]
        kept = {name: self.without_blanks(item, fields[name]) for name, item in value.items() if item is not None}
        return {
            name: item
            for name, item in kept.items()
            if item not in ("", []) and not (item == {} and isinstance(fields[name], dict))
        }

    def method(self, method: str, path: str) -> Method | None:
        found = self.router.match(method, path)
        return found[0] if found else None

    def read(self, body: Json, message: str, *, keep_nulls: bool) -> Json:
        """The body as Google's parser leaves it, or a 400."""
        parsed: Json = self._value(body, message, "", keep_nulls)
        return parsed

    def _value(self, value: Any, shape: Any, path: str, keep_nulls: bool) -> Any:
        if isinstance(shape, list):
            # Google takes a single value for a list of one.
            items = enumerate(value if isinstance(value, list) else [value])
            return [self._value(one, shape[0], f"{path}[{at}]", keep_nulls) for at, one in items if one is not None]
        if isinstance(shape, dict) and "enum" in shape:
            return _enum(value, shape, path)
        if isinstance(shape, str) and shape not in self._messages:
            return _scalar(value, shape, path)
        if not isinstance(value, dict):
            raise _wrong(path, value, "an object")
        parsed: Json = {}
        for key, item in value.items():
            name, inner = (key, shape["map"]) if isinstance(shape, dict) else self._field(shape, key, path)
            if item is None:
                if keep_nulls:
                    parsed[name] = None
            elif not (item == "" and isinstance(inner, dict) and "enum" in inner):
                parsed[name] = self._value(item, inner, f"{path}.{name}".lstrip("."), keep_nulls)
        return parsed

    def _field(self, message: str, key: str, path: str) -> tuple[str, Any]:
        fields = self._messages[message]
        for name in (key, camel_case(key)):
            if name in fields:
                return name, fields[name]
        where = f" at '{path}'" if path else ""
        raise invalid(f'Invalid JSON payload received. Unknown name "{key}"{where}: Cannot find field.')


@functools.cache
def table(document: str) -> Json:
    return dict(json.loads((TABLES / f"{document}.json").read_bytes()))


@functools.cache
def definition(document: str, beta: str | None = None) -> Definition:
    """An API's definition, or that of its `beta` version, whose table holds only the differences."""
    if beta is None:
        return Definition(table(document))
    v1, changes = table(document), table(beta)
    messages = {name: _overlaid(v1["messages"].get(name, {}), fields) for name, fields in changes["messages"].items()}
    return Definition({"methods": v1["methods"] | changes.get("methods", {}), "messages": v1["messages"] | messages})


def _overlaid(fields: Json, changes: Json) -> Json:
    return {name: shape for name, shape in (fields | changes).items() if shape is not None}


def _wrong(path: str, value: Any, expected: str) -> ApiError:
    return invalid(f"Invalid value at '{path}': {json.dumps(value)[:100]}. Expected {expected}.")


def _enum(value: Any, shape: Json, path: str) -> str:
    names: list[str] = shape["enum"]
    if isinstance(value, int):
        value = shape.get("numbers", {}).get(str(value), value)
    if isinstance(value, str):
        # Cloud DNS documents `ipv4Only` and `rsasha256`, and also takes `IPV4_ONLY` and `RSASHA256`.
        for name in names:
            if value == name or (name[0].islower() and value.replace("_", "").lower() == name.lower()):
                return name
    raise _wrong(path, value, f"one of {', '.join(names)}")


def _scalar(value: Any, shape: str, path: str) -> Any:
    if shape == "any":
        return value
    if shape == "boolean":
        if isinstance(value, bool) or value in ("true", "false"):
            return value in (True, "true")
        raise _wrong(path, value, "true or false")
    if shape in _TEXTS:
        if isinstance(value, str) and _TEXTS[shape].fullmatch(value):
            return value
        raise _wrong(path, value, f"a {shape}")
    number = _number(value)
    if shape == "number" and number is not None:
        return number
    if shape != "number" and number is not None and number == int(number):
        lowest, beyond = _INTEGERS[shape]
        if lowest <= number < beyond:
            return str(int(number)) if shape.endswith("64") else int(number)
    raise _wrong(path, value, f"a number ({shape})" if shape != "number" else "a number")


def _number(value: Any) -> float | None:
    if isinstance(value, str) and re.fullmatch(r"-?[0-9]{1,20}(\.[0-9]+)?", value):
        return float(value) if "." in value else int(value)
    if isinstance(value, bool) or not isinstance(value, int | float):
        return None
    return value if abs(value) < 1e308 else None
