"""The methods that add, change and remove a network's peerings."""

import re
from ipaddress import ip_network
from itertools import product

from stratiform.sandbox.compute.links import global_scope, resolve, url
from stratiform.sandbox.compute.networks import NETWORKS, subnetworks_of
from stratiform.sandbox.compute.peerings import PEERING, active_peers, peering_name, side_towards
from stratiform.sandbox.compute.ranges import Range
from stratiform.sandbox.compute.refusals import bad_field, required
from stratiform.sandbox.compute.resources import NAME, tidy
from stratiform.sandbox.compute.service import SERVICE, now, operate
from stratiform.sandbox.compute.subnetworks import ranges_of
from stratiform.sandbox.core import Deferred, Json, Request, Row, World, invalid, owned_by
from stratiform.sandbox.core.collection import remove, restore

_SETTINGS = {
    "exportCustomRoutes": False,
    "importCustomRoutes": False,
    "exportSubnetRoutesWithPublicIp": True,
    "importSubnetRoutesWithPublicIp": False,
    "stackType": "IPV4_ONLY",
    "updateStrategy": "INDEPENDENT",
}


def add_peering(world: World, network: str, peering: Json, *, accepted: bool = False) -> str:
    """Store one side, and return its name. The peer need not exist, because another configuration may own it."""
    if not re.fullmatch(NAME, peering.get("name", "")):
        raise bad_field("networkPeering.name", peering.get("name", ""), f"Must be a match of regex '{NAME}'")
    if "network" not in peering:
        raise required("networkPeering.network")
    name = peering_name(network, peering["name"])
    peer = resolve(peering["network"], global_scope(network), "networks", "networkPeering.network")
    peer = NETWORKS.canonical(world, peer)
    if peer == network:
        raise bad_field("networkPeering.network", peer, "A network cannot peer with itself.")
    if world.store.get(PEERING, name):
        raise invalid(f"There is already a peering with the name '{peering['name']}' in the network '{network}'.")
    if other := side_towards(world, network, peer):
        raise invalid(f"There is already a peering '{other.body['peering']['name']}' with the network '{peer}'.")
    if side_towards(world, peer, network):
        _check_ranges(world, network, peer)
        _check_ranges(world, peer, network)
    identity = {"name": peering["name"], "network": url(peer), "autoCreateRoutes": True, "exchangeSubnetRoutes": True}
    side = {"peering": identity | _SETTINGS | _settings_in(peering), "accepted": accepted, "time": now()}
    world.store.put(PEERING, name, side, tags=[owned_by(NETWORKS.kind, network)])
    return name


def _settings_in(peering: Json) -> Json:
    return {field: value for field, value in peering.items() if field in _SETTINGS}


def _ranges(world: World, network: str) -> list[Range]:
    return [ip_network(one["ipCidrRange"]) for row in subnetworks_of(world, network) for one in ranges_of(row.body)]


def _check_ranges(world: World, network: str, new_peer: str) -> None:
    """A network gets routes to all of its peers, so a new peer may overlap neither it nor those."""
    for other in {network, *active_peers(world, network)} - {new_peer}:
        for known, new in product(_ranges(world, other), _ranges(world, new_peer)):
            if known.overlaps(new):
                raise invalid(f"The IP range {new} in '{new_peer}' overlaps with the IP range {known} in '{other}'.")


def _side(request: Request, network: Row, name: str) -> Row:
    stored = peering_name(network.name, name)
    side = request.store.get(PEERING, stored)
    if side is None:
        raise invalid(f"There is no peering '{name}' in the network '{network.name}'.")
    return Row(PEERING, stored, side)


def _operate(request: Request, verb: str, network: Row, then: Deferred | None, failed: Deferred | None) -> Json:
    return operate(request, verb, network.name, network.body["id"], then, failed)


@SERVICE.post(f"{NETWORKS.path}/{{id}}/addPeering")
def add(request: Request) -> Json:
    network, body = NETWORKS.addressed(request), request.body
    # Older clients give these three fields in place of `networkPeering`.
    older = {"name": body.get("name"), "network": body.get("peerNetwork")}
    peering = tidy(body.get("networkPeering", older | {"autoCreateRoutes": body.get("autoCreateRoutes")}))
    if not (peering.get("exchangeSubnetRoutes") or peering.get("autoCreateRoutes")):
        raise bad_field("networkPeering.exchangeSubnetRoutes", "false", "It must be true.")
    name = add_peering(request.world, network.name, peering)
    return _operate(request, "addPeering", network, None, remove(PEERING, name))


@SERVICE.patch(f"{NETWORKS.path}/{{id}}/updatePeering")
def update(request: Request) -> Json:
    network, peering = NETWORKS.addressed(request), tidy(request.body).get("networkPeering", {})
    _, name, old = _side(request, network, peering.get("name", ""))
    request.store.put(PEERING, name, old | {"peering": old["peering"] | _settings_in(peering), "time": now()})
    undo = restore(PEERING, name, old, [owned_by(NETWORKS.kind, network.name)])
    return _operate(request, "updatePeering", network, None, undo)


@SERVICE.post(f"{NETWORKS.path}/{{id}}/removePeering")
def delete(request: Request) -> Json:
    network = NETWORKS.addressed(request)
    side = _side(request, network, request.body.get("name", ""))
    return _operate(request, "removePeering", network, remove(PEERING, side.name), None)
