"""The warnings and errors of a plan for many records."""

from collections.abc import Iterator

from stratiform.engine import Lookup, Plan
from stratiform.services.dns.checks import warn_of_names_outside, zone_in_another_project
from stratiform.services.dns.codecs import canonical
from stratiform.services.dns.text import TEXT_TYPES, check_text
from stratiform.values import Diagnostic, Key, as_map, as_strings, dig, error, is_set, warning


def check_plan(plan: Plan) -> Iterator[Diagnostic]:
    yield from zone_in_another_project(plan)
    if plan.config["records"] is None:
        yield _null_records(plan)
    elif plan.planned["type"] in TEXT_TYPES:
        kept = as_map(None if plan.replace else dig(plan.prior, "records"))
        stored = {canonical(name): as_strings(values) for name, values in kept.items()}
        for name, values in as_map(plan.config["records"]).items():
            yield from check_text(as_strings(values), stored.get(canonical(name), []), ("records", Key(name)))


def _null_records(plan: Plan) -> Diagnostic:
    if plan.replace and is_set(dig(plan.prior, "records")):
        detail = "The replacement would delete every name and make none. Give `records` a value first."
        return error("records is null", detail, ("records",))
    detail = "No name is added or deleted until it has a value. To delete them all, set it to {}."
    if is_set(dig(plan.replaced, "records")):
        # It is no error, since `replaced` may be another resource of the same zone and type.
        detail = "If this plan replaces the resource, it deletes every name and makes none."
    return warning("records is null", detail, ("records",))


def check_create(lookup: Lookup, plan: Plan) -> None:
    if names := as_map(plan.planned["records"]):
        warn_of_names_outside(lookup, names)
