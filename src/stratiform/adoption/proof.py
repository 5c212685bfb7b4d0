"""Comparing the plan after the edits with the plan before them."""

import json
from collections.abc import Iterator
from typing import NamedTuple

from stratiform.adoption.naming import OURS, UPSTREAM_TYPES
from stratiform.adoption.proposal import Proposal
from stratiform.hcl import names_in
from stratiform.values import UNKNOWN, Json, Path, Value, describe, lookup

_NO_CHANGE = ["no-op"]
_VERBS = {"create": "created", "update": "updated", "delete": "destroyed", "forget": "forgotten", "read": "read later"}
_MOST_ARGUMENTS = 6


class Obstacle(NamedTuple):
    resource: str
    """The address with no instance keys, if it is one of the resources that move."""
    text: str
    is_consequence: bool = False
    """Its arguments are only unknown, as they are when something that it refers to is replaced."""


def obstacles(proposal: Proposal, before: Json, after: Json) -> list[Obstacle]:
    old, new = _changes(before), _changes(after)
    found: list[Obstacle] = []
    moving, arrived = set(proposal.moving), set(proposal.arrived)
    for key in sorted(old.keys() | new.keys()):
        address, was, now = key[0], old.get(key), new.get(key)
        resource = ".".join(names_in(address))
        # An instance that is no longer declared is destroyed through the provider that state names.
        if now and resource in moving and now["change"]["actions"] != ["delete"]:
            found += _of_moved(resource, was, now, proposal.adopting)
        elif now and not proposal.adopting and _is_destroyed_by_us(now):
            found.append(Obstacle("", f"{address} is still to be destroyed by Stratiform. Apply that first."))
        elif _planned(was) != _planned(now) and (_planned(now) or resource not in arrived):
            found.append(Obstacle("", f"{address} does not move, but its plan changes: {_contrast(was, now)}.", True))
    return found


def changed_outputs(before: Json, after: Json) -> list[str]:
    """An output that holds a whole resource gains or loses our extra attributes."""
    old, new = (plan.get("output_changes", {}) for plan in (before, after))
    return [name for name in new if old.get(name, {}).get("after") != new[name].get("after")]


def dropped_changes(proposal: Proposal, before: Json, after: Json) -> list[str]:
    """The moved resources for which only the old provider plans a change."""
    old = _changes(before)
    quiet = (key for key, now in _changes(after).items() if not _planned(now) and _planned(old.get(key)))
    return [address for address, _ in quiet if ".".join(names_in(address)) in proposal.moving]


def _changes(plan: Json) -> dict[tuple[str, str], Json]:
    return {(each["address"], each.get("deposed", "")): each for each in plan.get("resource_changes", [])}


def _is_destroyed_by_us(resource: Json) -> bool:
    """That needs the provider's settings, which `leave` may remove."""
    return bool(resource["change"]["actions"] == ["delete"] and resource["provider_name"].endswith(f"/{OURS}"))


def _of_moved(resource: str, was: Json | None, now: Json, adopting: bool) -> Iterator[Obstacle]:
    address, change = now["address"], now["change"]
    if now["provider_name"].rpartition("/")[2] not in ((OURS,) if adopting else UPSTREAM_TYPES):
        yield Obstacle(resource, f"{address} would still be planned by {now['provider_name']}.")
    elif change["actions"] == ["create"]:
        yield Obstacle(resource, f"{address} does not exist yet. Apply it first.")
    elif change["actions"] != _NO_CHANGE:
        planned = _after(change)
        paths = [tuple(path) for path in change.get("replace_paths", [])]
        if change["actions"] == ["update"]:
            paths = list(_differences(change["before"], planned))
        known = [path for path in paths if lookup(planned, path) is not UNKNOWN]
        cause = f", because of {_listed(known or paths)}" if paths else ""
        advice = _way_out(change, known[0]) if known else ""
        if _planned(was) and adopting:
            advice = "Upstream plans a change too. Apply or undo that change first."
        elif now.get("action_reason") == "replace_because_tainted":
            advice = "It is tainted."
        text = f"{address} would be {_verb(now)}{cause}. {advice}".strip()
        yield Obstacle(resource, text, is_consequence=not known)


def _way_out(change: Json, path: Path) -> str:
    live, marks = lookup(change["before"], path), change.get("before_sensitive")
    if live in (None, "", [], {}):
        return f"State has no `{describe(path)}`. If the resource has it already, add it to `ignore_changes`."
    is_sensitive = any(lookup(marks, path[:depth]) is True for depth in range(len(path)))
    is_sensitive |= "true" in json.dumps(lookup(marks, path))
    is_plain = not any(isinstance(each, dict) for each in (live if isinstance(live, list) else [live]))
    shown = f", {json.dumps(live, ensure_ascii=False)}," if is_plain and not is_sensitive else ","
    return f"Give `{describe(path)}` its live value{shown} or add it to `ignore_changes`."


def _planned(resource: Json | None) -> tuple[list[str], Value] | None:
    """What would happen to a resource, if anything would."""
    if not resource or resource["change"]["actions"] == _NO_CHANGE:
        return None
    return resource["change"]["actions"], _after(resource["change"])


def _contrast(was: Json | None, now: Json | None) -> str:
    old, new = (_after(each["change"]) if each else None for each in (was, now))
    paths = list(_differences(old, new)) if old and new else []
    verbs = _verb(now) if _verb(was) == _verb(now) else f"{_verb(now)} rather than {_verb(was)}"
    return f"it would be {verbs}" + (f", with a different {_listed(paths)}" if paths else "")


def _verb(resource: Json | None) -> str:
    actions = resource["change"]["actions"] if resource else _NO_CHANGE
    return "rebuilt" if len(actions) > 1 else _VERBS.get(actions[0], "left alone")


def _listed(paths: list[Path]) -> str:
    names = [f"`{describe(path)}`" for path in paths]
    more = f" and {len(names) - _MOST_ARGUMENTS} more" if len(names) > _MOST_ARGUMENTS else ""
    return ", ".join(names[:_MOST_ARGUMENTS]) + more


def _after(change: Json) -> Value:
    return _with_unknowns(change.get("after"), change.get("after_unknown"))


def _with_unknowns(value: Value, unknown: Value) -> Value:
    if isinstance(value, dict) and isinstance(unknown, dict):
        return value | {name: _with_unknowns(value.get(name), inner) for name, inner in unknown.items()}
    if isinstance(value, list) and isinstance(unknown, list) and len(value) == len(unknown):
        return list(map(_with_unknowns, value, unknown))
    return UNKNOWN if unknown is True else value


def _differences(old: Value, new: Value, path: Path = ()) -> Iterator[Path]:
    if isinstance(old, dict) and isinstance(new, dict):
        for name in sorted(old.keys() | new.keys()):
            yield from _differences(old.get(name), new.get(name), (*path, name))
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for index, (one, other) in enumerate(zip(old, new, strict=True)):
            yield from _differences(one, other, (*path, index))
    elif old != new:
        yield path
