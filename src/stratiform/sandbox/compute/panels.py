"""Compute's tables on the sandbox's page."""

from stratiform.sandbox.compute.instances import INSTANCES
from stratiform.sandbox.compute.links import last
from stratiform.sandbox.compute.networks import NETWORKS, is_automatic, subnetworks_of
from stratiform.sandbox.compute.service import SERVICE
from stratiform.sandbox.core import Json, Row, World


def _interface(interface: Json) -> str:
    place = last(interface.get("subnetwork") or interface["networkAttachment"])
    external = [config.get("natIP") for config in interface.get("accessConfigs", [])]
    addresses = filter(None, [interface.get("networkIP"), interface.get("ipv6Address"), *external])
    return f"{interface['name']} in {place}: {', '.join(addresses)}"


@SERVICE.panel("VMs", INSTANCES.kind, "Name", "Zone", "Machine type", "Status", "Interfaces")
def instance_lines(world: World, row: Row) -> list[list[object]]:
    vm = row.body
    interfaces = [_interface(interface) for interface in vm["networkInterfaces"]]
    return [[vm["name"], last(vm["zone"]), last(vm["machineType"]), vm["status"], interfaces]]


@SERVICE.panel("Networks", NETWORKS.kind, "Name", "Mode", "Subnetworks")
def network_lines(world: World, row: Row) -> list[list[object]]:
    network = row.body
    subnetworks = [
        f"{one['name']} in {last(one['region'])}: {one.get('ipCidrRange') or one['ipv6CidrRange']}"
        for _, _, one in subnetworks_of(world, row.name)
        if not is_automatic(network, one)
    ]
    if network["autoCreateSubnetworks"]:
        return [[network["name"], "auto", ["one in each region", *subnetworks]]]
    return [[network["name"], "custom", subnetworks]]
