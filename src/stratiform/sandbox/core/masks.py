"""The two ways in which Google patches: JSON merge patch, and update masks."""

import copy
import re
from collections.abc import Collection, Iterable

from stratiform.sandbox.core.errors import invalid
from stratiform.sandbox.core.store import Json


def camel_case(name: str) -> str:
    return re.sub(r"_([a-z0-9])", lambda match: match[1].upper(), name)


def merge_patch(old: Json, patch: Json) -> Json:
    """Scalars and lists replace, objects merge, and null removes."""
    merged = dict(old)
    for key, value in patch.items():
        if value is None:
            merged.pop(key, None)
        elif isinstance(value, dict):
            merged[key] = merge_patch(old[key] if isinstance(old.get(key), dict) else {}, value)
        else:
            merged[key] = value
    return merged


def mask_paths(mask: str | None, *, maps: Collection[str] = ("labels",)) -> list[tuple[str, ...]]:
    """A required mask's paths, in camelCase. Whatever follows one of the `maps` is one key, kept as written."""
    paths = []
    for written in filter(None, map(str.strip, (mask or "").split(","))):
        path: list[str] = []
        rest = written
        while rest and not (path and path[-1] in maps):
            name, _, rest = rest.partition(".")
            path.append(camel_case(name))
        paths.append((*path, rest.strip("`")) if rest else tuple(path))
    if not paths:
        raise invalid("updateMask must name at least one field.")
    return paths


def apply_mask(old: Json, new: Json, paths: Iterable[tuple[str, ...]]) -> Json:
    """A copy of `old` with each masked value taken from `new`, or cleared where `new` has none."""
    result = copy.deepcopy(old)
    for path in paths:
        source, target = new, result
        for name in path[:-1]:
            source, target = source.get(name) or {}, target.setdefault(name, {})
            if not (isinstance(source, dict) and isinstance(target, dict)):
                raise invalid(f"Invalid updateMask path '{'.'.join(path)}': {name} has no fields.")
        if source.get(path[-1]) is None:
            target.pop(path[-1], None)
        else:
            target[path[-1]] = merge_patch({}, {"value": source[path[-1]]})["value"]
    return result
