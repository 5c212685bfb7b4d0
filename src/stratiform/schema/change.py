"""What editing an argument does: it is patched, replaces the resource, or is local."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from enum import Enum
from typing import TYPE_CHECKING, Any, Final, NamedTuple

from stratiform.values import Path, Value

if TYPE_CHECKING:
    from stratiform.schema.field import Field


class Unsent(Enum):
    REPLACE = "replace"
    LOCAL = "local"


REPLACE: Final = Unsent.REPLACE
LOCAL: Final = Unsent.LOCAL


class Patch:
    """One in-place request. Changed fields that name the same Patch object travel together.

    The body and the mask both hold the fields on which `update=` was written: on a block, that is the whole block.
    """

    def __init__(
        self,
        *,
        order: int = 0,
        method: str = "PATCH",
        suffix: str = "",
        whole: bool = False,
        query: Mapping[str, str] | None = None,
        send: Callable[[Any], None] | None = None,
    ) -> None:
        self.order = order
        """Lower goes first; ties keep the declaration's order."""
        self.method = method
        self.suffix = suffix
        """Added to the object's path, such as `/setLabels`."""
        self.whole = whole
        """Send the whole object rather than what changed."""
        self.query = query or {}
        """Query parameter to the top-level argument that holds its value."""
        self.send = send
        """Takes the engine's `Update` and sends it, when one plain request will not do."""


class Change(NamedTuple):
    field: Field
    path: Path
    old: Value
    new: Value
