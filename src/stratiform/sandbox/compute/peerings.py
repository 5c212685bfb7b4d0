"""Peerings between networks. Each side is stored apart from its network, and shown in the network's `peerings`."""

from stratiform.sandbox.compute.links import path_of
from stratiform.sandbox.core import Json, Row, World

PEERING = "compute.peering"


def peering_name(network: str, name: str) -> str:
    return f"{path_of(network)}/peerings/{name}"


def sides_of(world: World, network: str) -> list[Row]:
    """A row holds the `peering`, the `time` of its last change, and whether Google has `accepted` it as the peer."""
    return list(world.store.rows(PEERING, prefix=peering_name(network, "")))


def side_towards(world: World, network: str, peer: str) -> Row | None:
    return next((row for row in sides_of(world, network) if peer_of(row) == path_of(peer)), None)


def peer_of(side: Row) -> str:
    return path_of(side.body["peering"]["network"])


def active_peers(world: World, network: str) -> list[str]:
    """The networks that `network` peers with, and that peer with it in return."""
    return [peer for peer in map(peer_of, sides_of(world, network)) if side_towards(world, peer, network)]


def peerings_of(world: World, network: str) -> list[Json]:
    peerings = []
    for side in sides_of(world, network):
        is_active = side.body["accepted"] or side_towards(world, peer_of(side), network)
        state, details = ("ACTIVE", "Connected.") if is_active else ("INACTIVE", "Waiting for peer network to connect.")
        peerings.append({**side.body["peering"], "state": state, "stateDetails": f"[{side.body['time']}]: {details}"})
    return peerings
