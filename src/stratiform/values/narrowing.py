"""Reading a value as the type of its field. One that is null or unknown reads as blank, and any other type is a bug.

Blank suits a check, which says nothing of what it cannot see. Code that decides what is sent, replaced or deleted must
first ask `known`, so that it does not take an unknown value for a removed one.
"""

from collections.abc import Iterator
from typing import TypeVar, cast

from stratiform.values.tree import UNKNOWN, State, Value

T = TypeVar("T")


def is_set(value: Value) -> bool:
    """Whether it is neither blank nor unknown. A collection may still hold unknown values."""
    return bool(value) and value is not UNKNOWN


def as_text(value: Value) -> str:
    return _as(str, value)


def as_integer(value: Value) -> int:
    return int(value) if isinstance(value, float) else _as(int, value)


def as_list(value: Value) -> list[Value]:
    """The list itself, with any unknown items."""
    return _as(list, value)


def as_map(value: Value) -> dict[str, Value]:
    """The map itself, with any unknown values."""
    return _as(dict, value)


def as_strings(value: Value) -> list[str]:
    """A new list of the items that are known and not null."""
    return [as_text(item) for item in as_list(value) if item is not None and item is not UNKNOWN]


def as_text_map(value: Value) -> dict[str, str]:
    """A new map of the values that are known and not null."""
    return {key: as_text(item) for key, item in as_map(value).items() if item is not None and item is not UNKNOWN}


def as_object(value: Value) -> State:
    """One block that is not in a list."""
    return State(_as(dict, value))


def as_blocks(value: Value) -> list[State]:
    """The list of blocks itself, or an empty one while any block is unknown."""
    blocks = as_list(value)
    return [] if UNKNOWN in blocks else cast(list[State], blocks)


def known_blocks(value: Value) -> Iterator[tuple[int, State]]:
    """Each block that is not unknown as a whole, with its index."""
    return ((index, State(block)) for index, block in enumerate(as_list(value)) if isinstance(block, dict))


def first(blocks: Value) -> State:
    """The first block of a list, or an empty one when there is none to look into."""
    return State(blocks[0] if isinstance(blocks, list) and blocks and isinstance(blocks[0], dict) else {})


def _as(kind: type[T], value: Value) -> T:
    if isinstance(value, kind):
        return value
    if is_set(value):
        raise TypeError(f"{type(value).__name__} is not {kind.__name__}")
    return kind()
