"""Places in a value tree."""

from collections.abc import Iterator, Sequence
from typing import Any, overload

from stratiform.values.tree import UNKNOWN, Json, State, Value, clone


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


@overload
def lookup(tree: Json, path: Sequence[str | int]) -> Any: ...
@overload
def lookup(tree: Value, path: Sequence[str | int]) -> Value: ...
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


@overload
def dig(tree: Json | None, dotted: str) -> Any: ...
@overload
def dig(tree: Value, dotted: str) -> Value: ...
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


def find_all(tree: Value, dotted: str, above: Path = ()) -> Iterator[tuple[State, Path]]:
    """Each block that holds the field of a dotted path, with the field's full path."""
    step, _, rest = dotted.partition(".")
    if not isinstance(tree, dict):
        return
    if not rest:
        yield State(tree), (*above, step)
    elif isinstance(blocks := tree[step], list):
        for index, item in enumerate(blocks):
            yield from find_all(item, rest, (*above, step, index))


def copy_at(source: State, target: State, path: Path) -> None:
    """Make the target equal the source at a path. A block that only one of them has is copied whole."""
    _copy_at(source, target, path)


def _copy_at(source: Any, target: Any, path: Path) -> None:
    step, *rest = path
    if rest and _has(source[step], rest[0]) and _has(target[step], rest[0]):
        _copy_at(source[step], target[step], tuple(rest))
    else:
        target[step] = clone(source[step])


def _has(container: Value, step: str | int) -> bool:
    in_list = isinstance(container, list) and isinstance(step, int) and step < len(container)
    return in_list or isinstance(container, dict)
