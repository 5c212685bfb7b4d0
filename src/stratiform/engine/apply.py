"""Carrying out a plan, so that state and the cloud agree however it ends.

A successful apply only fills in unknowns. A failed one returns what was observed.
"""

from stratiform.cloud import ApiError, Interrupted, OperationFailed
from stratiform.cloud.writes import SeenToFail
from stratiform.engine.call import Call, Verb
from stratiform.engine.decode import fill
from stratiform.engine.diff import diff, mirror, places
from stratiform.engine.handler import Handler
from stratiform.engine.identity import id_of, name_taken
from stratiform.engine.lifecycle import Outcome, observe
from stratiform.engine.private import Private
from stratiform.engine.provider import Provider
from stratiform.engine.resume import lost_the_name
from stratiform.engine.update import Update, took, updates
from stratiform.schema import Read
from stratiform.values import Problem, State, clone, describe, first


def apply(
    handler: Handler, provider: Provider, prior: State | None, planned: State | None, private: Private
) -> Outcome:
    verb: Verb = "delete" if planned is None else "create" if prior is None else "update"
    call = Call(handler, provider, verb, clone(planned or prior), private, prior)
    call.start_clock(verb)
    state = {"create": _create, "update": _update, "delete": _delete}[verb](call)
    if state is not None:
        state["id"] = id_of(call.resource, state)
        mirror(call.resource.twins, state)
        private["applied"] = True
    return Outcome(state, private, call.diagnostics)


def _create(call: Call) -> State | None:
    try:
        call.handler.create(call)
    except Exception as failure:
        return _failed_create(call, failure)
    return fill(call.resource.fields, call.state, _read_back(call) or {})


def _failed_create(call: Call, failure: Exception) -> State | None:
    refused = isinstance(failure, ApiError) and not failure.uncertain and not call.accepted
    conflict = refused and isinstance(failure, ApiError) and failure.status == 409 and not failure.throttled
    if conflict or lost_the_name(failure):
        # Google says the same of a part of the object, or of another that the create would have made.
        call.diagnostics.report(failure if _is_gone(call) else name_taken(call.resource, call.state))
        return None
    state = None
    if call.accepted or (call.vacant and not refused):
        state = _what_exists(call, call.state, failure)
    elif call.blind and not refused:
        detail = (
            "Google's answer never came, and the name could not be read beforehand, so an object that has it now may "
            "be someone else's. If it exists, the next apply changes nothing and shows how to import it."
        )
        call.diagnostics.warn("The resource may exist, and is not in state", detail)
    if state is not None and not call.accepted and not isinstance(failure, SeenToFail):
        # No answer came, so the next read can only wait for the object itself.
        call.private["operation"] = {"verb": "create", "path": None}
    _report(call, failure, in_state=state is not None)
    return state


def _update(call: Call) -> State | None:
    assert call.prior is not None
    pending = updates(call, call.prior)
    try:
        _require_agreeing_twins(call)
        call.handler.update(call, pending)
    except Exception as failure:
        _report(call, failure, in_state=True)
        call.state = call.reached
        return _what_exists(call, call.reached, failure) or fill(call.resource.fields, call.reached, {})
    call.private.pop("imported", None)
    observed = _read_back(call)
    if observed and (missed := _not_taken(pending, observed)):
        detail = f"The update succeeded, but {', '.join(missed)} still differs from the configuration."
        call.diagnostics.error("Google did not apply a change", detail)
        return observed
    return fill(call.resource.fields, call.state, observed or call.prior)


def _require_agreeing_twins(call: Call) -> None:
    """They part only when Terraform resets one of them after our plan."""
    for twin in call.resource.twins:
        for parent, _ in places(call.state, twin.path):
            if any(diff(twin.fields, first(parent[twin.twin_of]), first(parent[twin.name]))):
                detail = (
                    f"`{twin.name}` and `{twin.twin_of}` are one block, but `ignore_changes` works only on the name "
                    "that the configuration uses. Nothing was changed. Rename it there too."
                )
                raise Problem("ignore_changes names the other block", detail)


def _not_taken(sent: list[Update], observed: State) -> list[str]:
    """A cleared argument is not checked, since Google may put a default in its place."""
    changes = [change for update in sent for change in update.changes]
    checked = [change for change in changes if change.new and change.field.read is not Read.NEVER]
    return [f"`{describe(change.path)}`" for change in checked if not took(change, observed)]


def _delete(call: Call) -> State | None:
    policy = (call.state.get("deletion_policy") or "").upper()
    try:
        if policy == "PREVENT":
            detail = f"To destroy or replace {call.state['id']}, first set `deletion_policy` to DELETE and apply."
            raise Problem("deletion_policy is PREVENT", detail)
        if policy != "ABANDON":
            call.handler.delete(call)
    except Exception as failure:
        # The 404 may have been for something else, such as the operation.
        missing = isinstance(failure, ApiError) and failure.not_found
        if (missing or isinstance(failure, OperationFailed)) and _is_gone(call):
            return None
        # Terraform takes a delete that ends with no error as done, so an interrupt is an error here.
        _report(call, failure, in_state=False)
        return call.state
    return None


def _is_gone(call: Call) -> bool:
    try:
        with call.briefly():
            return call.handler.fetch(call) is None
    except Problem:
        return False


def _read_back(call: Call) -> State | None:
    """The write succeeded, so nothing that goes wrong here may taint the resource."""
    call.deadline = None
    try:
        live = call.handler.fetch(call)
        if live is None:
            raise Problem("Not found", "Google does not show it yet.")
        return observe(call, live, call.state)
    except Exception as failure:
        call.diagnostics.report(failure)
        reason = call.diagnostics.pop().detail
        detail = f"{reason}\n\nThe {call.verb} succeeded, and the next plan fills in what is missing from state."
        call.diagnostics.warn("The resource could not be read back", detail)
        return None


def _what_exists(call: Call, assumed: State, failure: Exception) -> State | None:
    """The state after a write that may have been made. It exists unless Google says that there is nothing."""
    fallback = fill(call.resource.fields, assumed, call.prior or {})
    if isinstance(failure, Interrupted) and call.accepted:
        return fallback
    try:
        with call.briefly():
            live = call.handler.fetch(call)
        if live is None:
            return fallback if "operation" in call.private else None
        # No longer a write, so hooks do not wait for anything.
        call.verb = "read"
        return observe(call, live, assumed)
    except Exception:
        return fallback


def _report(call: Call, failure: Exception, *, in_state: bool) -> None:
    if not isinstance(failure, Interrupted) and "operation" in call.private:
        call.private["operation"]["timed_out"] = True
    if isinstance(failure, Interrupted) and in_state:
        # Not an error, which would taint it. Terraform starts nothing further anyway.
        detail = "Google carries on with any work that it has accepted. The next plan waits for it."
        call.diagnostics.warn("Interrupted while waiting for Google", detail)
    else:
        call.diagnostics.report(failure)
