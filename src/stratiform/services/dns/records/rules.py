"""The rules for the map `records`."""

from collections.abc import Iterator

from stratiform.services.dns.codecs import DNS_NAME, canonical, faults
from stratiform.services.dns.records.codecs import entries
from stratiform.values import UNKNOWN, Key, Problem, State, Value

_MOST_ERRORS = 20


def _entry_faults(record_type: Value, name: str, values: Value) -> Iterator[str]:
    if not DNS_NAME.passes(name):
        yield f"is not {DNS_NAME.expects}"
    if not values:
        yield "has no value. Give it one, or leave the name out"
    elif values is not UNKNOWN:
        yield from faults(record_type, values)


def entries_are_valid(config: State) -> Iterator[Problem]:
    seen: dict[str, str] = {}
    errors = 0
    for name, values in entries(config).items():
        found = list(_entry_faults(config["type"], name, values))
        if (twin := seen.setdefault(canonical(name), name)) != name:
            found.append(f'is the same name as "{twin}"')
        if found:
            yield Problem("Invalid entry in records", f'"{name[:300]}" {found[0]}.', ("records", Key(name)))
            if (errors := errors + 1) == _MOST_ERRORS:
                return
