"""The rules for a subnet's ranges."""

from collections.abc import Iterator
from ipaddress import ip_network
from itertools import combinations

from stratiform.schema import Change
from stratiform.values import UNKNOWN, Path, Problem, State, amended, known


def shrinks_or_moves(change: Change, _: State) -> bool:
    if change.new is UNKNOWN or not change.old:
        return False
    old, new = ip_network(change.old), ip_network(change.new)
    return old.network_address not in new or old.prefixlen < new.prefixlen


def ranges_are_distinct(config: State) -> Iterator[Problem]:
    ranges: list[tuple[Path, State]] = [((), amended(config, range_name=None))]
    if config["secondary_ip_range"] is not UNKNOWN:
        secondary = enumerate(config["secondary_ip_range"])
        ranges += [(("secondary_ip_range", index), item) for index, item in secondary if item is not UNKNOWN]
    for (_, one), (path, other) in combinations(ranges, 2):
        name, cidrs = other["range_name"], [one["ip_cidr_range"], other["ip_cidr_range"]]
        if name is not UNKNOWN and name == one["range_name"]:
            yield Problem(
                "Two ranges have one name", f"Give each a name of its own, not {name}.", (*path, "range_name")
            )
        elif all(cidrs) and known(cidrs) and ip_network(cidrs[0]).overlaps(ip_network(cidrs[1])):
            detail = f"{cidrs[1]} overlaps {cidrs[0]}. A subnet's ranges must share no address."
            yield Problem("Overlapping ranges", detail, (*path, "ip_cidr_range"))
