"""What a subnet's configuration must not combine, and which edits of its range replace it."""

from collections.abc import Iterator
from ipaddress import ip_network
from itertools import combinations

from stratiform.schema import Change
from stratiform.values import UNKNOWN, Doubt, Path, Problem, State, amended, as_text, is_set, known_blocks

PROXY_ONLY = ("REGIONAL_MANAGED_PROXY", "GLOBAL_MANAGED_PROXY", "INTERNAL_HTTPS_LOAD_BALANCER")
_SECONDARY_IPV6_PREFIX_LENGTH = 64


def shrinks_or_moves(change: Change, _: State) -> bool:
    if change.new is UNKNOWN or not change.old:
        return False
    old, new = ip_network(as_text(change.old)), ip_network(as_text(change.new))
    return old.network_address not in new or old.prefixlen < new.prefixlen


def ranges_are_distinct(config: State) -> Iterator[Problem]:
    ranges: list[tuple[Path, State]] = [((), amended(config, range_name=None))]
    ranges += [(("secondary_ip_range", index), item) for index, item in known_blocks(config["secondary_ip_range"])]
    for (_, one), (path, other) in combinations(ranges, 2):
        name, cidrs = other["range_name"], [as_text(each["ip_cidr_range"]) for each in (one, other)]
        if name is not UNKNOWN and name == one["range_name"]:
            yield Problem(
                "Two ranges have one name", f"Give each a name of its own, not {name}.", (*path, "range_name")
            )
        elif all(cidrs) and ip_network(cidrs[0]).overlaps(ip_network(cidrs[1])):
            detail = f"{cidrs[1]} overlaps {cidrs[0]}. A subnet's ranges must share no address."
            yield Problem("Overlapping ranges", detail, (*path, "ip_cidr_range"))


def documented_limits(config: State) -> Iterator[Doubt]:
    """What the descriptions in Google's discovery document rule out."""
    if _is_ipv6(config):
        yield _doubt("ip_cidr_range", "must be an IPv4 range. For IPv6, set `stack_type`.")
    if is_set(config["role"]) and config["purpose"] not in (UNKNOWN, *PROXY_ONLY):
        yield _doubt("role", "is only for a `purpose` of REGIONAL_MANAGED_PROXY or GLOBAL_MANAGED_PROXY.")
    if is_set(config["log_config"]) and config["purpose"] == "REGIONAL_MANAGED_PROXY":
        yield _doubt("log_config", "is not supported when `purpose` is REGIONAL_MANAGED_PROXY.")
    if is_set(config["ip_collection"]) and config["stack_type"] == "IPV4_ONLY":
        yield _doubt("ip_collection", "gives an IPv6 range, so it needs a `stack_type` of IPV4_IPV6 or IPV6_ONLY.")


def secondary_ipv6_limits(secondary: State) -> Iterator[Doubt]:
    version, has_ipv6 = secondary["ip_version"], _is_ipv6(secondary)
    if has_ipv6 and ip_network(as_text(secondary["ip_cidr_range"])).prefixlen != _SECONDARY_IPV6_PREFIX_LENGTH:
        yield _doubt("ip_cidr_range", f"must be a /{_SECONDARY_IPV6_PREFIX_LENGTH} in a secondary IPv6 range.")
    if (has_ipv6 or version == "IPV6") and is_set(secondary["reserved_internal_range"]):
        yield _doubt("reserved_internal_range", "is only for an IPv4 range.")
    if version in ("IPV4", "IPV6") and is_set(secondary["ip_cidr_range"]) and has_ipv6 != (version == "IPV6"):
        yield _doubt("ip_version", "must be the version of `ip_cidr_range`.")
    if version not in (UNKNOWN, "IPV6") and is_set(secondary["ip_collection"]):
        yield _doubt("ip_collection", 'gives an IPv6 range, so it needs `ip_version = "IPV6"`.')


def metadata_fields_are_custom(logging: State) -> Iterator[Doubt]:
    if is_set(logging["metadata_fields"]) and logging["metadata"] not in (UNKNOWN, "CUSTOM_METADATA"):
        yield _doubt("metadata_fields", 'needs `metadata = "CUSTOM_METADATA"`.')


def _is_ipv6(block: State) -> bool:
    cidr = as_text(block["ip_cidr_range"])
    return bool(cidr) and ip_network(cidr).version == 6


def _doubt(name: str, rule: str) -> Doubt:
    return Doubt(f"Google may refuse this {name}", f"`{name}` {rule}", (name,))
