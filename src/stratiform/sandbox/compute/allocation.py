"""Handing out addresses.

Whoever holds an address carries a tag for it, so deleting the holder frees it. Each pool is walked by a cursor that
wraps round, so an allocation costs the same however many came before it.
"""

from collections.abc import Collection
from ipaddress import IPv4Network, ip_address, ip_network
from typing import NamedTuple

from stratiform.sandbox.compute.links import path_of
from stratiform.sandbox.compute.ranges import Address, Range, contains, parse_address, parse_range, spell
from stratiform.sandbox.compute.refusals import LateFailure, bad_field
from stratiform.sandbox.compute.subnetworks import range_tag, secondary_ranges
from stratiform.sandbox.core import Json, Row, World

EXTERNAL = "external"
# The first two addresses of a subnetwork and its last two are Google's.
_KEPT_AT_EACH_END = 2
_IPV6_BLOCK_BITS = 32
ALIAS_FIELDS = {4: "aliasIpRanges", 6: "aliasIpv6Ranges"}


def held_tag(space: str, address: str) -> str:
    """Carried by the VM or router that uses the address. A space is a subnetwork, or EXTERNAL."""
    return f"held:{path_of(space)}:{address}"


def reserved_tag(space: str, address: str) -> str:
    """Carried by the static address."""
    return f"reserved:{path_of(space)}:{address}"


def holder(world: World, space: str, address: str) -> str | None:
    return next((row.name for row in world.store.tagged(held_tag(space, address), limit=1)), None)


def reservation(world: World, space: str, address: str) -> Row | None:
    return next(iter(world.store.tagged(reserved_tag(space, address), limit=1)), None)


class Pool(NamedTuple):
    space: str
    block: Range
    identity: str
    """Differs between a subnetwork and an earlier one of its name, so that each starts from its first address."""

    @classmethod
    def of(cls, subnetwork: Json, field: str = "ipCidrRange") -> "Pool":
        return cls(subnetwork["selfLink"], ip_network(subnetwork[field]), f"{subnetwork['id']}:{field}")

    def allocate(self, world: World, avoiding: Collection[str] = ()) -> str:
        """A free address. Each interface gets a whole /96 of an IPv6 pool."""
        stride = 1 if self.block.version == 4 else 2**_IPV6_BLOCK_BITS
        usable = self.block.num_addresses // stride - 2 * _KEPT_AT_EACH_END
        aliases = aliases_in(world, self.space, "")
        for _ in range(usable):
            position = (world.store.next(f"addresses:{self.identity}") - 1) % usable
            address = self.block[(position + _KEPT_AT_EACH_END) * stride]
            text = spell(address)
            taken = text in avoiding or holder(world, self.space, text) or reservation(world, self.space, text)
            if not (taken or any(address in alias for alias in aliases)):
                return text
        raise LateFailure(400, f"IP space of '{path_of(self.space)}' is exhausted.", reason="ipSpaceExhausted")

    def check(self, world: World, text: str, field: str, user: str) -> str:
        """An address that `user` asks for, as Google spells it."""
        address = parse_address(text.partition("/")[0], field, version=self.block.version)
        if address not in self.block:
            raise bad_field(field, text, f"Requested internal IP is outside the subnetwork CIDR range {self.block}.")
        if address.version == 4 and self._is_kept(address):
            raise bad_field(field, text, "The first two and the last two addresses of a subnetwork are reserved.")
        other = holder(world, self.space, spell(address))
        if other not in (None, user) or any(address in alias for alias in aliases_in(world, self.space, "")):
            message = f"IP '{text}' is already being used by another resource."
            raise LateFailure(400, message, reason="ipInUseByAnotherResource")
        return spell(address)

    def _is_kept(self, address: Address) -> bool:
        offset = int(address) - int(self.block.network_address)
        return not _KEPT_AT_EACH_END <= offset < self.block.num_addresses - _KEPT_AT_EACH_END


# The range set aside for benchmarks, so that no address here reaches a real host.
EXTERNAL_POOL = Pool(EXTERNAL, IPv4Network("198.18.0.0/15"), EXTERNAL)


def _interfaces_in(rows: list[Row], subnetwork: str) -> list[Json]:
    interfaces = (interface for row in rows for interface in row.body.get("networkInterfaces", []))
    return [interface for interface in interfaces if interface.get("subnetwork") == subnetwork]


