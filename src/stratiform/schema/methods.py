"""An API method that writes: where it is sent, and what it answers with."""

from enum import Enum, auto
from typing import NamedTuple


class Response(Enum):
    OBJECT = auto()
    """The work is done, and this is the object."""
    EMPTY = auto()
    """The work is done, and there is nothing to show."""
    OPERATION = auto()
    """A long-running operation, as most of Google's APIs have them."""
    COMPUTE_OPERATION = auto()
    DNS_CHANGE = auto()
    DNS_OPERATION = auto()


class RequestId(Enum):
    """Where a method takes the `requestId` that makes Google do a repeated write only once."""

    QUERY = auto()
    BODY = auto()


class Method(NamedTuple):
    http: str
    path: str
    """`{self}` is the object's path, `{parent}` is its collection's, and any other name is a top-level argument."""
    response: Response
    request_id: RequestId | None = None
    fingerprint: str = ""
    """The dotted path of a fingerprint in the live object. The body carries a fresh one, under the path's last name."""
    mask: bool = False
    """Whether it names the fields to change in `updateMask`. Without a mask, a null clears a field."""
