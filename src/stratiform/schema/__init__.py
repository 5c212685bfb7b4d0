"""The vocabulary of declarations."""

from stratiform.schema.attributes import Attribute, Attributes
from stratiform.schema.change import LOCAL, REPLACE, STATUS, STATUS_CHANGE, Body, Patch
from stratiform.schema.codecs import Codec, Scope
from stratiform.schema.common import deletion_policy, labels, project
from stratiform.schema.constructors import block, blocks, flag, integer, mapping, number, string_set, strings, text
from stratiform.schema.field import SERVER, Change, Field, FromProvider, Kind, Read
from stratiform.schema.methods import Method, RequestId, Response
from stratiform.schema.resource import Declaration, Resource, Status, as_data_source

__all__ = [
    "LOCAL",
    "REPLACE",
    "SERVER",
    "STATUS",
    "STATUS_CHANGE",
    "Attribute",
    "Attributes",
    "Body",
    "Change",
    "Codec",
    "Declaration",
    "Field",
    "FromProvider",
    "Kind",
    "Method",
    "Patch",
    "Read",
    "RequestId",
    "Resource",
    "Response",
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
