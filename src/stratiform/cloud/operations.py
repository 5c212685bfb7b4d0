"""Google's kinds of long-running operation, behind one."""

import time
from collections.abc import Iterator
from typing import NamedTuple

from stratiform.cloud.client import Client
from stratiform.cloud.errors import OperationFailed
from stratiform.schema import Response
from stratiform.schema.spelling import relative
from stratiform.values import Json

_COMPUTE_WAIT_SECONDS = 150


class Operation(NamedTuple):
    path: str
    answer: Json

    @property
    def done(self) -> bool:
        return bool(self.answer.get("done")) or str(self.answer.get("status")).lower() == "done"

    def raise_if_failed(self) -> None:
        if error := self.answer.get("error"):
            raise OperationFailed(self.path, error)


def operation_in(response: Json, kind: Response, path: str) -> Operation | None:
    """The operation in the response to a write at this path, or None if it holds none."""
    match kind, response:
        case Response.OPERATION, {"name": name}:
            return Operation(name, response)
        case Response.COMPUTE_OPERATION, {"selfLink": link}:
            return Operation(relative(link), response)
        case Response.DNS_CHANGE, {"id": number}:
            return Operation(f"{path}/{number}", response)
        case Response.DNS_OPERATION, {"id": number}:
            return Operation(f"{path}/operations/{number}", response)
    return None


def poll(client: Client, path: str, *, block: bool = True) -> Operation:
    """One look at an operation. With `block`, an API that can do so holds the call until the operation ends."""
    if client.service.blocking_polls and block:
        answer = client.deadline.abandonable(lambda: client.send("POST", f"{path}/wait", timeout=_COMPUTE_WAIT_SECONDS))
    else:
        answer = client.deadline.abandonable(lambda: client.send("GET", path))
    return Operation(path, answer or Json({}))


def rounds(client: Client) -> Iterator[None]:
    """Yields at once, and then whenever it is time to look again, until the deadline.

    With no `poll_interval`, an end is noticed within 250 ms or 5% of the time so far, and never later than 10 s.
    """
    started = time.monotonic()
    warming_up = 0.02
    while True:
        began = time.monotonic()
        yield
        if not client.deadline.remaining:
            return
        gap = client.cloud.access.poll_interval or min(warming_up, max(0.2, 0.04 * (began - started)), 9.0)
        warming_up = min(2 * warming_up, 9.0)
        client.deadline.sleep(max(0.0, gap - (time.monotonic() - began)))
