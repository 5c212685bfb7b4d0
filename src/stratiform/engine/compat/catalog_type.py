"""The methods of `Handler` for the catalog's types, which were handlers in version 0.1."""

from typing import cast

from stratiform.engine.compat.call import Call
from stratiform.engine.compat.handler import Handler
from stratiform.engine.compat.update import Update
from stratiform.engine.configuration import configuration
from stratiform.engine.resource_type import ResourceType
from stratiform.engine.runner import apply
from stratiform.engine.session import Reading
from stratiform.values import Json, Problem, State, clone, copy_at


class CatalogHandler(Handler):
    """It is mixed into a `ResourceType`, and passes each call on to that type's hooks and steps."""

    def observe(self, call: Call, state: State, before: State | None, live: Json) -> None:
        cast(ResourceType, self).adjust_state(state, Reading(live, before, call.prior, call.private, call.purpose))

    def borrow(self, call: Call, state: State, live: Json) -> None:
        cast(ResourceType, self).read_related(state, call, live)

    def create(self, call: Call) -> None:
        self._apply(call, None, call.state)

    def update(self, call: Call, updates: list[Update]) -> None:
        planned = clone(call.reached)
        for change in (change for update in updates for change in update.changes):
            copy_at(call.state, planned, change.path)
        self._apply(call, call.reached, planned)
        call.reached = planned

    def delete(self, call: Call) -> None:
        self._apply(call, call.state, None)

    def _apply(self, call: Call, prior: State | None, planned: State | None) -> None:
        # A state that was written for version 0.1 lacks the arguments that have been added since.
        prior, planned = (state and configuration(self.resource.fields, state) for state in (prior, planned))
        _, call.private, diagnostics = apply(cast(ResourceType, self), call.provider, prior, planned, call.private)
        for diagnostic in diagnostics:
            if diagnostic.severity == "error":
                raise Problem(diagnostic.summary, diagnostic.detail, diagnostic.path)
        call.diagnostics += diagnostics
        call.accepted = True
