"""Values are plain Python data, plus UNKNOWN. Sets and blocks are lists; maps and objects are dicts.

None, "", 0, False and empty collections are all *blank*: Google's APIs and upstream's state do not tell them apart,
so `not value` is the test for "nothing there". UNKNOWN is never blank.
"""

from typing import Any, Final, NewType

Value = Any
"""What one attribute holds. Its type is its field's, which `validate` and `decode` see to."""
State = NewType("State", dict[str, Value])
"""An object under the declaration's names: a configuration, a plan, a state, or one block of them."""
Json = NewType("Json", dict[str, Any])
"""An object under the API's names. Only `encode` and `decode` turn one into the other."""


class _Unknown:
    def __repr__(self) -> str:
        return "(known after apply)"


UNKNOWN: Final[Any] = _Unknown()
_CONTAINERS = (dict, list)


def known(value: Value) -> bool:
    """Whether no part of the value is unknown."""
    if isinstance(value, dict):
        return all(map(known, value.values()))
    if isinstance(value, list):
        return all(map(known, value))
    return value is not UNKNOWN


def clone(value: Value) -> Value:
    if isinstance(value, dict):
        return {key: clone(item) if isinstance(item, _CONTAINERS) else item for key, item in value.items()}
    if isinstance(value, list):
        return list(map(clone, value))
    return value


def amended(state: State, /, **values: Value) -> State:
    """A shallow copy of a state, with some attributes set."""
    return State(state | values)


def first(blocks: Value) -> State:
    """The first block of a list, or an empty one when there is none to look into."""
    return State(blocks[0] if isinstance(blocks, list) and blocks and isinstance(blocks[0], dict) else {})
