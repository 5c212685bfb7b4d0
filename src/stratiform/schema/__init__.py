"""The vocabulary of declarations."""

from stratiform.schema.change import LOCAL, REPLACE, Change, Patch
from stratiform.schema.codecs import Codec, Scope
from stratiform.schema.common import deletion_policy, labels, project
from stratiform.schema.constructors import (
    block,
    blocks,
    flag,
    integer,
    mapping,
    number,
    string_set,
    strings,
    text,
)
from stratiform.schema.field import SERVER, Field, FromProvider, Kind, Read
from stratiform.schema.resource import Declaration, Resource, Status, as_data_source

__all__ = [
    "LOCAL",
    "REPLACE",
    "SERVER",
    "Change",
    "Codec",
    "Declaration",
    "Field",
    "FromProvider",
    "Kind",
    "Patch",
    "Read",
    "Resource",
    "Scope",
    "Status",
    "as_data_source",
    "block",
    "blocks",
    "deletion_policy",
    "flag",
    "integer",
    "labels",
    "mapping",
    "number",
    "project",
    "string_set",
    "strings",
    "text",
]
