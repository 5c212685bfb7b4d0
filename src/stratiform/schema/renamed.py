"""Earlier names of `Field`'s options, which programs written for earlier releases still use."""

from collections.abc import Callable, Mapping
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

    def translating(original: Callable[..., Any]) -> Callable[..., Any]:
        return lambda *arguments, **options: original(*arguments, **with_new_names(options))

    field.__new__, field._replace = translating(field.__new__), translating(field._replace)
    for old, new in RENAMED.items():
        setattr(field, old, property(attrgetter(new)))
