"""What a VM's plan needs beyond its declaration."""

from stratiform.engine import Effect, Proposal
from stratiform.engine.private_state import IMPORTED, RETURN_TO
from stratiform.schema import Change, Read
from stratiform.schema.codecs import same_link
from stratiform.schema.spelling import segment_after
from stratiform.services.compute.instance import paths
from stratiform.services.compute.instance.methods import ATTACHED_DISKS, PARAMS
from stratiform.services.compute.metadata import STARTUP_SCRIPT, keep_stored_script
from stratiform.values import UNKNOWN, State, Value, as_blocks, as_list, as_map, as_text, dig, known

_PLACE = ("network", "subnetwork", "subnetwork_project")


def complete_config(config: State, _: Proposal) -> None:
    for block in as_blocks(config["network_interface"]):
        # It only says where a named subnet is, and modules pass it whether or not they name one.
        if not block["subnetwork"]:
            block["subnetwork_project"] = None


def adjust_plan(planned: State, proposal: Proposal) -> None:
    config, prior = proposal.config, proposal.prior
    _drop_idle_gpus(planned, proposal)
    if prior is None:
        return
    interfaces = (as_blocks(state["network_interface"]) for state in (config, prior, planned))
    for block, stored, interface in zip(*interfaces, strict=False):
        if _moves(stored, interface):
            _leave_the_old_subnet(interface, block, stored)
    _keep_attachment_settings(as_blocks(planned["attached_disk"]), as_blocks(prior["attached_disk"]))
    _plan_startup_script(planned, config)
    keep_stored_script(planned, prior)
    # An update that stopped the VM and could not start it again is not finished.
    if (status := proposal.private[RETURN_TO]) and not config["desired_status"] and prior["current_status"] != status:
        planned["desired_status"] = status


def effect(change: Change, planned: State, proposal: Proposal) -> Effect | None:
    assert proposal.prior
    imported = proposal.private[IMPORTED]
    if change.field.name == "network_ip":
        old, new = (as_blocks(state["network_interface"])[int(change.path[1])] for state in (proposal.prior, planned))
        return Effect.UPDATE if _moves(old, new) else None
    if change.field.update is ATTACHED_DISKS and not imported:
        stored = as_blocks(change.old)
        return Effect.REPLACE if any(_is_forced_anew(disk, stored) for disk in as_blocks(change.new)) else None
    return Effect.RECORD if change.field.update is PARAMS and imported and not change.old else None


def unreported(change: Change, planned: State, proposal: Proposal) -> bool:
    disk_was_unreadable = change.field.path.startswith(paths.PARAMETERS) and not paths.PARAMETERS.of(proposal.prior)
    return disk_was_unreadable or (change.field.read is Read.NEVER and not change.field.no_change_if)


def _drop_idle_gpus(planned: State, proposal: Proposal) -> None:
    """As upstream has it, a block with a count of 0 is no block, so the GPUs that the VM has or inherits stand."""
    given, prior = proposal.config["guest_accelerator"], proposal.prior
    if given is UNKNOWN or not known([dig(gpus, "count") for gpus in as_list(given)]):
        planned["guest_accelerator"] = UNKNOWN
    elif given:
        chosen = [gpus for gpus in as_blocks(planned["guest_accelerator"]) if gpus["count"]]
        planned["guest_accelerator"] = chosen or (prior["guest_accelerator"] if prior else UNKNOWN)


def _moves(stored: State, planned: State) -> bool:
    """Whether an interface goes to another subnet. A value that means the same is planned as the stored one."""
    return any(planned[name] != stored[name] for name in _PLACE)


def _leave_the_old_subnet(planned: State, block: State, stored: State) -> None:
    """Plan anew the stored values that satisfy the configuration, such as a range for `/24`."""
    subnet = block["subnetwork"]
    # A subnet that is not known yet may turn out to be the old one, and then the stored values stay.
    may_stay = not known([block[name] for name in _PLACE])
    for kind in ("alias_ip_range", "alias_ipv6_range"):
        if not known(ranges := block[kind]) or (may_stay and (ranges or stored[kind])):
            planned[kind] = UNKNOWN
        else:
            planned[kind] = [{name: value or UNKNOWN for name, value in each.items()} for each in as_blocks(ranges)]
    if block["subnetwork_project"]:
        planned["subnetwork"] = UNKNOWN if may_stay else subnet
    elif subnet is UNKNOWN:
        planned["subnetwork_project"] = UNKNOWN
    elif subnet:
        planned["subnetwork_project"] = segment_after(as_text(subnet), "projects") or planned["subnetwork_project"]


def same_disk(disk: State, others: list[State]) -> State | None:
    return next((other for other in others if same_link(as_text(disk["source"]), as_text(other["source"]))), None)


def _keep_attachment_settings(planned: list[State], stored: list[State]) -> None:
    """An edited disk keeps the settings that its block omits. A new disk takes over the device of one it displaces."""
    for position, disk in enumerate(planned if stored else ()):
        kept: dict[str, Value] = {}
        if old := same_disk(disk, stored):
            kept = old
        elif position < len(stored) and not same_disk(stored[position], planned):
            kept = {name: stored[position][name] for name in ("device_name", "mode")}
        disk.update({name: value for name, value in kept.items() if disk[name] is UNKNOWN})


def _is_forced_anew(disk: State, stored: list[State]) -> bool:
    old = same_disk(disk, stored)
    return old is not None and bool(old["force_attach"]) != bool(disk["force_attach"])


def _plan_startup_script(planned: State, config: State) -> None:
    """Plan the script in the argument that the configuration has it in, and never in both."""
    if config["metadata_startup_script"] and (metadata := as_map(planned["metadata"])):
        planned["metadata"] = {key: value for key, value in metadata.items() if key != STARTUP_SCRIPT}
    elif planned["metadata_startup_script"] and STARTUP_SCRIPT in as_map(config["metadata"]):
        planned["metadata_startup_script"] = ""
