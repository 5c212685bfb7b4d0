"""What editing an argument does: it is patched, replaces the resource, or is local."""

from collections.abc import Callable, Mapping
from enum import Enum, auto
from typing import Any, Final

from stratiform.schema.methods import Method


class Unsent(Enum):
    REPLACE = "replace"
    LOCAL = "local"


REPLACE: Final = Unsent.REPLACE
LOCAL: Final = Unsent.LOCAL


class Body(Enum):
    """What a patch sends. A field counts as changed at the level where `update=` was written, such as a whole block."""

    CHANGED = auto()
    """The changed fields."""
    GROUP = auto()
    """Every field that names this patch, for settings that depend on each other."""
    WHOLE = auto()
    """The whole planned object, with the live object's undeclared fields."""
    LIVE = auto()
    """The whole live object, with the changed fields laid over it."""


class Patch:
    """One in-place request. Changed fields that name the same Patch object travel together."""

    def __init__(
        self,
        api_method: Method | None = None,
        *,
        order: int = 0,
        needs: str | None = None,
        body: Body = Body.CHANGED,
        part: str = "",
        always: tuple[str, ...] = (),
        query: Mapping[str, str] | None = None,
        removes_first: bool = False,
        method: str = "PATCH",
        suffix: str = "",
        whole: bool = False,
        send: Callable[[Any], None] | None = None,
    ) -> None:
        self.api_method = api_method
        """None if the type makes this patch's steps itself."""
        self.order = order
        """Lower goes first; ties keep the declaration's order."""
        self.needs = needs
        """The status that the object must be in. The runner takes it there, and back afterwards."""
        self.body = body
        self.part = part
        """The key of the one part of the object that is the request's body, such as `scheduling`."""
        self.always = always
        """Top-level fields of the API that the body repeats although they do not change."""
        self.query = query or {}
        """Query parameter to the top-level argument that holds its value."""
        self.removes_first = removes_first
        """Google refuses to add and remove members of a list in one request, so the removals go first."""
        # Only `engine.Update` reads these four.
        self.method, self.suffix, self.whole, self.send = method, suffix, whole, send

    @property
    def overwrites(self) -> bool:
        """Whether Google replaces the object, or one part of it, with the body."""
        return self.body in (Body.WHOLE, Body.LIVE) or bool(self.part)


STATUS: Final = Patch(order=1000)
"""The `update=` of the argument that holds the wanted status, such as RUNNING. It is reached after all patches."""
STATUS_CHANGE: Final = "<status>"
"""For `unknown_when`: a change of the wanted status, or any change whose patch `needs` a status."""
