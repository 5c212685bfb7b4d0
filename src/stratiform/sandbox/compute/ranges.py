"""Reading and writing IP addresses and ranges."""

from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network

from stratiform.sandbox.compute.refusals import bad_field

Address = IPv4Address | IPv6Address
Range = IPv4Network | IPv6Network


def parse_range(text: str, field: str, *, version: int | None = 4) -> Range:
    try:
        block = ip_network(text)
    except ValueError:
        block = None
    if block is None or version not in (None, block.version):
        raise bad_field(field, text, "Must be a CIDR address range of the right IP version, with no host bits set.")
    return block


def parse_address(text: str, field: str, *, version: int = 4) -> Address:
    try:
        address = ip_address(text)
    except ValueError:
        address = None
    if address is None or address.version != version:
        raise bad_field(field, text, f"Must be an IPv{version} address.")
    return address


def contains(outer: Range, inner: Range) -> bool:
    return inner.network_address in outer and inner.prefixlen >= outer.prefixlen


def spell(value: Address | Range) -> str:
    """Google writes all eight groups of an IPv6 address, without leading zeros."""
    if isinstance(value, IPv6Network):
        return f"{spell(value.network_address)}/{value.prefixlen}"
    if isinstance(value, IPv6Address):
        return ":".join(f"{int(group, 16):x}" for group in value.exploded.split(":"))
    return str(value)


def respelled(text: str | None) -> str | None:
    """One spelling for a range, to compare it by. Anything else is left for its own check to refuse."""
    try:
        return spell(ip_network(text or ""))
    except ValueError:
        return text
