"""Earlier names of `Field`'s options, which programs written for earlier releases still use."""

from collections.abc import Mapping
from operator import attrgetter
from typing import Any

RENAMED = {
    "already_so": "no_change_if",
    "extra": "not_in_upstream",
    "sparse": "kept_if_unreported",
    "swallowed": "upstream_ignores_edits",
    "twin_of": "alias_of",
}


def with_new_names(options: Mapping[str, Any]) -> dict[str, Any]:
    return {RENAMED.get(name, name): value for name, value in options.items()}


def accept_old_names(field: Any) -> None:
    """Let the class be built, copied and read with the earlier names."""
    build, positions = field.__new__, {name: index for index, name in enumerate(field._fields)}
    positions |= {old: positions[new] for old, new in RENAMED.items()}

    # The plugin copies thousands of fields at each start, and this is quicker than a named tuple's own method.
    def replace(self: Any, /, **options: Any) -> Any:
        values = list(self)
        for name, value in options.items():
            values[positions[name]] = value
        return tuple.__new__(field, values)

    field.__new__ = lambda *arguments, **options: build(*arguments, **with_new_names(options))
    field._replace = replace
    for old, new in RENAMED.items():
        setattr(field, old, property(attrgetter(new)))
