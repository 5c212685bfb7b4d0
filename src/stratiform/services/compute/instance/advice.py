"""What a plan can tell by reading the template, the machine type and the subnets."""

from contextlib import suppress

from stratiform.cloud import ApiError
from stratiform.engine import Call, Plan
from stratiform.engine.encode import encode
from stratiform.schema.spelling import last_segment
from stratiform.services.common.machines import Gpus, check_machine
from stratiform.services.common.networks import check_external_address, check_subnet
from stratiform.services.compute.instance.boot_image import IMAGE
from stratiform.services.compute.instance.interface_updates import names_of, without_external_address
from stratiform.services.compute.instance.interfaces import PLACEMENT, configured
from stratiform.services.compute.instance.merging import turning_on
from stratiform.services.compute.instance.overrides import inheritance, interfaces
from stratiform.services.compute.instance.power import warn_of_local_ssd
from stratiform.services.compute.instance.source import ARGUMENT, Source, Template, find_template, not_found
from stratiform.services.compute.instance.succession import differences, warn_of_differences
from stratiform.services.compute.interface_rules import count_problems, layout_problems
from stratiform.services.compute.limits import termination_problems, warn_of_missing_image
from stratiform.services.compute.metadata import whole_metadata
from stratiform.values import UNKNOWN, Diagnostics, Json, State, first, known, lookup

_SEAT = {**PLACEMENT, "nic_type": "nicType", "vlan": "vlan"}


def _placed(call: Call) -> bool:
    return known([call.state["project"], call.state["zone"]])


def _named(call: Call) -> bool:
    """After an import, `ignore_changes` leaves the argument null."""
    return call.state[ARGUMENT] not in (None, UNKNOWN)


def _template(call: Call) -> Template | None:
    return find_template(call, call.api.look_up) if _placed(call) and _named(call) else None


def _by_name(call: Call) -> bool:
    """A link to a template that this apply makes is unknown at plan, but its name may be known."""
    return not _named(call) or Source.parse(call.state[ARGUMENT], "").scope is None


def advise(call: Call, plan: Plan) -> None:
    renamed = "overridden" in plan.private
    if plan.prior is not None:
        warn_of_local_ssd(call, plan, has_local_ssd=bool(plan.prior["scratch_disk"]))
        if plan.touches("scheduling"):
            _check_scheduling(call, plan.planned, {})
    if plan.prior is not None and not renamed and not turning_on(plan):
        return
    template = _template(call)
    if template is None:
        if plan.prior is None and _placed(call) and not _by_name(call):
            missing = not_found(call)
            call.diagnostics.warn(
                missing.summary, f"{missing.detail} Unless it is made first, the create fails.", missing.path
            )
    elif plan.prior is None:
        _warn_of_losses(call, plan.config, template.properties)
        inherited = any(disk.get("type") == "SCRATCH" for disk in template.properties.get("disks") or ())
        warn_of_local_ssd(call, plan, has_local_ssd=inherited or bool(plan.config["scratch_disk"]))
    elif renamed:
        warn_of_differences(call, differences(call, plan.prior, template, call.api.look_up))
    else:
        _warn_of_what_is_not_inherited(call, plan, plan.prior, template.properties)


def _describe(index: int, interface: Json) -> str:
    where = interface.get("subnetwork") or interface.get("network") or interface.get("networkAttachment") or ""
    return f"nic{index} ({last_segment(where)})"


def _warn_of_losses(call: Call, config: State, template: Json) -> None:
    if config["merge_with_template"]:
        return
    given, inherited = len(configured(config)), template.get("networkInterfaces") or []
    if given and (lost := [_describe(*each) for each in enumerate(inherited)][given:]):
        detail = (
            f"`network_interface` blocks replace the template's whole list, so the VM will not have {', '.join(lost)}. "
            "Set `merge_with_template = true` to override interfaces one by one and keep the rest."
        )
        call.diagnostics.warn("The VM loses interfaces of its template", detail, ("network_interface",))
    owned = call.state["terraform_labels"]
    if (
        config["labels"]
        and owned is not UNKNOWN
        and (lost := sorted(inheritance(template)["labels"].keys() - owned.keys()))
    ):
        detail = f"`labels` replaces them all, so the VM will not have {', '.join(lost)}. Set `merge_with_template = true` to keep them."
        call.diagnostics.warn("The VM loses labels of its template", detail, ("labels",))


