"""A write that happens once and is seen through, whatever the network does."""

import uuid
from collections.abc import Callable
from enum import Enum

from stratiform.cloud import operations
from stratiform.cloud.client import Client, Query
from stratiform.cloud.errors import ApiError, TimedOut
from stratiform.cloud.operations import Operation
from stratiform.cloud.retry import with_retries
from stratiform.schema import Method, RequestId, Response
from stratiform.values import Json, Problem

_FAILED_POLLS_BEFORE_READING = 3
_ECHOES = (400, 404, 409, 412)
"""How Google refuses a write that it has made, or is making, already."""


class Progress(Enum):
    NOT_SEEN = "not seen"
    UNDER_WAY = "under way"
    DONE = "done"


class SeenToFail(Problem):
    """A write has failed, and only the object could tell."""

    def __init__(self, reason: str) -> None:
        super().__init__("Google could not finish the operation", reason)


Witness = Callable[[], Progress]
"""Reads the object itself to tell how far a write has got. It raises SeenToFail if the object shows a failure."""


def has_operation(method: Method) -> bool:
    return method.response not in (Response.OBJECT, Response.EMPTY)


def start(
    client: Client,
    method: Method,
    path: str,
    body: Json | None,
    query: Query,
    witness: Witness | None,
    *,
    once: bool = False,
) -> Json | None:
    """Send a write until Google accepts it, or only `once`. None means that it did, but that its response was lost."""
    query = dict(query or {})
    repeatable = method.request_id is not None
    if method.request_id is RequestId.BODY:
        body = Json({**(body or {}), "requestId": str(uuid.uuid4())})
    elif repeatable:
        query["requestId"] = str(uuid.uuid4())
    doubts = 0
    unsettled: ApiError | None = None

    def attempt() -> Json | None:
        nonlocal doubts, unsettled
        try:
            response = client.send(method.http, path, body, query)
            if has_operation(method) and not operations.operation_in(response, method.response, path):
                raise ApiError(method.http, path, 200, None, "the reply should have named an operation, and did not.")
            return response
        except ApiError as error:
            doubts += error.uncertain
            unsettled = error if error.uncertain else unsettled
            # A repeat with the same requestId gives the operation itself, which tells more than the object does.
            if not doubts or (repeatable and doubts == 1 and error.transient):
                raise
            progress = _consult(witness)
            if progress is Progress.NOT_SEEN:
                unsettled = None
            elif progress or (witness and unsettled and error.status in _ECHOES):
                return None
            raise
        finally:
            client.cloud.lists.invalidate()

    client.deadline.sleep(0)
    try:
        return attempt() if once else with_retries(attempt, client.deadline)
    except ApiError as error:
        # A later refusal does not show that an earlier attempt did nothing.
        raise unsettled or error from None


def finish(client: Client, operation: Operation | None, witness: Witness | None) -> Json:
    """Wait for an accepted write: by its operation, or by the object when there is none or polling keeps failing.

    Returns the finished operation, or nothing if only the object told.
    """
    failed_polls = 0
    trouble = ""
    began = False
    try:
        for _ in operations.rounds(client):
            if operation and not operation.done:
                try:
                    operation, failed_polls, trouble = operations.poll(client, operation.path), 0, ""
                except ApiError as error:
                    failed_polls += 1
                    trouble = f" The last poll failed: {error.detail}"
                    # With refused credentials the object cannot be read either.
                    hopeless = error.status == 401 or (witness is None and not error.transient)
                    if hopeless and failed_polls >= _FAILED_POLLS_BEFORE_READING:
                        raise
                    client.deadline.sleep(max(error.retry_after, min(0.05 * failed_polls, 10)))
            if operation and operation.done:
                operation.raise_if_failed()
                return operation.answer
            if operation is None or failed_polls >= _FAILED_POLLS_BEFORE_READING:
                progress = _consult(witness)
                if progress is Progress.DONE:
                    return Json({})
                if progress is Progress.NOT_SEEN and operation is None:
                    raise SeenToFail("Its response was lost, and it left no change.")
                if progress is Progress.NOT_SEEN and operation and began:
                    raise SeenToFail(f"Operation {operation.path} ended, and left no change.{trouble}")
                began = began or progress is Progress.UNDER_WAY
    finally:
        client.cloud.lists.invalidate()
    waited_for = f"Operation {operation.path}" if operation else "The work"
    detail = f"{waited_for} was still running after {client.deadline.seconds:g} s, and may yet succeed.{trouble}"
    raise TimedOut("Timed out waiting for Google", detail)


def _consult(witness: Witness | None) -> Progress | None:
    try:
        return witness() if witness else None
    except ApiError:
        return None
