"""What is asked of a resource, and the plan that comes of it. Both are immutable."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field
from enum import Enum, auto

from stratiform.engine.private_state import PrivateState
from stratiform.engine.remedies import Remedies
from stratiform.engine.steps import Steps
from stratiform.schema import Change
from stratiform.values import Diagnostic, Path, State


class Effect(Enum):
    """What comes of one difference between the stored and the planned state."""

    NONE = auto()
    """The object has the new value already."""
    KEEP_FILLED = auto()
    """The argument has always been omitted, so the stored value stands."""
    KEEP_OMITTED = auto()
    """Someone else created the object with an argument that the configuration omits. The stored value stands."""
    KEEP = auto()
    """The type has a reason of its own to let the stored value stand, and says so in `check_plan`."""
    UPDATE = auto()
    RECORD = auto()
    """An import could not read the argument, so the configured value is only written to state."""
    POSTPONE = auto()
    """A whole block is unknown, so it cannot be told yet whether it needs a replacement."""
    REPLACE = auto()


@dataclass(frozen=True)
class Proposal:
    config: State
    """In a hook it is clean, with each block under its first name."""
    prior: State | None
    """None for a create."""
    private: PrivateState
    settings: State
    """The provider's."""
    _: KW_ONLY
    remedies: Remedies = field(default_factory=Remedies)
    replaced: State | None = None
    """For the create of a replacement: the state of the object that is deleted to make way for it."""
    stands_for: Mapping[Path, bool | None] = field(default_factory=dict)
    """Google's word on whether a configured value, such as an image family, stands for the stored one."""
    live_already: frozenset[Path] = frozenset()
    """The beta arguments that state lacks, and for which the beta API reports the configured value."""


@dataclass(frozen=True, kw_only=True)
class Plan(Proposal):
    """Its `private` is what an apply starts from."""

    planned: State = field(default_factory=lambda: State({}))
    changes: tuple[Change, ...] = ()
    replace: tuple[Path, ...] = ()
    """The changes that need a new object."""
    postponed: tuple[Path, ...] = ()
    """The unknown blocks that may yet turn out to need one."""
    kept: tuple[Change, ...] = ()
    """The differences that the type's `effect` chose to leave as they are."""
    steps: Steps = ()
    """What an apply would do. It is empty while any argument is unknown."""
    diagnostics: tuple[Diagnostic, ...] = ()
    successor: "Plan | None" = None
    """For a replacement, the plan of its create."""

    @property
    def empty(self) -> bool:
        return self.prior is not None and not self.changes and not self.replace

    @property
    def failed(self) -> bool:
        return any(diagnostic.severity == "error" for diagnostic in self.diagnostics)

    def touches(self, dotted: str) -> bool:
        """Whether anything at or under a dotted path changes."""
        return any(overlap(change.field.path, dotted) for change in self.changes)


def overlap(one: str, other: str) -> bool:
    """Whether one dotted path is the other, or is inside it."""
    return f"{one}.".startswith(f"{other}.") or f"{other}.".startswith(f"{one}.")
