"""Places in a value tree."""

from collections.abc import Sequence

from stratiform.values.tree import UNKNOWN, Json, Value


class Key(str):
    """A step into a map, as opposed to the name of an attribute."""

    __slots__ = ()


Path = tuple[str | int, ...]


def describe(path: Path) -> str:
    """The path as it is written in HCL."""
    steps = (
        f'["{step}"]' if isinstance(step, Key) else f"[{step}]" if isinstance(step, int) else f".{step}"
        for step in path
    )
    return "".join(steps).lstrip(".")


def lookup(tree: Value, path: Sequence[str | int]) -> Value:
    """The value at a path: None if any step is missing, UNKNOWN if any step is unknown."""
    for step in path:
        if tree is UNKNOWN:
            break
        if isinstance(step, int):
            tree = tree[step] if isinstance(tree, list) and step < len(tree) else None
        else:
            tree = tree.get(step) if isinstance(tree, dict) else None
    return tree


def dig(tree: Value, dotted: str) -> Value:
    """Like `lookup` for a dotted path with no indices: it steps into the first item of any list on the way."""
    for step in dotted.split("."):
        if isinstance(tree, list):
            tree = tree[0] if tree else None
        if tree is UNKNOWN:
            break
        tree = tree.get(step) if isinstance(tree, dict) else None
    return tree


def put(body: Json, keys: Sequence[str], value: Value) -> None:
    """Store a value in nested objects, merging with any object already there."""
    if isinstance(value, dict):
        for key in keys:
            body = body.setdefault(key, {})
        for key, item in value.items():
            put(body, (key,), item)
        return
    for key in keys[:-1]:
        body = body.setdefault(key, {})
    body[keys[-1]] = value
