"""Picking up, at a later read, an operation that an apply stopped waiting for."""

from contextlib import suppress

from stratiform.cloud import ApiError, OperationFailed, TimedOut, operations, writes
from stratiform.cloud.operations import Operation
from stratiform.cloud.writes import Progress
from stratiform.engine.call import Call
from stratiform.values import Json


def resume(call: Call) -> Json | None:
    """The live object, after the operation if we can wait for it. One that still runs stays in private state."""
    pending = call.private["operation"]
    verb = pending["verb"]
    # No shared list may answer for an object that is changing.
    call.verb = "look up"
    try:
        ended = _has_ended(call, pending["path"]) if pending.get("timed_out") else _wait(call, verb, pending["path"])
    except (OperationFailed, writes.SeenToFail) as failure:
        call.diagnostics.warn(f"An earlier {verb} failed", failure.detail)
        if verb == "create" and lost_the_name(failure):
            del call.private["operation"]
            return None
        ended, pending = True, {}
        if verb == "create":
            call.private["broken"] = True
    live = call.handler.fetch(call)
    call.verb, call.deadline = "read", None
    if not ended:
        call.diagnostics.warn(f"An earlier {verb} is still running", "Google refuses other changes until it ends.")
        return live
    call.private.pop("operation", None)
    if pending.get("timed_out") and verb == "create" and live is not None:
        detail = (
            "Terraform marked it as tainted when we gave up waiting. If this plan replaces it, you can keep it: run "
            f"`terraform untaint {call.resource.name}.NAME` (or `tofu untaint`), with the resource's own address."
        )
        call.diagnostics.warn(f"{call.state['id']} was created after all", detail)
    return live


def lost_the_name(failure: Exception) -> bool:
    """Whether a create failed because someone else's object came first."""
    return isinstance(failure, OperationFailed) and "RESOURCE_ALREADY_EXISTS" in failure.codes


def _at_rest(call: Call) -> Progress:
    live = call.handler.fetch(call)
    return Progress.UNDER_WAY if live is not None and call.busy(live) else Progress.DONE


def _wait(call: Call, verb: str, path: str | None) -> bool:
    def witness() -> Progress:
        return Progress.UNDER_WAY if verb == "create" and call.created() is Progress.UNDER_WAY else _at_rest(call)

    call.start_clock(verb)
    try:
        writes.finish(call.api, Operation(path, {}) if path else None, witness)
    except TimedOut:
        call.deadline = None
        return False
    return True


def _has_ended(call: Call, path: str | None) -> bool:
    """Its time limit has passed once already, so this only looks."""
    if path:
        with suppress(ApiError):
            operation = operations.poll(call.api, path, block=False)
            operation.raise_if_failed()
            return operation.done
    if call.private["operation"]["verb"] == "create":
        call.created()
    return _at_rest(call) is Progress.DONE
