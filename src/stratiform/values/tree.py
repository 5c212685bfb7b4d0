"""Values are plain Python data, plus UNKNOWN. Sets and blocks are lists; maps and objects are dicts.

None, "", 0, False and empty collections are all *blank*: Google's APIs and upstream's state do not tell them apart,
so `not value` is the test for "nothing there". UNKNOWN is never blank.
"""

from collections.abc import Mapping, Sequence
from enum import Enum
from typing import Any, Final, NewType, TypeAlias, TypeVar

T = TypeVar("T")


class Unknown(Enum):
    """The type of UNKNOWN. It is an enum so that a type checker understands `value is UNKNOWN`."""

    UNKNOWN = "(known after apply)"

    def __repr__(self) -> str:
        return self.value

    __str__ = __repr__


UNKNOWN: Final = Unknown.UNKNOWN
Value: TypeAlias = str | int | float | Unknown | Sequence["Value"] | Mapping[str, "Value"] | None
"""What one attribute holds. The functions of `narrowing` give it the type of its field."""
State = NewType("State", dict[str, Value])
"""An object under the declaration's names: a configuration, a plan, a state, or one block of them."""
Json = NewType("Json", dict[str, Any])
"""An object under the API's names. Only `encode` and `decode` turn one into the other."""

_CONTAINERS = (dict, list)


def known(value: Value) -> bool:
    """Whether no part of the value is unknown."""
    if isinstance(value, dict):
        return all(map(known, value.values()))
    if isinstance(value, list):
        return all(map(known, value))
    return value is not UNKNOWN


def clone(value: T) -> T:
    return _clone(value) if isinstance(value, _CONTAINERS) else value


def _clone(container: Any) -> Any:
    copy = container.copy()
    for key, item in container.items() if isinstance(container, dict) else enumerate(container):
        if isinstance(item, _CONTAINERS):
            copy[key] = _clone(item) if item else item.copy()
    return copy


def amended(state: State, /, **values: Value) -> State:
    """A shallow copy of a state, with some attributes set."""
    return State(state | values)
