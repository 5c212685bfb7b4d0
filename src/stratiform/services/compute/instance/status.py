"""Stopping, starting and suspending a VM."""

from stratiform.engine import Plan, PrivateState, Transition
from stratiform.engine.steps import BestEffort, Query, Reach, Step, Steps
from stratiform.schema import Change, Patch, Status
from stratiform.schema.codecs import same_link
from stratiform.services.compute.instance.methods import RUNNING, SUSPENDED, TERMINATED, post
from stratiform.services.compute.instance.private import MAY_STOP
from stratiform.values import Json, Problem, State, as_blocks, as_text, describe, first, is_set

RESTING = (RUNNING, TERMINATED, SUSPENDED)
_HEADING_FOR = {
    **dict.fromkeys(("PENDING", "PROVISIONING", "STAGING", "REPAIRING"), RUNNING),
    **dict.fromkeys(("PENDING_STOP", "STOPPING", "DEPROVISIONING"), TERMINATED),
    "SUSPENDING": SUSPENDED,
}
STATUSES = Status("status", busy=_HEADING_FOR, resting=RESTING)


def settled(state: State) -> str:
    """The resting status that the VM is in or is heading for, or "" if there is none."""
    now = as_text(state["current_status"])
    status = _HEADING_FOR.get(now, now)
    return status if status in RESTING else ""


def needs_stop(change: Change) -> bool:
    return isinstance(change.field.update, Patch) and change.field.update.needs == TERMINATED


def remember_permission(plan: Plan) -> PrivateState:
    return plan.private.set(MAY_STOP, bool(plan.prior and plan.config["allow_stopping_for_update"]))


def refuse_status_change(update: Transition | Plan, status: str, needed: str = TERMINATED) -> Problem | None:
    changes = list(filter(needs_stop, update.changes))
    if not changes or needed in (status, update.planned["desired_status"]) or update.private[MAY_STOP]:
        return None
    names = ", ".join(f"`{describe(change.path)}`" for change in changes)
    detail = (
        f"Changing {names} needs {update.planned['name']} stopped, and it is {status}. Set "
        "`allow_stopping_for_update = true` to have it stopped and started again, or "
        '`desired_status = "TERMINATED"` to leave it stopped.'
    )
    return Problem("This change needs the VM stopped", detail, changes[0].path)


def after_create(create: Transition) -> Steps:
    wanted = create.planned["desired_status"]
    if wanted not in (TERMINATED, SUSPENDED):
        return []
    return [BestEffort([Reach(wanted)], f"The new VM is not {wanted}", "Apply again to retry.", ("desired_status",))]


def steps(vm: Transition, live: Json, wanted: str) -> Steps:
    """Only a running VM can be suspended, so a stopped one is started first."""
    found = []
    if wanted != TERMINATED and live.get("status") == SUSPENDED:
        found.append(_step("resume", "resume it", RUNNING))
    elif wanted != TERMINATED and live.get("status") != RUNNING:
        keys = _disk_keys(vm.planned, live)
        start = _step("startWithEncryptionKey" if keys else "start", "start it", RUNNING)
        found.append(start._replace(body=Json({"disks": keys})) if keys else start)
    if wanted != RUNNING:
        verb = "stop" if wanted == TERMINATED else "suspend"
        found.append(_step(verb, f"{verb} it", wanted)._replace(query=_local_ssd_choice(vm.planned, live)))
    return found


def _step(verb: str, action: str, outcome: str) -> Step:
    return Step(post(verb), action, done=lambda live: live.get("status") == outcome)


def _local_ssd_choice(planned: State, live: Json) -> Query:
    has_one = any(disk.get("type") == "SCRATCH" for disk in live.get("disks") or ())
    return {"discardLocalSsd": str(planned["discard_local_ssd"] is True).lower()} if has_one else {}


def _disk_keys(state: State, live: Json) -> list[Json]:
    """The customer-supplied keys of the disks. Google does not keep them, so a start must bring them again."""
    found = []
    for disk in live.get("disks") or ():
        source = disk.get("source", "")
        attached = [each for each in as_blocks(state["attached_disk"]) if same_link(as_text(each["source"]), source)]
        block = first(state["boot_disk"] if disk.get("boot") else attached)
        keys = {"rawKey": block.get("disk_encryption_key_raw"), "rsaEncryptedKey": block.get("disk_encryption_key_rsa")}
        if keys := {name: key for name, key in keys.items() if is_set(key)}:
            found.append(Json({"source": source, "diskEncryptionKey": keys}))
    return found
