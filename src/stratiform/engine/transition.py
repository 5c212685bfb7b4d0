"""A create, an update or a delete with every argument known. Steps are made from it."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from stratiform.cloud import path_to
from stratiform.engine.encode import encode
from stratiform.engine.equivalence import is_applied
from stratiform.engine.identity import place_of
from stratiform.engine.labels import with_labels_to_send
from stratiform.engine.private_state import PrivateState
from stratiform.schema import Change, Read, Resource
from stratiform.values import Json, State


@dataclass(frozen=True)
class Transition:
    resource: Resource
    prior: State
    """Empty for a create."""
    planned: State
    """For a delete, the stored state."""
    private: PrivateState
    settings: State
    decode: Callable[[Json, State], State]
    """The state of a live object, given the state that supplies what Google does not report."""
    changes: tuple[Change, ...] = ()
    """Those that an update sends."""

    @property
    def path(self) -> str:
        return path_to(self.resource.path, self.planned)

    @property
    def place(self) -> Mapping[str, str]:
        return place_of(self.settings, self.planned)

    def encode(self) -> Json:
        """The whole planned object, as the API spells it."""
        return encode(self.resource.fields, with_labels_to_send(self.planned), self.place)

    def pending(self, changes: Iterable[Change], live: Json) -> list[Change]:
        """Those of these changes that a live object does not show."""
        observed = self.decode(live, self.prior or self.planned)
        return [change for change in changes if change.field.read is Read.NEVER or not is_applied(change, observed)]

    def shows(self, changes: Iterable[Change]) -> Callable[[Json], bool] | None:
        """For a step's `done`: whether a live object has those of these changes that Google reports, if any."""
        reported = [change for change in changes if change.field.read is not Read.NEVER]
        return (lambda live: not self.pending(reported, live)) if reported else None
