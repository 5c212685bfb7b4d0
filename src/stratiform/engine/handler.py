"""A resource type: its declaration, and the steps that an irregular one may override."""

from typing import ClassVar

from stratiform.cloud.client import Query
from stratiform.engine.call import Call
from stratiform.engine.plan import Plan
from stratiform.engine.update import Update
from stratiform.schema import Change, Read, Resource
from stratiform.values import Json, State


class Handler:
    resource: ClassVar[Resource]
    lookup_must_borrow: ClassVar[bool] = False
    """Its data source fails, rather than warns, when the borrowed attributes cannot be read."""

    # Planning: no I/O.

    def complete(self, plan: Plan) -> None:
        """Rewrite `plan.config`, before anything is planned from it."""

    def adjust(self, plan: Plan) -> None:
        """Amend `plan.planned`, before it is compared with the prior state."""

    def unreadable(self, plan: Plan, change: Change) -> bool:
        """Whether an import could not have learnt this argument, so that giving it is no reason to replace."""
        return change.field.read is Read.NEVER and not change.field.already_so

    def review(self, plan: Plan) -> None:
        """Add to `plan.diagnostics`, with the changes known. It runs for an empty plan too."""

    # Advice: may read the cloud, and gives diagnostics only. An ApiError ends it quietly.

    def advise(self, call: Call, plan: Plan) -> None:
        """Runs for any plan that is not empty. A replacement comes as the create that it will be."""

    def preflight(self, call: Call, plan: Plan) -> None:
        """Runs for a create or a replacement, unless the provider has `preflight = false`."""

    # Reading.

    def fetch(self, call: Call) -> Json | None:
        """The live object, or None if it is gone."""
        return call.find(call.path, self.resource.listed_as)

    def observe(self, call: Call, state: State, before: State | None, live: Json) -> None:
        """Amend a freshly decoded state. No I/O."""

    def borrow(self, call: Call, state: State, live: Json) -> None:
        """Add attributes from another API, inside `call.borrowing`. `call.prior` has their previous values."""

    # Writing.

    def create(self, call: Call) -> None:
        self.insert(call, call.encode())

    def insert(self, call: Call, body: Json, query: Query = None) -> None:
        """Post a new object to its collection."""
        call.claim()
        call.write("POST", call.path.rpartition("/")[0], body, query, call.created)

    def update(self, call: Call, updates: list[Update]) -> None:
        for update in updates:
            update.send()

    def delete(self, call: Call) -> None:
        call.write("DELETE", call.path, witness=call.gone)
