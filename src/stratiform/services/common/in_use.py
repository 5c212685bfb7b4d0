"""Explaining a delete that Google refuses because something still uses the object."""

import re

from stratiform.cloud import ApiError, OperationFailed
from stratiform.engine import Lookup
from stratiform.values import Problem

_IN_USE = {"resourceInUseByAnotherResource", "RESOURCE_IN_USE_BY_ANOTHER_RESOURCE"}
_SAYS_IN_USE = re.compile(r"\b(in use|being used) by\b")


def in_use_message(failure: Problem) -> str | None:
    """Google's message, which names the user, if that is why it refused."""
    # Only Compute Engine gives a reason code. The other APIs say it in the message.
    if isinstance(failure, ApiError) and (failure.reasons & _IN_USE or _SAYS_IN_USE.search(failure.message)):
        return failure.message
    return failure.reason if isinstance(failure, OperationFailed) and failure.codes & _IN_USE else None


def explain_in_use(lookup: Lookup, failure: Problem) -> Problem | None:
    message = in_use_message(failure)
    if message is None:
        return None
    detail = (
        f"{message}\n\nDelete that first, or move it elsewhere. To replace {lookup.state['id']} while it is in use, "
        f"give the new one another name and {lookup.provider.remedies.create_first}."
    )
    return Problem("The resource is in use", detail)
