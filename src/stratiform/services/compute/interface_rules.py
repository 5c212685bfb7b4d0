"""Which sets of network interfaces Compute accepts on one VM."""

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from stratiform.schema.spelling import last_segment, segment_after
from stratiform.values import UNKNOWN, Problem, State, Value, as_blocks, as_text, is_set, known

MOST_VNICS, MOST_INTERFACES = 10, 16
_RDMA = ("MRDMA", "IRDMA")
_Name = tuple[str | None, str]


class _Placement(NamedTuple):
    """Where an interface is attached. A name is None when it is not given or not known yet."""

    position: int
    network: _Name | None
    subnet: _Name | None
    attachment: _Name | None
    parent: int
    """A dynamic interface rides on the vNIC that it names, or else on the last before it. A vNIC is its own parent."""
    vlan: Value
    rdma: bool
    automatic: bool
    """It takes its network's only subnet in the region."""


def interface_rules(config: State) -> Iterator[Problem]:
    """The rule for a resource with `network_interface` blocks."""
    interfaces = as_blocks(config["network_interface"])
    return layout_problems(interfaces, config["project"], partial=bool(config.get("merge_with_template")))


def layout_problems(interfaces: list[State], project: Value, *, partial: bool = False) -> Iterator[Problem]:
    """With `partial`, what an interface leaves out may yet come from a template."""
    placements = list(_placements(interfaces, project, partial))
    if len(placements) > MOST_INTERFACES:
        detail = f"There are {len(placements)}, and no machine type takes more than {MOST_INTERFACES}."
        yield Problem("Too many network interfaces", detail, ("network_interface",))
        return
    if placements and is_set(placements[0].vlan):
        detail = "The first interface cannot be a dynamic one. Put a block with no `vlan` before it."
        yield Problem("A dynamic interface has no parent", detail, ("network_interface", 0, "vlan"))
    for one, other in combinations(placements, 2):
        both = f"Interfaces {one.position} and {other.position}"
        path = ("network_interface", other.position)
        shared_network = one.network if one.network == other.network else None
        if one.rdma or other.rdma:
            # RDMA interfaces may share both a network and a subnet.
            continue
        if one.subnet and one.subnet == other.subnet:
            detail = f"{both} are both on the subnet {one.subnet[1]}. Give each a subnet of its own."
            yield Problem("Two interfaces on one subnet", detail, path)
        elif shared_network and one.automatic and other.automatic:
            detail = f"{both} would both get the same subnet of {shared_network[1]}. Give each its own `subnetwork`."
            yield Problem("Two interfaces on one subnet", detail, path)
        elif one.attachment and one.attachment == other.attachment:
            detail = (
                f"{both} both use {one.attachment[1]}. A Private Service Connect interface needs a network to itself."
            )
            yield Problem("Two interfaces on one network attachment", detail, path)
        elif is_set(one.vlan) and (one.parent, one.vlan) == (other.parent, other.vlan) and not partial:
            detail = f"{both} both have VLAN {one.vlan} on interface {one.parent}. Give each its own."
            yield Problem("Two interfaces on one VLAN", detail, path)
        elif shared_network and not partial and (anchor := _missing_anchor(placements, one, other)) is not None:
            detail = (
                f"{both} share the network {shared_network[1]}, "
                f"which is allowed only if interface {anchor} is in it too."
            )
            yield Problem("Interfaces cannot share this network", detail, path)


def _missing_anchor(placements: list[_Placement], one: _Placement, other: _Placement) -> int | None:
    """The interface that must be in a shared network and is known not to be."""
    if UNKNOWN in (placement.vlan for placement in placements):
        return None
    anchors = [placement.parent for placement in (one, other) if placement.vlan] or [0]
    return next((anchor for anchor in anchors if placements[anchor].network not in (None, one.network)), None)


def _placements(interfaces: list[State], project: Value, partial: bool) -> Iterator[_Placement]:
    vnics: dict[str, int] = {}
    for position, interface in enumerate(interfaces):
        vlan, named = interface.get("vlan"), interface.get("parent_nic_name")
        if not vlan:
            vnics[f"nic{len(vnics)}"] = position
        last = max(vnics.values(), default=0)
        yield _Placement(
            position,
            _name(interface.get("network"), project),
            _name(interface.get("subnetwork"), interface.get("subnetwork_project") or project),
            _name(interface.get("network_attachment"), project),
            vnics.get(as_text(named), last) if vlan else position,
            UNKNOWN if vlan and named is UNKNOWN else vlan,
            rdma=interface.get("nic_type") in (*_RDMA, UNKNOWN) or (partial and not interface.get("nic_type")),
            automatic=not partial and not interface.get("subnetwork"),
        )


def _name(link: Value, project: Value) -> _Name | None:
    link = as_text(link)
    project = segment_after(link, "projects") or project
    return (as_text(project) or None, last_segment(link)) if link and known(project) else None


def count_problems(interfaces: list[State], machine_type: str, cpus: int) -> Iterator[Problem]:
    """Bare metal and the A3 and A4 families have limits of their own, which are left to Google."""
    if machine_type.startswith(("a3", "a4")) or "-metal" in machine_type:
        return
    most_vnics = min(max(cpus, 2), MOST_VNICS)
    most = min(MOST_INTERFACES, most_vnics + max(cpus - MOST_VNICS, 0) // 2)
    vnics = sum(not interface.get("vlan") for interface in interfaces)
    if vnics > most_vnics or len(interfaces) > most:
        count, limit = (vnics, most_vnics) if vnics > most_vnics else (len(interfaces), most)
        detail = (
            f"The VM would have {count}, and {machine_type}, with {cpus} vCPUs, takes at most {limit}. "
            f"A VM takes one for each vCPU, up to {MOST_VNICS}, so choose a larger machine type or fewer interfaces."
        )
        yield Problem("Too many network interfaces", detail, ("network_interface",))
