"""Stopping and starting a VM, on request or around the changes that need it stopped."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Final

from stratiform.cloud import Interrupted, TimedOut, operations
from stratiform.cloud.writes import Progress
from stratiform.engine import Call, Plan, Update
from stratiform.schema import Change, Patch
from stratiform.schema.codecs import same_link
from stratiform.services.compute.instance.writes import current
from stratiform.values import UNKNOWN, Json, Problem, State, describe, first

RUNNING, TERMINATED, SUSPENDED = "RUNNING", "TERMINATED", "SUSPENDED"
BUSY = ("PENDING", "PROVISIONING", "STAGING", "PENDING_STOP", "STOPPING", "SUSPENDING", "DEPROVISIONING", "REPAIRING")

WHILE_STOPPED: Final = 10
"""The order of every patch that needs a stopped VM."""
RESTARTS = (
    "advanced_machine_features",
    "desired_status",
    "enable_display",
    "machine_type",
    "min_cpu_platform",
    "network_interface.network",
    "network_interface.subnetwork",
    "network_interface.subnetwork_project",
    "scheduling.node_affinities",
    "service_account",
    "shielded_instance_config",
)
"""The arguments whose change may stop or start the VM, and so give it another host or ephemeral address."""
POWER = Patch(order=2 * WHILE_STOPPED, send=lambda update: reach(update.call, update.call.state["desired_status"]))


def needs_stop(change: Change) -> bool:
    return isinstance(change.field.update, Patch) and change.field.update.order == WHILE_STOPPED


def _refusal(state: State, status: str, changes: list[Change], *, allowed: bool) -> Problem | None:
    if not changes or TERMINATED in (status, state["desired_status"]) or allowed:
        return None
    names = ", ".join(f"`{describe(change.path)}`" for change in changes)
    detail = (
        f"Changing {names} needs {state['name']} stopped, and it is {status}. Set `allow_stopping_for_update = true` "
        'to have it stopped and started again, or `desired_status = "TERMINATED"` to leave it stopped.'
    )
    return Problem("This change needs the VM stopped", detail, changes[0].path)


def plan_restart(plan: Plan, prior: State) -> None:
    """An update that stopped the VM and could not start it again is not finished."""
    status = plan.private.get("stopped_from")
    if status and not plan.config["desired_status"] and prior["current_status"] != status:
        plan.planned["desired_status"] = status


def review_stop(plan: Plan, prior: State) -> None:
    # The argument is computed, so state keeps a permission that the configuration has since taken back.
    allowed = plan.private["may_stop"] = bool(plan.config["allow_stopping_for_update"])
    changes = list(filter(needs_stop, plan.changes))
    if plan.planned["desired_status"] is not UNKNOWN and (
        refusal := _refusal(plan.planned, prior["current_status"], changes, allowed=allowed)
    ):
        plan.diagnostics.warn(refusal.summary, f"The apply will refuse it. {refusal.detail}", refusal.path)


def send_all(call: Call, updates: list[Update]) -> None:
    """Nothing is sent unless everything is allowed, and the VM is stopped at most once."""
    changes = [change for update in updates for change in update.changes if needs_stop(change)]
    if changes:
        _send_around_a_stop(call, updates, changes)
    else:
        _send(updates)
    call.private.pop("stopped_from", None)


def _send_around_a_stop(call: Call, updates: list[Update], changes: list[Change]) -> None:
    status = _settled(call).get("status", "")
    if refusal := _refusal(call.state, status, changes, allowed=bool(call.private.get("may_stop"))):
        raise refusal
    _send([update for update in updates if update.patch.order < WHILE_STOPPED])
    with _stopped(call, call.state["desired_status"] or status):
        _send([update for update in updates if update.patch.order >= WHILE_STOPPED and update.patch is not POWER])


def _send(updates: list[Update]) -> None:
    for update in updates:
        update.send()


@contextmanager
def _stopped(call: Call, afterwards: str) -> Iterator[None]:
    call.private["stopped_from"] = afterwards
    try:
        reach(call, TERMINATED)
        yield
    except (Interrupted, TimedOut):
        raise
    except Problem:
        with suppress(Problem):
            reach(call, afterwards)
        raise
    reach(call, afterwards)


def reach(call: Call, wanted: str) -> None:
    """Take the VM to a status from whichever it is in."""
    live = _settled(call)
    status = live.get("status")
    if status == wanted:
        return
    if wanted != TERMINATED and status != RUNNING:
        keys = [] if status == SUSPENDED else _disk_keys(call.state, live)
        verb = "resume" if status == SUSPENDED else "startWithEncryptionKey" if keys else "start"
        _order(call, verb, RUNNING, {"disks": keys} if keys else None)
    if wanted != RUNNING:
        _order(call, "stop" if wanted == TERMINATED else "suspend", wanted)


def _order(call: Call, verb: str, outcome: str, body: Json | None = None) -> None:
    def witness() -> Progress:
        status = current(call).get("status")
        return Progress.DONE if status == outcome else Progress.UNDER_WAY if status in BUSY else Progress.NOT_SEEN

    call.write("POST", f"{call.path}/{verb}", body, witness=witness)


def _settled(call: Call) -> Json:
    for _ in operations.rounds(call.api):
        live = current(call)
        if not call.busy(live):
            return live
    raise TimedOut("Timed out waiting for Google", f"{call.state['name']} is still {live.get('status')}.")


def _disk_keys(state: State, live: Json) -> list[Json]:
    """Google does not keep a customer-supplied key, so a start must bring it again."""
    found = []
    for disk in live.get("disks") or ():
        source = disk.get("source", "")
        attached = [block for block in state["attached_disk"] if same_link(block["source"], source)]
        block = first(state["boot_disk"] if disk.get("boot") else attached)
        keys = {"rawKey": block.get("disk_encryption_key_raw"), "rsaEncryptedKey": block.get("disk_encryption_key_rsa")}
        if keys := {name: key for name, key in keys.items() if key and key is not UNKNOWN}:
            found.append({"source": source, "diskEncryptionKey": keys})
    return found
