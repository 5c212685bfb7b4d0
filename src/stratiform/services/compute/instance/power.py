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
from stratiform.values import UNKNOWN, Json, Problem, State, describe, first, lookup

RUNNING, TERMINATED, SUSPENDED = "RUNNING", "TERMINATED", "SUSPENDED"
_LEADS_TO = {
    **dict.fromkeys(("PENDING", "PROVISIONING", "STAGING", "REPAIRING"), RUNNING),
    **dict.fromkeys(("PENDING_STOP", "STOPPING", "DEPROVISIONING"), TERMINATED),
    "SUSPENDING": SUSPENDED,
}
BUSY = tuple(_LEADS_TO)
RESTING = (RUNNING, TERMINATED, SUSPENDED)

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


def observe_status(call: Call, state: State, before: State | None) -> None:
    """Keep `desired_status` at a resting status, and note a stop that no apply has recorded."""
    status = _LEADS_TO.get(state["current_status"], state["current_status"])
    if state["desired_status"]:
        state["desired_status"] = status if status in RESTING else ""
    if call.verb != "read":
        return
    if call.private.get("stopped_from") == state["current_status"]:
        del call.private["stopped_from"]
    was = before and _LEADS_TO.get(before["current_status"], before["current_status"])
    if status != TERMINATED:
        call.private.pop("found_stopped", None)
    elif was in (RUNNING, SUSPENDED):
        call.private["found_stopped"] = was


def warn_if_left_stopped(plan: Plan, prior: State) -> None:
    """A run that is killed between a stop and a start saves nothing, and looks like anyone else's stop."""
    was = plan.private.get("found_stopped")
    planned = plan.config["desired_status"] or "stopped_from" in plan.private
    if was and plan.config["allow_stopping_for_update"] and not planned:
        detail = (
            f"It was {was} before. Either an apply was killed after it had stopped the VM for an update, or something "
            f'else stopped it. This plan leaves it stopped. Set `desired_status = "{was}"` to bring it back, or '
            '"TERMINATED" if it should stay so.'
        )
        plan.diagnostics.warn(f"{prior['name']} is stopped", detail, ("desired_status",))


def warn_of_local_ssd(call: Call, plan: Plan, *, has_local_ssd: bool) -> None:
    """Say what happens to the data on local SSDs, if this plan stops or suspends the VM."""
    wanted, status = plan.planned["desired_status"], lookup(plan.prior, ("current_status",))
    halts = (wanted in (TERMINATED, SUSPENDED) and wanted != status) or any(map(needs_stop, plan.changes))
    if not has_local_ssd or not halts or status == TERMINATED:
        return
    if plan.config["discard_local_ssd"]:
        detail = "This plan stops or suspends it, and `discard_local_ssd` is set. Remove that to keep the data."
        call.diagnostics.warn("The VM loses the data on its local SSDs", detail, ("discard_local_ssd",))
    else:
        detail = (
            "This plan stops or suspends it, and asks Google to keep their data. Google bills for that storage, and "
            "may refuse for some machine types. If the data may go, set `discard_local_ssd = true`."
        )
        call.diagnostics.warn("The VM has local SSDs", detail, ("discard_local_ssd",))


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
    if wanted not in RESTING:
        raise Problem("The VM's status is not settled", f"It was {wanted} when the plan was made. Plan again.")
    if wanted != TERMINATED and status != RUNNING:
        keys = [] if status == SUSPENDED else _disk_keys(call.state, live)
        verb = "resume" if status == SUSPENDED else "startWithEncryptionKey" if keys else "start"
        _order(call, verb, RUNNING, {"disks": keys} if keys else None)
    if wanted != RUNNING:
        local_ssd = any(disk.get("type") == "SCRATCH" for disk in live.get("disks") or ())
        query = {"discardLocalSsd": str(call.state["discard_local_ssd"] is True).lower()} if local_ssd else None
        _order(call, "stop" if wanted == TERMINATED else "suspend", wanted, query=query)


def _order(call: Call, verb: str, outcome: str, body: Json | None = None, query: Json | None = None) -> None:
    def witness() -> Progress:
        status = current(call).get("status")
        return Progress.DONE if status == outcome else Progress.UNDER_WAY if status in BUSY else Progress.NOT_SEEN

    call.write("POST", f"{call.path}/{verb}", body, query, witness)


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
