"""Checks over several fields of one block."""

from collections.abc import Callable, Iterator
from typing import Any

from stratiform.values import Problem, State, is_set, known

Rule = Callable[[State], Iterator[Problem]]
"""Sees one block's clean configuration, any part of which may be unknown. Paths are relative to that block.

It runs on the configuration as it is written, and then again with the defaults filled in.
"""


class AsWritten:
    """A rule about what the user wrote, which therefore does not run again with the defaults."""

    def __init__(self, rule: Rule) -> None:
        self._rule = rule

    def __call__(self, config: State) -> Iterator[Problem]:
        return self._rule(config)


def _given(config: State, names: tuple[str, ...]) -> list[str]:
    return [name for name in names if is_set(config[name])]


def _listed(names: tuple[str, ...] | list[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def conflicts(one: str, other: str, *, unless: Callable[[Any, Any], bool] | None = None) -> Rule:
    """At most one is set. Generated configuration spells out both, so `unless` tolerates values that agree."""

    def rule(config: State) -> Iterator[Problem]:
        values = [config[one], config[other]]
        if len(_given(config, (one, other))) == 2 and not (unless and (not known(values) or unless(*values))):
            yield Problem("Conflicting arguments", f"Set `{one}` or `{other}`, not both.", (other,))

    return AsWritten(rule)


def exactly_one(*names: str) -> Rule:
    def rule(config: State) -> Iterator[Problem]:
        given = _given(config, names)
        if len(given) > 1:
            yield Problem("Conflicting arguments", f"Set only one of {_listed(given)}.", (given[-1],))
        yield from at_least_one(*names)(config)

    return AsWritten(rule)


def at_least_one(*names: str) -> Rule:
    def rule(config: State) -> Iterator[Problem]:
        if not any(config[name] for name in names):
            yield Problem("Missing argument", f"Set {'one of ' * (len(names) > 1)}{_listed(names)}.")

    return rule


def not_above(low: str, high: str) -> Rule:
    def rule(config: State) -> Iterator[Problem]:
        least, most = config[low], config[high]
        if isinstance(least, int | float) and isinstance(most, int | float) and least and most and least > most:
            detail = f"`{low}` is {least}. It must not be above `{high}`, which is {most}."
            yield Problem("Conflicting arguments", detail, (low,))

    return rule
