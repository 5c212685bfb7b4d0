"""Work that Google has accepted: telling how far it has got, and picking it up after an apply stopped waiting."""

from contextlib import suppress

from stratiform.cloud import ApiError, Deadline, OperationFailed, TimedOut, operations, writes
from stratiform.cloud.operations import Operation
from stratiform.cloud.writes import Progress, SeenToFail
from stratiform.engine.private_state import BROKEN, OPERATION, PendingOperation, PrivateState, Verb
from stratiform.engine.resource_type import ResourceType
from stratiform.engine.session import Lookup, Purpose, Session
from stratiform.schema import Resource, Status
from stratiform.schema.spelling import seconds
from stratiform.values import Json, Problem, State, as_text, dig

_DEFAULT_MINUTES = 20


def deadline_for(session: Session, resource: Resource, state: State, verb: Verb, at_least: float = 0) -> Deadline:
    """The configured timeout of a create, an update or a delete, from now."""
    limit = seconds(as_text(dig(state, f"timeouts.{verb}"))) or 60 * resource.timeouts.get(verb, _DEFAULT_MINUTES)
    return Deadline(max(limit, at_least), session.provider.cloud.stop)


def progress_of_create(status: Status | None, live: Json | None) -> Progress:
    if live is None:
        return Progress.NOT_SEEN
    if status and status.of(live) in status.failed:
        raise SeenToFail((status.detail and dig(live, status.detail)) or f"Its state is {status.of(live)}.")
    return Progress.UNDER_WAY if status and status.of(live) in status.busy else Progress.DONE


def explain_create(kind: ResourceType, lookup: Lookup, failure: OperationFailed | SeenToFail) -> None:
    """Let the type reword a failed create. If it cannot read what it needs, the failure is shown as it is."""
    with suppress(Problem):
        if better := kind.explain_failed_create(lookup, failure):
            failure.summary, failure.detail = better.summary, better.detail


def lost_the_name(failure: Exception) -> bool:
    """Whether a create failed because someone else's object came first."""
    return isinstance(failure, OperationFailed) and "RESOURCE_ALREADY_EXISTS" in failure.codes


def resume(
    kind: ResourceType, session: Session, stored: State, private: PrivateState
) -> tuple[Json | None, PrivateState]:
    """The live object, after its pending operation if we can wait for that. One that still runs stays pending."""
    pending = private[OPERATION]
    assert pending
    verb, gave_up = pending["verb"], pending.get("timed_out")
    lookup = Lookup(session, kind.resource, Purpose.PROGRESS, stored, private, stored)
    try:
        ended = _has_ended(kind, lookup, pending) if gave_up else _wait(kind, lookup, pending)
    except (OperationFailed, SeenToFail) as failure:
        if verb == "create":
            explain_create(kind, lookup, failure)
        session.diagnostics.warn(f"An earlier {verb} failed", failure.detail)
        if verb == "create" and lost_the_name(failure):
            return None, private.without(OPERATION)
        ended, gave_up = True, False
        private = private.set(BROKEN, True) if verb == "create" else private
    lookup.deadline = None
    live = kind.fetch(lookup)
    if not ended:
        session.diagnostics.warn(f"An earlier {verb} is still running", "Google refuses other changes until it ends.")
        return live, private
    if gave_up and verb == "create" and live is not None:
        advice = session.provider.remedies.keep_late_create(kind.resource)
        session.diagnostics.warn(f"{stored['id']} was created after all", advice)
    return live, private.without(OPERATION)


def _progress(kind: ResourceType, lookup: Lookup, verb: Verb) -> Progress:
    live = kind.fetch(lookup)
    if verb == "create" and live is not None:
        return progress_of_create(kind.create_status(lookup.state), live)
    return Progress.UNDER_WAY if live is not None and kind.resource.busy(live) else Progress.DONE


def _wait(kind: ResourceType, lookup: Lookup, pending: PendingOperation) -> bool:
    lookup.deadline = deadline_for(lookup, kind.resource, lookup.state, pending["verb"])
    operation = Operation(pending["path"], Json({})) if pending["path"] else None
    try:
        writes.finish(lookup.api, operation, lambda: _progress(kind, lookup, pending["verb"]))
    except TimedOut:
        return False
    return True


def _has_ended(kind: ResourceType, lookup: Lookup, pending: PendingOperation) -> bool:
    """Look once, without waiting, since its time limit has passed already."""
    if pending["path"]:
        with suppress(ApiError):
            operation = operations.poll(lookup.api, pending["path"], block=False)
            operation.raise_if_failed()
            return operation.done
    return _progress(kind, lookup, pending["verb"]) is Progress.DONE
