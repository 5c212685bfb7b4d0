"""`Handler` and `Twin`, which a program drives itself. `ResourceType` and `ResourceReader` take their place."""

from typing import Any, ClassVar

from stratiform.cloud.client import Query
from stratiform.engine.compat.call import Call
from stratiform.engine.compat.update import Update
from stratiform.engine.data_sources import Reader, ResourceReader
from stratiform.engine.proposal import Plan
from stratiform.engine.resource_type import ResourceType
from stratiform.engine.session import Lookup, Reading, Session
from stratiform.schema import Change, Read, Resource
from stratiform.values import Json, State


class Handler:
    resource: ClassVar[Resource]
    lookup_must_borrow: ClassVar[bool] = False

    def complete(self, plan: Plan) -> None:
        """Now `complete_config`."""

    def adjust(self, plan: Plan) -> None:
        """Now `adjust_plan`."""

    def unreadable(self, plan: Plan, change: Change) -> bool:
        """Now `unreported`."""
        return change.field.read is Read.NEVER and not change.field.no_change_if

    def review(self, plan: Plan) -> None:
        """Now `check_plan`."""

    def advise(self, call: Call, plan: Plan) -> None:
        """Now `check_live`."""

    def preflight(self, call: Call, plan: Plan) -> None:
        """Now `check_create`."""

    def fetch(self, call: Call) -> Json | None:
        return call.find(call.path, self.resource.listed_as)

    def observe(self, call: Call, state: State, before: State | None, live: Json) -> None:
        """Now `adjust_state`."""

    def borrow(self, call: Call, state: State, live: Json) -> None:
        """Now `read_related`."""

    def create(self, call: Call) -> None:
        self.insert(call, call.encode())

    def insert(self, call: Call, body: Json, query: Query = None) -> None:
        call.claim()
        call.write("POST", call.path.rpartition("/")[0], body, query, call.created)

    def update(self, call: Call, updates: list[Update]) -> None:
        for update in updates:
            update.send()

    def delete(self, call: Call) -> None:
        call.write("DELETE", call.path, witness=call.gone)


class Twin(Reader):
    handler: ClassVar[Any]
    """A `Handler`, or a type from the catalog."""

    def read(self, session: Session, config: State) -> State:
        handler = self.handler

        def call(lookup: Lookup) -> Call:
            made = Call(handler, session.provider, "look up", lookup.state, {})
            made.diagnostics = session.diagnostics
            return made

        class Adapted(ResourceType):
            resource = handler.resource

            def fetch(self, lookup: Lookup, /) -> Any:
                return handler.fetch(call(lookup))

            def adjust_state(self, state: State, reading: Reading, /) -> None:
                handler.observe(Call(handler, session.provider, "look up", state, {}), state, None, reading.live)

            def read_related(self, state: State, lookup: Lookup, live: Json, /) -> None:
                handler.borrow(call(lookup), state, live)

        class AdaptedReader(ResourceReader):
            kind = handler if isinstance(handler, ResourceType) else Adapted()

        return AdaptedReader().read(session, config)