def aliases_of(interface: Json) -> list[Json]:
    return [alias for field in ALIAS_FIELDS.values() for alias in interface.get(field, [])]


def aliases_in(world: World, subnetwork: str, range_name: str, *, besides: str = "") -> list[Range]:
    rows = [row for row in world.store.tagged(range_tag(subnetwork, range_name)) if row.name != besides]
    return [
        ip_network(alias["ipCidrRange"])
        for interface in _interfaces_in(rows, subnetwork)
        for alias in aliases_of(interface)
        if alias.get("subnetworkRangeName", "") == range_name
    ]


def place_aliases(world: World, instance: str, interface: Json, subnetwork: Json, field: str, version: int) -> None:
    """Give each alias of an IP version a whole range. Unlike a plain address, this reads the other VMs in its range."""
    ranges = {one["rangeName"]: one["ipCidrRange"] for one in secondary_ranges(subnetwork, version)}
    ranges[""] = subnetwork.get("ipCidrRange" if version == 4 else "ipv6CidrRange")
    aliases, field = interface.get(ALIAS_FIELDS[version], []), f"{field}.{ALIAS_FIELDS[version]}"
    own: list[Range] = []
    # Those that name their range go first, so that those that give only a size keep clear of them.
    for alias in sorted(aliases, key=lambda one: one.get("ipCidrRange", "")[:1] == "/"):
        range_name, text = alias.get("subnetworkRangeName", ""), alias.get("ipCidrRange", "")
        if not ranges.get(range_name):
            raise bad_field(f"{field}.subnetworkRangeName", range_name, "The subnetwork has no such range.")
        space = ip_network(ranges[range_name])
        taken = [*own, *aliases_in(world, subnetwork["selfLink"], range_name, besides=instance)]
        if not range_name:
            taken += (_primary_addresses if version == 4 else _primary_ipv6_blocks)(world, subnetwork, interface)
        if text.startswith("/"):
            block = _free_block(space, text, taken, field)
        else:
            block = parse_range(text, f"{field}.ipCidrRange", version=version)
        if not contains(space, block) or any(map(block.overlaps, taken)):
            raise bad_field(f"{field}.ipCidrRange", text, f"It must be an unused part of {space}.")
        alias["ipCidrRange"] = spell(block)
        own.append(block)


def _primary_addresses(world: World, subnetwork: Json, interface: Json) -> list[Range]:
    block = ip_network(subnetwork["ipCidrRange"])
    users = world.store.tagged(f"uses:{path_of(subnetwork['selfLink'])}")
    addresses = [one.get("networkIP") for one in [interface, *_interfaces_in(users, subnetwork["selfLink"])]]
    addresses += [row.body.get("address") for row in users]
    kept = [block[0], block[1], block[-2], block[-1]]
    return [ip_network(address) for address in [*kept, *map(ip_address, filter(None, addresses))]]


def _primary_ipv6_blocks(world: World, subnetwork: Json, interface: Json) -> list[Range]:
    """The /96 of each interface, and the range's first /96, which holds the gateway."""
    users = world.store.tagged(f"uses:{path_of(subnetwork['selfLink'])}")
    addresses = [
        address
        for one in [interface, *_interfaces_in(users, subnetwork["selfLink"])]
        for address in [
            one.get("ipv6Address"),
            *(each.get("externalIpv6") for each in one.get("ipv6AccessConfigs", [])),
        ]
    ]
    addresses.append(subnetwork["ipv6CidrRange"].partition("/")[0])
    return [ip_network((address, 128 - _IPV6_BLOCK_BITS), strict=False) for address in addresses if address]


def _free_block(space: Range, mask: str, taken: list[Range], field: str) -> Range:
    zero = "0.0.0.0" if space.version == 4 else "::"
    length = parse_range(zero + mask, f"{field}.ipCidrRange", version=None).prefixlen
    size, start = 2 ** (space.max_prefixlen - length), int(space.network_address)
    for other in sorted((one for one in taken if one.overlaps(space)), key=lambda one: int(one.network_address)):
        if int(other.network_address) < start + size:
            start = max(start, (int(other.broadcast_address) // size + 1) * size)
    if start + size - 1 > int(space.broadcast_address) or length < space.prefixlen:
        raise bad_field(f"{field}.ipCidrRange", mask, f"No range of that size is free in {space}.")
    return type(space)((start, length))
