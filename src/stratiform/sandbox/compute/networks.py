"""Networks and their routes."""

from collections.abc import Iterable
from ipaddress import IPv6Network, ip_network

from stratiform.sandbox.compute.catalogue.places import REGIONS
from stratiform.sandbox.compute.links import expand, global_scope, last, path_of, project_of, resolve, url
from stratiform.sandbox.compute.peerings import peerings_of
from stratiform.sandbox.compute.ranges import Range, parse_range, spell
from stratiform.sandbox.compute.refusals import bad_field, required
from stratiform.sandbox.compute.resources import Resources
from stratiform.sandbox.compute.service import GLOBAL
from stratiform.sandbox.core import Deferred, Json, Request, Row, World, invalid, step

SUBNETWORK = "compute.subnetwork"
_GENERATED_ROUTE = "default-route-"
_UNIQUE_LOCAL = IPv6Network("fd20::/20")


def part_of(owner: str) -> str:
    """The tag of what is deleted along with its owner."""
    return f"part-of:{path_of(owner)}"


def subnetworks_of(world: World, network: str) -> list[Row]:
    return list(world.store.rows(SUBNETWORK, tag=part_of(network)))


def is_automatic(network: Json, subnetwork: Json) -> bool:
    return bool(network["autoCreateSubnetworks"] and subnetwork["name"] == network["name"])


def is_generated(route: Json) -> bool:
    return bool(route["name"].startswith(_GENERATED_ROUTE))


def automatic_subnetwork(network: str, region: str) -> str:
    return f"projects/{project_of(network)}/regions/{region}/subnetworks/{last(network)}"


class Networks(Resources):
    fixed = ("description", "networkProfile", "autoCreateSubnetworks")

    def fill(self, world: World, name: str, body: Json, old: Json | None) -> None:
        if "IPv4Range" in body:
            raise bad_field("IPv4Range", body["IPv4Range"], "Legacy networks can no longer be created.")
        if not 1300 <= body.get("mtu", 1460) <= 8896:
            raise bad_field("mtu", body["mtu"], "Must be from 1300 to 8896.")
        body.pop("subnetworks", None)
        body.pop("peerings", None)
        # Google's provider sends one, but a network has none.
        body.pop("fingerprint", None)
        body["selfLinkWithId"] = url(f"{global_scope(name)}/networks/{body['id']}")
        body["routingConfig"] = {
            "routingMode": "REGIONAL",
            "bgpBestPathSelectionMode": "LEGACY",
            **body.get("routingConfig", {}),
        }
        _settle_med(body["routingConfig"])
        body.setdefault("autoCreateSubnetworks", True)
        body.setdefault("networkFirewallPolicyEnforcementOrder", "AFTER_CLASSIC_FIREWALL")
        if "networkProfile" in body:
            body["networkProfile"] = url(expand(body["networkProfile"], global_scope(name), "networkProfiles"))
        _fill_ipv6(body, old or {})

    def save(self, world: World, name: str, body: Json) -> Json:
        is_new = world.store.get(self.kind, name) is None
        super().save(world, name, body)
        if is_new:
            gateway = f"{global_scope(name)}/gateways/default-internet-gateway"
            internet = {"destRange": "0.0.0.0/0", "nextHopGateway": gateway}
            add_route(world, name, body["id"], {"description": "Default route to the Internet.", **internet})
        if is_new and body["autoCreateSubnetworks"]:
            # Called by name, because the module of subnetworks builds on this one.
            for region in REGIONS:
                world.run(Deferred("compute.add_automatic_subnetwork", (name, region), {}))
        return body

    def view(self, world: World, row: Row) -> Json:
        subnetworks = [url(subnetwork.name) for subnetwork in subnetworks_of(world, row.name)]
        parts = {"subnetworks": subnetworks, "peerings": peerings_of(world, row.name)}
        return row.body | {field: part for field, part in parts.items() if part}

    def operation_type(self, request: Request, verb: str) -> str:
        if verb == "patch":
            return "compute.networks.patch" if "routingConfig" in request.body else "updateNetwork"
        return super().operation_type(request, verb)

    def check_delete(self, request: Request, name: str, body: Json) -> None:
        super().check_delete(request, name, body)
        for subnetwork in subnetworks_of(request.world, name):
            if not is_automatic(body, subnetwork.body):
                raise self.in_use(name, subnetwork.name)

    def removal(self, name: str) -> Deferred:
        return remove_with_parts(self.kind, name)


