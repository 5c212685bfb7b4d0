"""Dotted paths that a type's code uses, and that are checked against its declaration."""

from stratiform.values import Path, State, Value, as_integer, as_text, dig, first, is_set


class Attribute(str):
    """The dotted path of a field, through single blocks."""

    __slots__ = ()

    def of(self, state: State | None) -> Value:
        """Its value in a state: None if a block on the way is absent, and UNKNOWN if one is unknown."""
        return dig(state, self)

    def text(self, state: State | None) -> str:
        return as_text(self.of(state))

    def integer(self, state: State | None) -> int:
        return as_integer(self.of(state))

    def block(self, state: State | None) -> State:
        """The single block itself, or an empty one if it is absent or unknown."""
        return first(self.of(state))

    def is_set(self, state: State | None) -> bool:
        return is_set(self.of(state))

    @property
    def path(self) -> Path:
        """Its path with indices, as a diagnostic or a change has it."""
        *blocks, name = self.split(".")
        return (*(step for block in blocks for step in (block, 0)), name)


class Attributes(list[Attribute]):
    """Makes the attributes of one type. Given to its `Resource`, a misspelt path fails when the declaration loads."""

    def __call__(self, dotted: str) -> Attribute:
        self.append(Attribute(dotted))
        return self[-1]
