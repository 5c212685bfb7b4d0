"""What we remember about the record sets that a resource owns."""

from typing import TypedDict

from stratiform.engine import PrivateField


class Unconfirmed(TypedDict):
    """A change that was sent, and whose response did not come."""

    digest: str
    after: int | None
    """The zone's newest change before it was sent, or None if the history cannot be read."""
    written: list[str]
    created: list[str]
    """Those of `written` that did not exist before. They are ours only if the change was made."""


class Claims(TypedDict, total=False):
    """When each record set became ours. A record set's key is `NAME/TYPE`."""

    changes: dict[str, int]
    """For each key, the id of our last change to it. -1 means that our attempt to create it did nothing."""
    first_read: int
    """The zone's newest change when we first read record sets that we had not written, as after an import."""
    inherited: bool
    """A release that kept no claims wrote them, so they may have been taken over before `first_read`."""
    unconfirmed: Unconfirmed


CLAIMS = PrivateField[Claims | None]("dns", None)
"""It is absent from the state of the first release, and from that of another provider."""
