"""Secondary workers may appear after the operation that asked for them has ended."""

from contextlib import suppress

from stratiform.cloud import ApiError, operations
from stratiform.engine import Call
from stratiform.services.dataproc import nodes
from stratiform.values import State, dig

_NAMES_SECONDS, _ADDRESSES_SECONDS = 300, 60


def wait_for_names(call: Call) -> None:
    """Until Dataproc lists as many as it was asked for, within the step's own time limit."""
    api = call.api
    api.deadline = api.deadline.within(_NAMES_SECONDS)
    with suppress(ApiError):
        for _ in operations.rounds(api):
            group = dig(api.briefly().get(call.path), "config.secondaryWorkerConfig") or {}
            listed, wanted = len(group.get("instanceNames", ())), group.get("numInstances", 0)
            if listed == wanted:
                return
        _go_on(call, f"Dataproc lists {listed} of {wanted}.")


def wait_for_addresses(call: Call, state: State) -> dict[str, State]:
    compute = call.client("compute")
    compute.deadline = compute.deadline.within(_ADDRESSES_SECONDS)
    secondary = {name for name, role in nodes.roles(state).items() if role == "secondary_worker"}
    for _ in operations.rounds(compute):
        found = nodes.find_nodes(compute.briefly(), state)
        if secondary <= found.keys():
            return found
    _go_on(call, f"{', '.join(sorted(secondary - found.keys()))} had no address.")
    return found


def _go_on(call: Call, reason: str) -> None:
    detail = f"{reason} They are left out of `nodes` until a later plan finds them."
    call.diagnostics.warn("Some secondary workers are not there yet", detail)
