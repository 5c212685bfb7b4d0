"""The rules for the map `records`."""

from collections.abc import Iterator

from stratiform.services.dns.codecs import DNS_NAME, canonical, faults
from stratiform.values import Key, Problem, State, Value, as_list, as_map, as_text

_MOST_ERRORS = 20


def _entry_faults(record_type: str, name: str, values: Value) -> Iterator[str]:
    if not DNS_NAME.passes(name):
        yield f"is not {DNS_NAME.expects}"
    if not values:
        yield "has no value. Give it one, or leave the name out"
    yield from faults(record_type, as_list(values))


def entries_are_valid(config: State) -> Iterator[Problem]:
    seen: dict[str, str] = {}
    errors = 0
    for name, values in as_map(config["records"]).items():
        found = list(_entry_faults(as_text(config["type"]), name, values))
        if (twin := seen.setdefault(canonical(name), name)) != name:
            found.append(f'is the same name as "{twin}"')
        if found:
            yield Problem("Invalid entry in records", f'"{name[:300]}" {found[0]}.', ("records", Key(name)))
            if (errors := errors + 1) == _MOST_ERRORS:
                return
