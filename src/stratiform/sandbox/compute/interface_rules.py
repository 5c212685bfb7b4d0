"""Which sets of network interfaces a VM may have."""

from collections import Counter

from stratiform.sandbox.compute.links import last
from stratiform.sandbox.core import Json

MOST_VNICS = 10
MOST_INTERFACES = 16


def vnic_limit(cpus: int) -> int:
    return min(max(cpus, 2), MOST_VNICS)


def total_limit(cpus: int) -> int:
    """Counts dynamic interfaces too."""
    return vnic_limit(cpus) if cpus < 12 else min(MOST_INTERFACES, MOST_VNICS + (cpus - MOST_VNICS) // 2)


def count_problem(interfaces: list[Json], cpus: int) -> str | None:
    vnics = sum(not interface.get("vlan") for interface in interfaces)
    for count, limit in [(vnics, vnic_limit(cpus)), (len(interfaces), total_limit(cpus))]:
        if count > limit:
            return f"Too many network interfaces: {count}. The maximum for a machine type with {cpus} vCPUs is {limit}."
    return None


def sharing_problem(interfaces: list[Json]) -> str | None:
    """Takes named interfaces whose networks and subnetworks are full URLs."""
    # RDMA interfaces may share both a network and a subnetwork.
    attached = [one for one in interfaces if "subnetwork" in one and one.get("nicType") not in ("MRDMA", "IRDMA")]
    for subnetwork, count in Counter(interface["subnetwork"] for interface in attached).items():
        if count > 1:
            return f"Subnetworks must be distinct for NICs attached to a VM, but {count} use '{last(subnetwork)}'."
    networks = {interface["name"]: interface["network"] for interface in attached}
    vnics = [interface for interface in attached if not interface.get("vlan")]
    for interface in attached:
        anchor, peers = (interface["parentNicName"], attached) if interface.get("vlan") else ("nic0", vnics)
        is_shared = sum(peer["network"] == interface["network"] for peer in peers) > 1
        if is_shared and networks.get(anchor) != interface["network"]:
            return (
                f"{interface['name']} shares network '{last(interface['network'])}' with another interface, "
                f"which is allowed only if {anchor} is in that network too."
            )
    return None
