"""Compute's tables on the sandbox's page."""

from typing import Any

from stratiform.sandbox.compute.autoscalers import AUTOSCALERS
from stratiform.sandbox.compute.backend_services import BACKEND_SERVICES
from stratiform.sandbox.compute.global_addresses import GLOBAL_ADDRESSES
from stratiform.sandbox.compute.groups import GROUPS
from stratiform.sandbox.compute.health_checks import HEALTH_CHECKS, HTTP_HEALTH_CHECKS, HTTPS_HEALTH_CHECKS
from stratiform.sandbox.compute.instance_groups import INSTANCE_GROUPS
from stratiform.sandbox.compute.instances import INSTANCES
from stratiform.sandbox.compute.links import ROOT, last, scope_of
from stratiform.sandbox.compute.network_attachments import NETWORK_ATTACHMENTS
from stratiform.sandbox.compute.networks import NETWORKS, ROUTES, is_automatic, is_generated, subnetworks_of
from stratiform.sandbox.compute.peerings import PEERING, peerings_of
from stratiform.sandbox.compute.reservations import RESERVATIONS
from stratiform.sandbox.compute.resource_policies import RESOURCE_POLICIES
from stratiform.sandbox.compute.resources import Resources
from stratiform.sandbox.compute.service import SERVICE
from stratiform.sandbox.compute.shared_vpc import SHARING
from stratiform.sandbox.compute.sole_tenancy import NODE_GROUPS, NODE_TEMPLATES
from stratiform.sandbox.compute.storage_pools import STORAGE_POOLS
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


@SERVICE.panel("Peerings", PEERING, "Name", "Network", "Peer", "State")
def peering_lines(world: World, row: Row) -> list[list[object]]:
    network = scope_of(row.name)
    sides = [one for one in peerings_of(world, network) if one["name"] == last(row.name)]
    return [[one["name"], last(network), one["network"].removeprefix(ROOT), one["state"]] for one in sides]


@SERVICE.panel("Routes", ROUTES.kind, "Name", "Network", "Destination", "Next hop", "Priority")
def route_lines(world: World, row: Row) -> list[list[object]]:
    """Leaves out the dozens of routes that come with an auto mode network."""
    route = row.body
    hop = next(last(value) for field, value in route.items() if field.startswith("nextHop"))
    line = [route["name"], last(route["network"]), route["destRange"], hop, route["priority"]]
    return [] if is_generated(route) else [line]


@SERVICE.panel("Shared VPC", SHARING, "Role", "Host project")
def sharing_lines(world: World, row: Row) -> list[list[object]]:
    host = row.body["host"]
    return [["host project" if host == last(row.name) else "service project", host]]


def _values(value: Any, path: list[str]) -> list[str]:
    """Every value at a path, which may lead through lists. A link is shown as the name that it ends with."""
    if isinstance(value, list):
        return [text for item in value for text in _values(item, path)]
    if path:
        return _values(value.get(path[0], []), path[1:])
    return [last(value) if str(value).startswith(ROOT) else str(value)]


def _show(title: str, kind: Resources, columns: dict[str, str]) -> None:
    """A table with each object's name and location, and a column for each dotted path."""

    @SERVICE.panel(title, kind.kind, "Name", "Location", *columns)
    def lines(world: World, row: Row) -> list[list[object]]:
        body = kind.view(world, row)
        cells = [_values(body, path.split(".")) for path in columns.values()]
        return [[body["name"], last(scope_of(row.name)), *cells]]


_LIMITS = {"Minimum": "autoscalingPolicy.minNumReplicas", "Maximum": "autoscalingPolicy.maxNumReplicas"}
_RESERVED = {
    "Machine type": "specificReservation.instanceProperties.machineType",
    "VMs": "specificReservation.count",
    "In use": "specificReservation.inUseCount",
}
_show("Managed instance groups", GROUPS, {"Templates": "versions.instanceTemplate", "Target size": "targetSize"})
_show("Unmanaged instance groups", INSTANCE_GROUPS, {"Network": "network", "VMs": "size"})
_show("Autoscalers", AUTOSCALERS, {"Group": "target", "Mode": "autoscalingPolicy.mode", **_LIMITS})
_show("Health checks", HEALTH_CHECKS, {"Type": "type", "Interval (s)": "checkIntervalSec"})
_show("Legacy HTTP health checks", HTTP_HEALTH_CHECKS, {"Port": "port", "Path": "requestPath"})
_show("Legacy HTTPS health checks", HTTPS_HEALTH_CHECKS, {"Port": "port", "Path": "requestPath"})
_show("Backend services", BACKEND_SERVICES, {"Protocol": "protocol", "Backends": "backends.group"})
_show("Reservations", RESERVATIONS, _RESERVED)
_show("Node templates", NODE_TEMPLATES, {"Node type": "nodeType"})
_show("Node groups", NODE_GROUPS, {"Template": "nodeTemplate", "Nodes": "size"})
_show("Storage pools", STORAGE_POOLS, {"Capacity (GB)": "poolProvisionedCapacityGb", "Disks": "status.diskCount"})
_show("Resource policies", RESOURCE_POLICIES, {"Description": "description"})
_show("Network attachments", NETWORK_ATTACHMENTS, {"Subnetworks": "subnetworks", "Accepts": "connectionPreference"})
# Global and regional addresses are of one kind in the store.
_show("Static addresses", GLOBAL_ADDRESSES, {"Address": "address", "Prefix": "prefixLength", "Type": "addressType"})
