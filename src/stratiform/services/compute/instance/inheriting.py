"""Turning a template's field into the VM's override of it."""

from collections.abc import Mapping

from stratiform.schema import SERVER, Field, Kind
from stratiform.schema.field import bind


def inheriting(field: Field, changes: Mapping[str, Mapping[str, object]] | None = None, path: str = "") -> Field:
    """Whatever is omitted is the template's, so nothing has a default, and false must be sent to count.

    `changes` has further options by dotted path within the field, and "" for the field itself.
    """
    children = (inheriting(child, changes, f"{path}.{child.name}".lstrip(".")) for child in field.fields)
    field = field._replace(fields=tuple(children))
    if changes is not None:
        field = field._replace(**{"swallowed": False, **changes.get(path, {})})  # type: ignore[arg-type]
    if field.required or field.output:
        return field
    return field._replace(default=SERVER, send_zero=field.send_zero or field.kind is Kind.FLAG)


def bound(field: Field) -> Field:
    """A field as it is at the top of a resource, for encoding or decoding it alone."""
    return bind([field], Field("", "", Kind.OBJECT, ""))[0]