def _settle_med(routing: Json) -> None:
    """LEGACY mode takes no value for `bgpAlwaysCompareMed`: not false, and not one that is already stored."""
    if routing.pop("deleteBgpAlwaysCompareMed", False):
        routing.pop("bgpAlwaysCompareMed", None)
    if "bgpAlwaysCompareMed" in routing and routing["bgpBestPathSelectionMode"] == "LEGACY":
        value = str(routing["bgpAlwaysCompareMed"]).lower()
        why = "It can be set only when bgpBestPathSelectionMode is STANDARD."
        raise bad_field("routingConfig.bgpAlwaysCompareMed", value, why)


def _fill_ipv6(body: Json, old: Json) -> None:
    chosen = body.get("internalIpv6Range")
    if not body.get("enableUlaInternalIpv6"):
        if old.get("enableUlaInternalIpv6"):
            raise bad_field("enableUlaInternalIpv6", "false", "It cannot be turned off.")
        if chosen:
            raise bad_field("internalIpv6Range", chosen, "It needs enableUlaInternalIpv6.")
        body.pop("enableUlaInternalIpv6", None)
        return
    if chosen is None:
        chosen = f"{_UNIQUE_LOCAL[int(body['id']) % 2**28 << 80]}/48"
    block = parse_range(chosen, "internalIpv6Range", version=6)
    if block.prefixlen != 48 or not block.overlaps(_UNIQUE_LOCAL):
        raise bad_field("internalIpv6Range", chosen, f"Must be a /48 within {_UNIQUE_LOCAL}.")
    body["internalIpv6Range"] = spell(block)
    if old.get("internalIpv6Range", spell(block)) != spell(block):
        raise bad_field("internalIpv6Range", chosen, "It cannot be changed.")


class Routes(Resources):
    def fill(self, world: World, name: str, body: Json, old: Json | None) -> None:
        body["network"] = network_link(world, name, body)
        destination = parse_range(body.get("destRange", ""), "destRange", version=None)
        if sum(field.startswith("nextHop") for field in body) != 1:
            raise invalid("A route needs exactly one next hop.")
        if "nextHopGateway" in body:
            body["nextHopGateway"] = url(expand(body["nextHopGateway"], global_scope(name), "gateways"))
        if "nextHopInstance" in body:
            path = resolve(body["nextHopInstance"], global_scope(name), "instances", "nextHopInstance")
            body["nextHopInstance"] = url(path)
        if not 0 <= body.setdefault("priority", 1000) <= 65535:
            raise bad_field("priority", body["priority"], "Must be from 0 to 65535.")
        if not is_generated(body):
            _check_outside_subnetworks(world, body["network"], destination)

    def tags(self, name: str, body: Json) -> Iterable[str]:
        network = body["network"]
        return [f"id:{body['id']}", part_of(network) if is_generated(body) else f"uses:{path_of(network)}"]

    def check_delete(self, request: Request, name: str, body: Json) -> None:
        if "nextHopNetwork" in body:
            raise invalid("The local route of a subnetwork cannot be deleted.")


def _check_outside_subnetworks(world: World, network: str, destination: Range) -> None:
    """A route may be wider than a subnetwork's range, but it cannot redirect traffic within one."""
    for _, _, subnetwork in subnetworks_of(world, network):
        parts = [subnetwork, *subnetwork.get("secondaryIpRanges", [])]
        for block in (ip_network(part["ipCidrRange"]) for part in parts if "ipCidrRange" in part):
            if destination.overlaps(block) and destination.prefixlen >= block.prefixlen:
                raise bad_field("destRange", destination, f"It hides the address space of the network ({block}).")


NETWORKS = Networks("network", GLOBAL).serve("create", "get", "list", "patch", "delete")
ROUTES = Routes("route", GLOBAL).serve("create", "get", "list", "delete")


def network_link(world: World, name: str, body: Json, default: str | None = None) -> str:
    """The URL of the existing network that an object's `network` names."""
    reference = body.get("network", default)
    if reference is None:
        raise required("network")
    return str(NETWORKS.find(world, resolve(reference, global_scope(name), "networks", "network"))["selfLink"])


def route_name(network: str, owner_id: str) -> str:
    return f"{global_scope(network)}/routes/{_GENERATED_ROUTE}{int(owner_id):016x}"


def add_route(world: World, network: str, owner_id: str, fields: Json) -> None:
    name = route_name(network, owner_id)
    world.store.delete(ROUTES.kind, name)
    ROUTES.add(world, name, {"network": network, **fields})


@step("compute.remove_with_parts")
def remove_with_parts(world: World, kind: str, name: str) -> None:
    for part in world.store.tagged(part_of(name)):
        world.store.delete(part.kind, part.name)
    world.store.delete(kind, name)
