"""Whether Google would create the VM, judged with what it inherits."""

from contextlib import suppress

from stratiform.cloud import ApiError
from stratiform.engine import Lookup, Plan, Session
from stratiform.services.common.machines import Gpus, check_machine
from stratiform.services.common.networks import check_external_address, check_subnet
from stratiform.services.compute.instance.checks import check_scheduling
from stratiform.services.compute.instance.interface_steps import names_of, without_external_address
from stratiform.services.compute.instance_from_template import source
from stratiform.services.compute.instance_from_template.overrides import PLACEMENT, interfaces
from stratiform.services.compute.interface_rules import count_problems, layout_problems
from stratiform.values import UNKNOWN, Diagnostics, Json, State, amended, as_blocks, first, known

_CHECKED = {**PLACEMENT, "nic_type": "nicType", "vlan": "vlan"}


def check_create(lookup: Lookup, plan: Plan) -> None:
    if not known([plan.planned["project"], plan.planned["zone"]]):
        return
    template = None
    with suppress(ApiError):
        template = source.look_up_template(lookup)
    certain = _findings(lookup, plan.config, None)
    for finding in _findings(lookup, plan.config, template.properties) if template else certain:
        unsure = source.may_be_replaced(lookup) and finding not in certain
        lookup.diagnostics.append(finding._replace(severity="warning") if unsure else finding)


def _findings(outer: Lookup, config: State, template: Json | None) -> Diagnostics:
    """What is wrong with the VM, or with no template, what is wrong with it whatever the template says."""
    lookup = Lookup(Session(outer.provider), outer.resource, outer.purpose, outer.state, outer.private)
    inherited = template or Json({})
    if template is not None:
        check_scheduling(lookup, config, Json(template.get("scheduling") or {}))
    machine_type, gpus = config["machine_type"] or inherited.get("machineType"), _gpus(config, inherited)
    machine = check_machine(lookup, machine_type, ("machine_type",), zone=lookup.state["zone"], gpus=gpus)
    blocks = config["network_interface"]
    if config["merge_with_template"] is not UNKNOWN and (as_blocks(blocks) or not blocks):
        _check_interfaces(lookup, config, template, machine)
    return lookup.diagnostics


def _gpus(config: State, template: Json) -> list[Gpus]:
    """The GPUs that the VM will have, or none while a block is unknown."""
    given = as_blocks(config["guest_accelerator"])
    if config["guest_accelerator"] and not given:
        return []
    own = [Gpus(each["type"], each["count"], ("guest_accelerator", n)) for n, each in enumerate(given) if each["count"]]
    inherited = template.get("guestAccelerators") or ()
    return own or [
        Gpus(each.get("acceleratorType"), each.get("acceleratorCount"), (source.ARGUMENT,)) for each in inherited
    ]


def _check_interfaces(lookup: Lookup, config: State, template: Json | None, machine: Json | None) -> None:
    planned, blocks = lookup.state, as_blocks(config["network_interface"])
    expected = interfaces(config, template or Json({}), lookup.place)
    placements = [_placement(lookup, n, interface, first(blocks[n:])) for n, interface in enumerate(expected)]
    partial = bool(config["merge_with_template"]) and template is None
    problems = list(layout_problems(placements, planned["project"], partial=partial))
    if machine and machine.get("guestCpus"):
        problems += count_problems(placements, machine["name"], machine["guestCpus"])
    for problem in problems:
        lookup.diagnostics.report(problem)
    external = [position for position, each in enumerate(expected) if each.get("accessConfigs")]
    if external and known([each["external_ip"] for each in (config, *blocks)]):
        fix = f"It would be on {names_of(external)}. {without_external_address(external)}"
        check_external_address(lookup, ("network_interface",), fix, zone=planned["zone"], name=planned["name"])


def _placement(lookup: Lookup, position: int, interface: Json, block: State) -> State:
    """An interface as the rules see it, with the network that its subnet implies."""
    found = State(
        {name: UNKNOWN if block.get(name) is UNKNOWN else interface.get(key) for name, key in _CHECKED.items()}
    )
    if block.get("subnetwork_project") is UNKNOWN:
        found["subnetwork"] = UNKNOWN
    subnet = check_subnet(lookup, found["subnetwork"], ("network_interface", position), region=lookup.place["region"])
    return amended(found, network=found["network"] or (subnet and subnet.get("network")))