def _warn_of_what_is_not_inherited(call: Call, plan: Plan, prior: State, template: Json) -> None:
    live, inherited = prior["network_interface"], inheritance(template)
    lacks = []
    for index, interface in enumerate(interfaces(plan.config, template, call.place)):
        if index >= len(live):
            lacks.append(f"the interface {_describe(index, interface)}")
        elif interface.get("accessConfigs") and not lookup(call.state, ("network_interface", index, "access_config")):
            lacks.append(f"an external address on nic{index}")
    has = {"tags": call.state["tags"], "labels": call.state["effective_labels"], "metadata": whole_metadata(call.state)}
    for name, noun in (("tags", "tag"), ("labels", "label"), ("metadata", "metadata key")):
        if call.state[name] is not UNKNOWN and has[name] is not UNKNOWN:
            lacks += [f"the {noun} {key}" for key in inherited[name] if key not in (has[name] or ())]
    if lacks:
        detail = (
            f"A VM inherits when it is created, so this one still lacks {', '.join(lacks)}. "
            "To get them, apply with `-replace`."
        )
        call.diagnostics.warn(f"{prior['name']} differs from its template", detail, ("merge_with_template",))


def preflight(call: Call, plan: Plan) -> None:
    if not _placed(call):
        return
    if plan.replaced:
        warn_of_missing_image(call, lookup(plan.config, IMAGE), IMAGE)
    template = None
    with suppress(ApiError):
        template = _template(call)
    alone = _problems(call, plan.config, None)
    if template is None:
        call.diagnostics += alone
        return
    for finding in _problems(call, plan.config, template.properties):
        # This apply may replace a template under the same name.
        unsure = _by_name(call) and finding not in alone
        call.diagnostics.append(finding._replace(severity="warning") if unsure else finding)


def _problems(call: Call, config: State, template: Json | None) -> Diagnostics:
    """What is wrong with the VM, or with no template, what is wrong with it whatever the template says."""
    diagnostics, call.diagnostics = call.diagnostics, Diagnostics()
    try:
        _check(call, config, template)
        return call.diagnostics
    finally:
        call.diagnostics = diagnostics


def _check(call: Call, config: State, template: Json | None) -> None:
    zone, inherited = call.state["zone"], template or {}
    if template is not None:
        _check_scheduling(call, config, template.get("scheduling") or {})
    machine_type = config["machine_type"] or inherited.get("machineType")
    machine = check_machine(call, machine_type, ("machine_type",), zone=zone, gpus=_cards(config, inherited))
    blocks, merging = configured(config), config["merge_with_template"]
    if merging is UNKNOWN or (config["network_interface"] and not blocks):
        return
    expected = interfaces(config, inherited, call.place)
    seats = [_seat(call, index, interface, first(blocks[index:])) for index, interface in enumerate(expected)]
    problems = list(layout_problems(seats, call.state["project"], partial=bool(merging) and template is None))
    if machine and machine.get("guestCpus"):
        problems += count_problems(seats, machine["name"], machine["guestCpus"])
    for problem in problems:
        call.diagnostics.report(problem)
    external = [index for index, each in enumerate(expected) if each.get("accessConfigs")]
    if external and known([each["external_ip"] for each in (config, *blocks)]):
        fix = f"It would be on {names_of(external)}. {without_external_address(external)}"
        check_external_address(call, ("network_interface",), fix, zone=zone, name=call.state["name"])


def _check_scheduling(call: Call, config: State, inherited: Json) -> None:
    if config["scheduling"] and known(config["scheduling"]):
        own = encode((call.resource.by_path["scheduling"],), config, call.place).get("scheduling", {})
        for problem in termination_problems(inherited | own):
            call.diagnostics.report(problem)


def _cards(config: State, template: Json) -> list[Gpus]:
    own = config["guest_accelerator"]
    if not own:
        inherited = template.get("guestAccelerators") or ()
        return [Gpus(each.get("acceleratorType"), each.get("acceleratorCount"), (ARGUMENT,)) for each in inherited]
    blocks = [] if own is UNKNOWN or UNKNOWN in own else own
    return [Gpus(block["type"], block["count"], ("guest_accelerator", index)) for index, block in enumerate(blocks)]


def _seat(call: Call, index: int, interface: Json, block: State) -> State:
    """An interface as the rules see it, with the network that its subnet implies."""
    seat = {name: UNKNOWN if block.get(name) is UNKNOWN else interface.get(key) for name, key in _SEAT.items()}
    if block.get("subnetwork_project") is UNKNOWN:
        seat["subnetwork"] = UNKNOWN
    subnet = check_subnet(call, seat["subnetwork"], ("network_interface", index), region=call.place["region"])
    return seat | {"network": seat["network"] or (subnet or {}).get("network")}
