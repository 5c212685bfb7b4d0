"""Carrying out a plan, so that state and the cloud agree however it ends.

A successful apply only fills in unknowns. A failed one returns what was observed.
"""

from stratiform.cloud import ApiError, Interrupted, OperationFailed
from stratiform.cloud.writes import SeenToFail
from stratiform.engine.decode import fill
from stratiform.engine.diff import mirror
from stratiform.engine.equivalence import is_applied
from stratiform.engine.identity import id_of, name_taken
from stratiform.engine.pending import explain_create, lost_the_name
from stratiform.engine.private_state import APPLIED, IMPORTED, OPERATION, PendingOperation, PrivateState
from stratiform.engine.provider import Provider
from stratiform.engine.reading import Outcome, observe
from stratiform.engine.reconcile import steps_for
from stratiform.engine.resource_type import ResourceType
from stratiform.engine.runner.run import Run
from stratiform.engine.runner.stepping import Runner
from stratiform.engine.session import Purpose
from stratiform.schema import Read
from stratiform.values import Diagnostics, Problem, State, describe

_NOTHING = State({})


def apply(
    kind: ResourceType, provider: Provider, prior: State | None, planned: State | None, private: PrivateState
) -> Outcome:
    """`prior` is None for a create, and `planned` is None for a delete."""
    run = Run(kind, provider, prior, planned, private)
    run.start_clock()
    try:
        run.choose_api()
        Runner(run).run(steps_for(kind, provider.settings, prior, planned, private))
    except Exception as failure:
        state = {"create": _failed_create, "update": _failed_update, "delete": _failed_delete}[run.verb](run, failure)
    else:
        state = None if planned is None else _completed(run)
    if state is not None:
        state["id"] = id_of(run.resource, state)
        mirror(run.resource.aliases, state)
    # A failed delete had no configuration, so nothing has noted which omitted arguments stand.
    if state is not None and planned is not None:
        run.private = run.private.set(APPLIED, True)
    return Outcome(state, run.private, run.session.diagnostics)


def _completed(run: Run) -> State:
    sent = run.transition.changes
    run.private = run.private.without(IMPORTED)
    observed = _read_back(run)
    # A cleared argument is not checked, since Google may put a default in its place.
    checked = [change for change in sent if change.new and change.field.read is not Read.NEVER]
    if observed and (missed := [f"`{describe(each.path)}`" for each in checked if not is_applied(each, observed)]):
        detail = f"The update succeeded, but {', '.join(missed)} still differs from the configuration."
        run.session.diagnostics.error("Google did not apply a change", detail)
        return observed
    return fill(run.resource.fields, run.planned, observed or run.prior or _NOTHING)


def _read_back(run: Run) -> State | None:
    """Read the object after a write that succeeded. Nothing that goes wrong here may fail the apply."""
    run.session.deadline = None
    lookup = run.lookup(Purpose.UPDATED if run.prior else Purpose.CREATED)
    try:
        live = run.kind.fetch(lookup)
        if live is None:
            raise Problem("Not found", "Google does not show it yet.")
        state, run.private = observe(run.kind, lookup, live)
    except Exception as failure:
        reason = Diagnostics()
        reason.report(failure)
        detail = f"{reason[0].detail}\n\nThe {run.verb} succeeded. The next plan fills in what is missing from state."
        run.session.diagnostics.warn("The resource could not be read back", detail)
        return None
    return state


def _failed_create(run: Run, failure: Exception) -> State | None:
    diagnostics = run.session.diagnostics
    refused = isinstance(failure, ApiError) and not failure.uncertain and not run.accepted
    conflict = refused and isinstance(failure, ApiError) and failure.status == 409 and not failure.throttled
    if conflict or lost_the_name(failure):
        # Google says the same of a part of the object, or of another that the create would have made.
        taken = name_taken(run.resource, run.planned, run.session.provider.remedies)
        diagnostics.report(failure if _is_gone(run) else taken)
        return None
    state = None
    if run.accepted or (run.name_was_free and not refused):
        state = _what_exists(run, failure)
    elif run.name_unchecked and not refused:
        detail = (
            "Google's response never came, and the name could not be read beforehand, so an object that has it now may "
            "be someone else's. If it exists, the next apply changes nothing and shows how to import it."
        )
        diagnostics.warn("The resource may exist, and is not in state", detail)
    if state is not None and not run.accepted and not isinstance(failure, SeenToFail):
        # No response came, so the next read can only wait for the object itself.
        run.private = run.private.set(OPERATION, PendingOperation(verb="create", path=None))
    if state is not None and isinstance(failure, OperationFailed | SeenToFail):
        explain_create(run.kind, run.lookup(), failure)
    _report(run, failure, in_state=state is not None)
    return state


def _failed_update(run: Run, failure: Exception) -> State | None:
    _report(run, failure, in_state=True)
    return _what_exists(run, failure) or fill(run.resource.fields, run.applied_so_far, _NOTHING)


def _failed_delete(run: Run, failure: Exception) -> State | None:
    run.planned = run.applied_so_far
    # The 404 may have been for something else, such as the operation.
    missing = isinstance(failure, ApiError) and failure.not_found
    if (missing or isinstance(failure, OperationFailed)) and _is_gone(run):
        return None
    # A delete that ends with no error counts as done, so an interrupt is an error here.
    _report(run, failure, in_state=False)
    return run.applied_so_far


def _is_gone(run: Run) -> bool:
    try:
        with run.separate_deadline():
            return run.find() is None
    except Problem:
        return False


def _what_exists(run: Run, failure: Exception) -> State | None:
    """The state after a write that may have been made. It exists unless Google says that there is nothing."""
    run.planned = run.applied_so_far
    fallback = fill(run.resource.fields, run.planned, run.prior or _NOTHING)
    if isinstance(failure, Interrupted) and run.accepted:
        return fallback
    try:
        with run.separate_deadline():
            live = run.find()
        if live is None:
            return fallback if run.private[OPERATION] else None
        state, run.private = observe(run.kind, run.lookup(Purpose.REFRESH), live)
    except Exception:
        return fallback
    return state


def _report(run: Run, failure: Exception, *, in_state: bool) -> None:
    if (pending := run.private[OPERATION]) and not isinstance(failure, Interrupted):
        pending["timed_out"] = True
        run.private = run.private.set(OPERATION, pending)
    if isinstance(failure, Interrupted) and in_state:
        # An error would have a sound object replaced.
        detail = "Google carries on with any work that it has accepted. The next plan waits for it."
        run.session.diagnostics.warn("Interrupted while waiting for Google", detail)
    else:
        run.session.diagnostics.report(failure)
