"""The warnings and errors of a VM's plan."""

from collections.abc import Iterator

from stratiform.engine import Lookup, Plan
from stratiform.engine.encode import encode
from stratiform.engine.private_state import RETURN_TO
from stratiform.services.compute.instance import paths, status
from stratiform.services.compute.instance.methods import PARAMS, SUSPENDED, TERMINATED
from stratiform.services.compute.instance.planning import same_disk
from stratiform.services.compute.instance.private import FOUND_STOPPED
from stratiform.services.compute.limits import termination_problems, warn_of_limits, warn_of_missing_image
from stratiform.services.compute.metadata import deprecated_keys
from stratiform.values import UNKNOWN, Diagnostic, Json, State, as_blocks, dig, error, known, known_blocks, warning


def check_plan(plan: Plan) -> Iterator[Diagnostic]:
    if plan.prior is None:
        yield from deprecated_keys(plan.config)
        yield from _two_boot_disks(plan.config)
    elif not plan.replace:
        yield from _stop_not_allowed(plan, plan.prior)
        yield from _left_stopped(plan, plan.prior)
        yield from _what_cannot_be_removed(plan, plan.prior)
        yield from _keys_of_attached_disks(plan, plan.prior)


def _two_boot_disks(config: State) -> Iterator[Diagnostic]:
    if paths.BOOT_SOURCE.is_set(config) and paths.PARAMETERS.is_set(config):
        detail = "A new VM boots from the disk in `source` or from one made by `initialize_params`. Keep only one."
        yield error("Conflicting arguments", detail, paths.PARAMETERS.path)


def _stop_not_allowed(plan: Plan, prior: State) -> Iterator[Diagnostic]:
    refusal = status.refuse_status_change(plan, str(prior["current_status"]))
    if refusal and plan.planned["desired_status"] is not UNKNOWN:
        yield warning(refusal.summary, f"The apply will refuse it. {refusal.detail}", refusal.path)


def _left_stopped(plan: Plan, prior: State) -> Iterator[Diagnostic]:
    """A run that is killed between a stop and a start saves nothing, and looks like anyone else's stop."""
    was, decided = plan.private[FOUND_STOPPED], plan.config["desired_status"] or plan.private[RETURN_TO]
    if was and plan.config["allow_stopping_for_update"] and not decided:
        detail = (
            f"It was {was} before. Either an apply was killed after it had stopped the VM for an update, or something "
            f'else stopped it. This plan leaves it stopped. Set `desired_status = "{was}"` to bring it back, or '
            '"TERMINATED" if it should stay so.'
        )
        yield warning(f"{prior['name']} is stopped", detail, ("desired_status",))


def _what_cannot_be_removed(plan: Plan, prior: State) -> Iterator[Diagnostic]:
    gpus = as_blocks(plan.config["guest_accelerator"])
    if gpus and known(gpus) and not any(each["count"] for each in gpus) and prior["guest_accelerator"]:
        detail = f"A `count` of 0 has no effect. To rebuild the VM with none of its own, {plan.remedies.replace}."
        yield warning("The VM keeps its GPUs", detail, ("guest_accelerator",))
    if any(change.field.update is PARAMS and not change.new for change in plan.changes):
        detail = "Google ignores an empty `resource_manager_tags`. Delete the tag bindings to be rid of them."
        yield warning("The VM keeps its Resource Manager tags", detail, ("params",))


def _keys_of_attached_disks(plan: Plan, prior: State) -> Iterator[Diagnostic]:
    for position, disk in known_blocks(plan.planned["attached_disk"]):
        old = same_disk(disk, as_blocks(prior["attached_disk"])) or State({})
        for name in ("disk_encryption_key_raw", "disk_encryption_key_rsa"):
            if old.get(name) and old[name] != disk[name]:
                detail = f"`{name}` is used only to attach the disk, so this edit is only recorded in state."
                yield warning("An attached disk keeps its key", detail, ("attached_disk", position, name))


def check_live(lookup: Lookup, plan: Plan) -> None:
    warn_of_limits(lookup, plan.config)
    if (plan.prior or plan.config)["scratch_disk"]:
        warn_of_local_ssd(lookup, plan)
    if plan.touches("scheduling"):
        check_scheduling(lookup, plan.planned, Json({}))


def check_create(lookup: Lookup, plan: Plan) -> None:
    if plan.replaced:
        warn_of_missing_image(lookup, paths.IMAGE.of(plan.config), paths.IMAGE.path)


def check_scheduling(lookup: Lookup, state: State, others: Json) -> None:
    """`others` has the settings that the VM gets where the state has none."""
    if state["scheduling"] and known(state["scheduling"]):
        own = encode((lookup.resource.by_path["scheduling"],), state, lookup.place).get("scheduling", {})
        for problem in termination_problems(others | own):
            lookup.diagnostics.report(problem)


def warn_of_local_ssd(lookup: Lookup, plan: Plan) -> None:
    """Say what happens to the data on local SSDs, if this plan stops or suspends the VM."""
    wanted, now = plan.planned["desired_status"], dig(plan.prior, "current_status")
    halts = (wanted in (TERMINATED, SUSPENDED) and wanted != now) or any(map(status.needs_stop, plan.changes))
    if not halts or now == TERMINATED:
        return
    if plan.config["discard_local_ssd"]:
        detail = "This plan stops or suspends it, and `discard_local_ssd` is set. Remove that to keep the data."
        lookup.diagnostics.warn("The VM loses the data on its local SSDs", detail, ("discard_local_ssd",))
    else:
        detail = (
            "This plan stops or suspends it, and asks Google to keep their data. Google bills for that storage, and "
            "may refuse for some machine types. If the data may go, set `discard_local_ssd = true`."
        )
        lookup.diagnostics.warn("The VM has local SSDs", detail, ("discard_local_ssd",))
