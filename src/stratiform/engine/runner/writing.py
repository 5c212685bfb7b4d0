"""The steps that write: a create, a change, a delete, and a write that is sent only once."""

from collections.abc import Callable
from contextlib import suppress

from stratiform.cloud import ApiError, OperationFailed, TimedOut, operations, writes
from stratiform.cloud.writes import Progress, SeenToFail
from stratiform.engine.identity import name_taken
from stratiform.engine.pending import progress_of_create
from stratiform.engine.private_state import OPERATION, PendingOperation
from stratiform.engine.runner.run import Run
from stratiform.engine.steps import Await, Create, Delete, Send, Step
from stratiform.schema import Status
from stratiform.values import Json, dig, lookup

_ATTEMPTS_AT_A_FINGERPRINT = 4


def create(run: Run, step: Create) -> Json:
    """Look before creating, since only then does finding the object after a lost response prove that it is ours."""
    method, status = run.resource.create, run.kind.create_status(run.planned)
    assert method
    try:
        if run.find() is not None:
            raise name_taken(run.resource, run.planned, run.session.provider.remedies)
        run.name_was_free = True
    except ApiError as error:
        # The right to read may come only with the object, and a requestId proves nearly as much.
        if error.status != 403 or not method.request_id:
            raise
        run.name_unchecked = True

    def witness() -> Progress:
        ours = run.name_was_free or run.private[OPERATION]
        return progress_of_create(status, run.find() if ours else None)

    response = run.write(method, "", step.body, step.query, witness)
    return _follow(run, status) if status and not writes.has_operation(method) else response


def _follow(run: Run, status: Status) -> Json:
    """Wait for a create that has no operation by reading the object, and return that once its status has settled."""
    # Recorded first, so that state has it if we stop waiting.
    run.private = run.private.set(OPERATION, PendingOperation(verb="create", path=None))
    own = run.lookup()
    for _ in operations.rounds(own.api):
        try:
            live = run.find()
        except ApiError as error:
            if not error.transient:
                raise
            seen = f"The last read failed: {error.detail}"
            continue
        seen = f"It was last seen as {status.of(live)}."
        if live is None or status.of(live) not in status.busy:
            run.private = run.private.without(OPERATION)
            if live is None:
                raise SeenToFail(f"{own.path} was deleted before its create was seen to end.")
            progress_of_create(status, live)
            return live
    detail = f"{own.path} was not ready after {own.api.deadline.seconds:g} s, and may yet succeed. {seen}"
    raise TimedOut("Timed out waiting for Google", detail)


def delete(run: Run, step: Delete) -> Json:
    method, status = run.resource.delete, run.resource.status
    assert method
    if status and status.blocks_delete and not step.target:
        # Someone who may delete it but not read it gets Google's own verdict.
        with suppress(ApiError):
            for _ in operations.rounds(run.lookup().api):
                with run.separate_deadline():
                    live = run.find()
                if status.of(live) not in status.blocks_delete:
                    break
            else:
                raise run.still_busy(live)

    def witness() -> Progress:
        live = run.find(step.target)
        return Progress.DONE if live is None else Progress.UNDER_WAY if run.resource.busy(live) else Progress.NOT_SEEN

    return run.write(method, step.target, None, step.query, witness)


def change(run: Run, step: Step, enter: Callable[[Json, str], bool]) -> Json:
    """Send a write unless it is done. `enter` takes the object to a status, and says whether it had to."""

    def witness() -> Progress:
        live = run.live(step.target)
        if not step.target and run.resource.busy(live):
            return Progress.UNDER_WAY
        done = step.done(live) if step.done else run.private[OPERATION]
        return Progress.DONE if done else Progress.NOT_SEEN

    skippable, stale = step.done if step.skip_if_done else None, 0
    while True:
        live = run.live(step.target) if step.target else run.at_rest()
        if skippable and skippable(live):
            return Json({})
        if step.needs and enter(run.at_rest() if step.target else live, step.needs):
            live = run.live(step.target)
        query = step.query(live) if callable(step.query) else step.query
        try:
            return run.write(step.method, step.target, _body(step, live), query, witness)
        except (ApiError, OperationFailed) as failure:
            stale += 1
            if _is_stale(failure) and stale < _ATTEMPTS_AT_A_FINGERPRINT:
                continue
            # Someone else may have started an operation, or made this very change, since our read.
            progress = None
            if isinstance(failure, ApiError) and failure.status == 400 and not run.private[OPERATION]:
                with suppress(ApiError):
                    progress = witness()
            if progress is Progress.DONE and skippable:
                return Json({})
            if progress is not Progress.UNDER_WAY:
                raise


def send(run: Run, step: Send) -> Json:
    own = run.lookup()
    response = writes.start(own.api, step.method, own.path_of(step.method), step.body, {}, None, once=True)
    assert response is not None, "only a witness can stand in for a response"
    run.accepted = True
    return response


def finish(run: Run, step: Await) -> Json:
    path = run.lookup().path_of(step.method)
    return run.finish(step.method, path, step.response, lambda: Progress.DONE if step.done() else Progress.NOT_SEEN)


def _body(step: Step, live: Json) -> Json | None:
    body = step.body(live) if callable(step.body) else step.body
    if fingerprint := step.method.fingerprint:
        return Json({**(body or {}), fingerprint.rpartition(".")[2]: dig(lookup(live, step.part), fingerprint)})
    return body


def _is_stale(failure: ApiError | OperationFailed) -> bool:
    unmet = failure.status == 412 if isinstance(failure, ApiError) else "CONDITION_NOT_MET" in failure.codes
    return unmet and "fingerprint" in failure.detail.lower()
