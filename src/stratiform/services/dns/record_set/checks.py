"""The warnings and errors of a record set's plan."""

from collections.abc import Iterator

from stratiform.engine import Lookup, Plan
from stratiform.services.dns.changes import Zone
from stratiform.services.dns.checks import known_values, may_refuse, warn_of_names_outside, zone_in_another_project
from stratiform.services.dns.record_set import paths
from stratiform.services.dns.text import TEXT_TYPES, check_text
from stratiform.values import Diagnostic, State, as_list, as_strings, as_text, dig, first, lookup


def check_plan(plan: Plan) -> Iterator[Diagnostic]:
    yield from zone_in_another_project(plan)
    for block, path in paths.value_lists(plan.config) if plan.planned["type"] in TEXT_TYPES else ():
        stored = as_strings(None if plan.replace else lookup(plan.prior, path))
        yield from check_text(as_strings(block["rrdatas"]), stored, path)


def check_live(cloud: Lookup, plan: Plan) -> None:
    found = list(_refused_in_a_signed_zone(plan.planned))
    if found and dig(Zone(cloud).at_plan(), "dnssecConfig.state") not in (None, "off"):
        cloud.diagnostics.extend(found)


def _refused_in_a_signed_zone(record: State) -> Iterator[Diagnostic]:
    for dotted in paths.ITEM_TARGETS:
        for targets, path in known_values(record, dotted):
            if sum(len(as_list(each)) for each in first(targets).values()) > 1:
                yield may_refuse(path, "can hold only one address in a zone with DNSSEC")
            if dotted == paths.WEIGHTED_TARGETS and lookup(record, (*path[:-1], "rrdatas")):
                yield may_refuse(path, "cannot be beside `rrdatas` in a zone with DNSSEC")


def check_create(cloud: Lookup, plan: Plan) -> None:
    if name := as_text(plan.planned["name"]):
        warn_of_names_outside(cloud, [name])
