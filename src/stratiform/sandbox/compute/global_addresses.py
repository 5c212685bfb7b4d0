"""Global addresses: external ones, and the internal ranges that private services access draws on."""

from collections.abc import Iterable
from ipaddress import IPv4Network, IPv6Network, ip_network
from typing import ClassVar

from stratiform.sandbox.compute.allocation import EXTERNAL, EXTERNAL_POOL, reservation, reserved_tag
from stratiform.sandbox.compute.links import path_of
from stratiform.sandbox.compute.networks import NETWORKS, subnetworks_of
from stratiform.sandbox.compute.ranges import Range, parse_address, parse_range, spell
from stratiform.sandbox.compute.refusals import bad_field, required
from stratiform.sandbox.compute.resources import Resources
from stratiform.sandbox.compute.service import GLOBAL
from stratiform.sandbox.compute.subnetworks import ranges_of
from stratiform.sandbox.core import Json, World

_INTERNAL_PURPOSES = ("VPC_PEERING", "PRIVATE_SERVICE_CONNECT")
# Ranges are chosen below 10.128.0.0/9, which the subnetworks of an auto mode network take.
_PRIVATE_SPACE = IPv4Network("10.0.0.0/9")
# The end of the documentation prefix. Subnetworks take their ranges from its start.
_EXTERNAL_IPV6 = IPv6Network("2001:db8:ffff::/48")


class GlobalAddresses(Resources):
    labelled = True
    defaults: ClassVar = {"addressType": "EXTERNAL", "networkTier": "PREMIUM", "description": ""}
    outputs: ClassVar = {"status": "RESERVED"}
    links: ClassVar = {"network": NETWORKS}

    def fill(self, world: World, name: str, body: Json, old: Json | None) -> None:
        if old:
            return
        if body["addressType"] == "INTERNAL":
            _place_in_network(world, body)
        elif "network" in body:
            raise bad_field("network", body["network"], "Only an internal address has a network.")
        else:
            _place_outside(world, body)

    def tags(self, name: str, body: Json) -> Iterable[str]:
        return [*super().tags(name, body), reserved_tag(body.get("network", EXTERNAL), body["address"])]


def _place_outside(world: World, body: Json) -> None:
    if body.get("ipVersion") == "IPV6":
        chosen = body.get("address") or str(_EXTERNAL_IPV6[world.store.next("global addresses") << 32])
        body["address"] = spell(parse_address(chosen, "address", version=6))
    else:
        body["address"] = str(parse_address(body.get("address") or EXTERNAL_POOL.allocate(world), "address"))
    if other := reservation(world, EXTERNAL, body["address"]):
        raise bad_field("address", body["address"], f"It is already reserved by '{other.name}'.")


def _place_in_network(world: World, body: Json) -> None:
    if body.get("purpose") not in _INTERNAL_PURPOSES:
        why = f"A global internal address needs the purpose {' or '.join(_INTERNAL_PURPOSES)}."
        raise bad_field("purpose", body.get("purpose", ""), why)
    for field in ("network", "prefixLength" if body["purpose"] == "VPC_PEERING" else "address"):
        if field not in body:
            raise required(field)
    length, taken = body.get("prefixLength", 32), _taken_ranges(world, body["network"])
    if not 8 <= length <= 32:
        raise bad_field("prefixLength", length, "Must be from 8 to 32.")
    body["address"] = body.get("address") or _free_range(length, taken)
    block = parse_range(f"{body['address']}/{length}", "address")
    if clash := next((other for other in taken if other.overlaps(block)), None):
        raise bad_field("address", block, f"It overlaps with {clash} of '{taken[clash]}'.")


def _taken_ranges(world: World, network: str) -> dict[Range, str]:
    """The ranges of the network's subnetworks and global addresses, each with its owner's name."""
    subnetworks = subnetworks_of(world, network)
    taken = {ip_network(one["ipCidrRange"]): row.name for row in subnetworks for one in ranges_of(row.body)}
    for _, name, address in world.store.rows(GLOBAL_ADDRESSES.kind, tag=f"uses:{path_of(network)}"):
        taken[ip_network(f"{address['address']}/{address.get('prefixLength', 32)}")] = name
    return taken


def _free_range(length: int, taken: Iterable[Range]) -> str:
    """The highest free range, which keeps clear of the low ones that people give to subnetworks made later."""
    size = 2 ** (32 - length)
    start = int(_PRIVATE_SPACE.broadcast_address) + 1 - size
    for other in sorted(taken, key=lambda one: int(one.broadcast_address), reverse=True):
        if int(other.network_address) < start + size and start <= int(other.broadcast_address):
            start = (int(other.network_address) // size - 1) * size
    if start < int(_PRIVATE_SPACE.network_address):
        raise bad_field("prefixLength", length, f"No range of that size is free in {_PRIVATE_SPACE}.")
    return str(IPv4Network((start, length)).network_address)


GLOBAL_ADDRESSES = GlobalAddresses("address", GLOBAL, "addresses").serve("create", "get", "list", "delete")
