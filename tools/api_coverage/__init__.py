"""Which of the writable fields in Google's discovery documents each resource type has an argument for.

`reasons/TYPE.toml` names the type's API schema, and gives a reason for each field that no declaration maps to. Its
table `sent_by_code` gives the `api=` of a block whose declaration has none, because the type's own code sends it.
"""

import re
import tomllib
from functools import cache
from pathlib import Path
from typing import NamedTuple

from stratiform.catalog import RESOURCES
from stratiform.cloud import SERVICES
from tools.compile_tables import load

REASONS = Path(__file__).with_name("reasons")
TYPES = [name for name in RESOURCES if name.startswith("google_")]
KINDS = {"covered": "Set another way", "unsettable": "Not for users to set", "missing": "No argument"}
"""The names of a file's tables, and how the reference heads each."""
_OUTPUT_ONLY = re.compile(r"\[output only\]|(^|\. )output only\b", re.IGNORECASE)


class Declared(NamedTuple):
    path: str
    """The argument's."""
    is_whole: bool
    """It is not a block, so it stands for everything under its API path."""
    is_beta: bool
    is_only_in_v1: bool


class Reason(NamedTuple):
    kind: str
    why: str
    fields: list[str]


@cache
def _file(type_name):
    return tomllib.loads((REASONS / f"{type_name}.toml").read_text())


def reasons(type_name):
    return [Reason(kind, **entry) for kind in KINDS for entry in _file(type_name).get(kind, [])]


@cache
def document(service, *, beta=False):
    return load(f"{service}.{SERVICES[service].beta if beta and SERVICES[service].beta else 'v1'}")


def declared(type_name):
    """By API path, the argument or block that is sent there."""
    sent_by_code = _file(type_name).get("sent_by_code", {})

    def visit(fields, above, parent):
        for field in fields:
            if (field.api is not None or field.path in sent_by_code) and field.compared:
                own = sent_by_code[field.path].split(".") if field.path in sent_by_code else field.keys
                versions = parent.is_beta or field.beta, parent.is_only_in_v1 or field.not_in_beta
                keys, argument = (*above, *own), Declared(field.path, not field.fields, *versions)
                if own:
                    yield ".".join(keys), argument
                yield from visit(field.fields, keys, argument)

    return dict(visit(RESOURCES[type_name].resource.fields, (), Declared("", False, False, False)))


def _properties(schemas, schema):
    schema = schema.get("items", schema)
    return (schemas[schema["$ref"]] if "$ref" in schema else schema).get("properties", {})


def exists(type_name, path, *, beta):
    schemas = document(RESOURCES[type_name].resource.service, beta=beta)["schemas"]
    schema = schemas[_file(type_name)["schema"]]
    for key in path.split("."):
        schema = _properties(schemas, schema).get(key, {})
    return bool(schema)


def writable(type_name, *, beta):
    """Each writable field's API path, and whether it is declared. An object with nothing declared in it counts once."""
    schemas, ours = document(RESOURCES[type_name].resource.service, beta=beta)["schemas"], declared(type_name)

    def visit(schema, above):
        for key, inner in sorted(_properties(schemas, schema).items()):
            path = above + key
            if inner.get("readOnly") or _OUTPUT_ONLY.search(inner.get("description", "")):
                continue
            if path in ours and ours[path].is_whole:
                yield path, True
            elif any(each.startswith(f"{path}.") for each in ours):
                yield from visit(inner, f"{path}.")
            else:
                yield path, False

    return dict(visit(schemas[_file(type_name)["schema"]], ""))


def fields(type_name):
    """The same for v1 and the beta API together."""
    return writable(type_name, beta=True) | writable(type_name, beta=False)
