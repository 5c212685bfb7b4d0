"""The warnings and errors of a plan for many records."""

from collections.abc import Iterator

from stratiform.engine import Lookup, Plan
from stratiform.services.dns.checks import warn_of_names_outside, zone_in_another_project
from stratiform.services.dns.codecs import canonical
from stratiform.services.dns.records.codecs import entries
from stratiform.services.dns.text import TEXT_TYPES, check_text
from stratiform.values import Diagnostic, Key, error, warning


def check_plan(plan: Plan) -> Iterator[Diagnostic]:
    yield from zone_in_another_project(plan)
    if plan.config["records"] is None:
        yield _null_records(plan)
    elif plan.planned["type"] in TEXT_TYPES:
        stored = {canonical(name): values for name, values in entries(None if plan.replace else plan.prior).items()}
        for name, values in entries(plan.config).items():
            if isinstance(values, list):
                yield from check_text(values, stored.get(canonical(name), []), ("records", Key(name)))


def _null_records(plan: Plan) -> Diagnostic:
    if plan.replace and entries(plan.prior):
        detail = "The replacement would delete every name and make none. Give `records` a value first."
        return error("records is null", detail, ("records",))
    detail = "No name is added or deleted until it has a value. To delete them all, set it to {}."
    if entries(plan.replaced):
        # It is no error, since `replaced` may be another resource of the same zone and type.
        detail = "If this plan replaces the resource, it deletes every name and makes none."
    return warning("records is null", detail, ("records",))


def check_create(lookup: Lookup, plan: Plan) -> None:
    if names := entries(plan.planned):
        warn_of_names_outside(lookup, names)
