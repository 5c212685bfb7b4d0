"""What we remember about a resource beside its attributes.

It is a stored format, so a key's name and meaning never change. The engine's keys are here, and a type declares its own
in its `private.py`. A key that this release does not know is kept as it is.
"""

from collections.abc import Mapping
from typing import Any, Generic, Literal, NamedTuple, NotRequired, TypedDict, TypeVar

from stratiform.values import Value, clone

T = TypeVar("T")
VERSION = 1


class PrivateField(NamedTuple, Generic[T]):
    """One key, and the value that it has while it is absent. The value must be JSON."""

    name: str
    default: T


class PrivateState:
    """It is immutable: `set` returns a copy, and so does reading a value."""

    def __init__(self, stored: Mapping[str, Any] | None = None) -> None:
        self._stored = dict(stored or {})

    def __getitem__(self, field: PrivateField[T]) -> T:
        value: T = clone(self._stored.get(field.name, field.default))
        return value

    def set(self, field: PrivateField[T], value: T) -> "PrivateState":
        return self.without(field) if value == field.default else PrivateState(self._stored | {field.name: value})

    def without(self, *fields: PrivateField[Any]) -> "PrivateState":
        names = [field.name for field in fields if field.name in self._stored]
        if not names:
            return self
        return PrivateState({name: value for name, value in self._stored.items() if name not in names})

    def as_dict(self) -> dict[str, Value]:
        return dict(self._stored)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, PrivateState) and self._stored == other._stored

    def __repr__(self) -> str:
        return f"PrivateState({sorted(self._stored)})"


Verb = Literal["create", "update", "delete"]


class PendingOperation(TypedDict):
    verb: Verb
    path: str | None
    """None if Google's response was lost, so that only the object can tell when the work ends."""
    timed_out: NotRequired[bool]


APPLIED = PrivateField("applied", False)
"""We have applied it at least once, as opposed to only adopted or imported it."""
IMPORTING = PrivateField("importing", False)
"""It has not been read since its import."""
IMPORTED = PrivateField("imported", False)
"""It was imported, and state may still lack the arguments that Google does not report."""
FILLED = PrivateField[list[str]]("filled", [])
"""The paths of arguments and blocks that the configuration omits, and whose live value stands."""
GIVEN = PrivateField[list[str]]("given", [])
"""The paths of arguments that the configuration sets, and that Google would own without it."""
OWNED_KEYS = PrivateField[dict[str, list[str]]]("owned_keys", {})
"""By the path of a shared map, the keys that the configuration has set."""
RESOLVED = PrivateField[dict[str, str]]("resolved", {})
"""By path, the configured value that the live value is known to stand for."""
OPERATION = PrivateField[PendingOperation | None]("operation", None)
"""Work that Google accepted, and that we stopped waiting for."""
BROKEN = PrivateField("broken", False)
"""An interrupted create went on to fail, so the object must be replaced."""
RETURN_TO = PrivateField("stopped_from", "")
"""The status that an update took the object out of, and has not brought it back to."""
