"""Dotted paths that a type's code uses, and that are checked against its declaration."""

from stratiform.values import Path, State, Value, dig


class Attribute(str):
    """The dotted path of a field, through single blocks."""

    __slots__ = ()

    def of(self, state: State | None) -> Value:
        """Its value in a state: None if a block on the way is absent, and UNKNOWN if one is unknown."""
        return dig(state, self)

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
