"""One of Compute's many verbs that change a part of a VM, sent only if the VM needs it."""

from collections.abc import Callable
from typing import Any

from stratiform.cloud import ApiError, OperationFailed
from stratiform.cloud.client import Query
from stratiform.cloud.writes import Progress
from stratiform.engine import Call, Update
from stratiform.engine.update import took
from stratiform.schema import Change, Read
from stratiform.values import Json, Problem

_ATTEMPTS_AT_A_FINGERPRINT = 4


def current(call: Call, path: str = "") -> Json:
    """The VM, or the disk at a path, as it is now."""
    live = call.api.find(path or call.path)
    if live is None:
        raise Problem("The resource is gone", f"{path or call.path} was deleted after the plan was made. Plan again.")
    return live


def ensure(
    call: Call,
    done: Callable[[Json], object],
    verb: str,
    body: Callable[[Json], Json] | None = None,
    query: Query = None,
    *,
    method: str = "POST",
    path: str = "",
) -> None:
    """`done` and `body` see the live object, so that a fingerprint is fresh and a lost answer can be told."""
    path = path or call.path

    def witness() -> Progress:
        return Progress.DONE if done(current(call, path)) else Progress.NOT_SEEN

    for attempts_left in reversed(range(_ATTEMPTS_AT_A_FINGERPRINT)):
        live = current(call, path)
        try:
            if not done(live):
                call.write(method, f"{path}/{verb}".rstrip("/"), body(live) if body else None, query, witness)
        except (ApiError, OperationFailed) as error:
            stale = error.status == 412 if isinstance(error, ApiError) else "CONDITION_NOT_MET" in error.codes
            if not (stale and attempts_left and "fingerprint" in error.detail.lower()):
                raise
        else:
            return


def set_or_restore(call: Call, what: str, change: Callable[[list[Any]], None], old: list[Any], new: list[Any]) -> None:
    """Change a list by removals and then additions. If Google refuses one of them, put the old members back."""
    try:
        change(new)
    except (ApiError, OperationFailed):
        try:
            change(old)
        except Problem as failure:
            call.diagnostics.warn(f"The VM's {what} could not be put back", failure.detail)
        raise


def shows(call: Call, changes: list[Change]) -> Callable[[Json], bool]:
    """For `ensure`: whether a VM has these changes."""

    def done(live: Json) -> bool:
        observed = call.decode(live, call.state)
        return all(took(change, observed) for change in changes if change.field.read is not Read.NEVER)

    return done


def change_by(update: Update, verb: str, body: Callable[[Json], Json], *, method: str = "POST") -> None:
    ensure(update.call, shows(update.call, update.changes), verb, body, method=method)
