"""Warnings for rules that only the descriptions in Cloud DNS's discovery document state. Google has the last word."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from stratiform.engine import Plan
from stratiform.engine.diff import places
from stratiform.schema.checks import IPV4, IPV6
from stratiform.values import UNKNOWN, Diagnostic, Doubt, Path, State, Value, describe, known, lookup, warning

Finding = tuple[Path, str]
"""An argument, and the rest of a sentence about it."""

_BY_LOCATION = ("routing_policy.geo", "routing_policy.primary_backup.backup_geo")
_TARGETS = (
    *(f"{items}.health_checked_targets" for items in ("routing_policy.wrr", *_BY_LOCATION)),
    "routing_policy.primary_backup.primary",
)
_ADDRESSES = {"A": IPV4, "AAAA": IPV6}


def warn(plan: Plan, findings: Iterable[Finding]) -> None:
    """Nothing is said of an empty plan, since Google has accepted what it describes."""
    for path, finding in () if plan.empty else findings:
        # The members of a set have no address, so the warning points at the outermost block.
        plan.diagnostics.warn("Google may refuse this", f"`{describe(path)}` {finding}.", path[:1])


def known_values(state: State, dotted: str) -> Iterator[tuple[Value, Path]]:
    for holder, path in places(state, dotted):
        if holder is not UNKNOWN and (value := lookup(holder, path[-1:])) and known(value):
            yield value, path


def doubt(path: Path, finding: str) -> Doubt:
    return Doubt("Google may refuse this", f"`{describe(path)}` {finding}.", path)


def may_refuse(path: Path, finding: str) -> Diagnostic:
    return warning("Google may refuse this", f"`{describe(path)}` {finding}.", path)


def of_record_set(plan: Plan) -> Iterator[Finding]:
    record = plan.planned
    for items in _BY_LOCATION:
        locations = list(known_values(record, f"{items}.location"))
        counts = Counter(location for location, _ in locations)
        for location, path in dict(locations).items():
            if counts[location] > 1:
                yield path, f"repeats {location}. Put a region's values in one block"
            if not re.fullmatch(r"[a-z]+(-[a-z]+)+\d+", location):
                yield path, f'must be a region such as us-east1, not "{location[:80]}"'
    if record["type"] is UNKNOWN:
        return
    address = _ADDRESSES.get(record["type"])
    for targets in _TARGETS:
        for _, path in known_values(record, targets):
            endpoints = lookup(record, (*path, 0, "external_endpoints")) or ()
            if address is None:
                yield path, "is only for A and AAAA records"
            elif not all(map(address.passes, endpoints)):
                yield (*path, 0, "external_endpoints"), f"must hold only values that are {address.expects}"


def of_record_set_in_signed_zone(plan: Plan) -> Iterator[Finding]:
    for items in ("routing_policy.wrr", *_BY_LOCATION):
        for [targets], path in known_values(plan.planned, f"{items}.health_checked_targets"):
            if sum(len(each or ()) for each in targets.values()) > 1:
                yield path, "can hold only one address in a zone with DNSSEC"
            if items.endswith("wrr") and lookup(plan.planned, (*path[:-1], "rrdatas")):
                yield path, "cannot be beside `rrdatas` in a zone with DNSSEC"
