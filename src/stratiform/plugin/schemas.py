"""Declarations as protocol schemas."""

import json

from stratiform.plugin.wire import Message
from stratiform.schema import Declaration, Field, Kind, Resource
from stratiform.schema.field import terraform_type, walk


def schema(declaration: Declaration) -> Message:
    version = declaration.version if isinstance(declaration, Resource) else 0
    return {"version": version, "block": _block(declaration.fields, declaration.doc)}


def _block(fields: tuple[Field, ...], doc: str) -> Message:
    return {
        "description": doc,
        "attributes": [_attribute(field) for field in fields if field.output or not field.fields],
        "block_types": [_nested_block(field) for field in fields if field.fields and not field.output],
    }


def _nested_block(field: Field) -> Message:
    return {
        "type_name": field.name,
        "block": _block(field.fields, field.doc),
        "nesting": _nesting(field),
        "min_items": field.min_items or int(field.required),
        "max_items": field.max_items,
    }


def _nesting(field: Field) -> str:
    return {Kind.OBJECT: "SINGLE", Kind.MAP: "MAP"}.get(field.kind, "SET" if field.as_set else "LIST")


def _attribute(field: Field) -> Message:
    attribute: Message = {
        "name": field.name,
        "description": field.doc,
        "required": field.required and not field.output,
        "optional": not field.required and not field.output,
        "computed": field.computed,
        "sensitive": field.sensitive,
        "deprecated": field.deprecated,
    }
    # Only a nested type can mark one of its parts as sensitive. Upstream has none, so only our own fields may.
    if field.not_in_upstream and any(child.sensitive for child in walk(field.fields)):
        parts = [_attribute(child) for child in field.fields]
        return attribute | {"nested_type": {"nesting": _nesting(field), "attributes": parts}}
    return attribute | {"type": json.dumps(terraform_type(field)).encode()}
