"""`Update`: one in-place request that a `Handler` sends itself. A `ResourceType` gets a `PatchRequest` instead."""

import re

from stratiform.cloud.client import Query
from stratiform.cloud.writes import Progress
from stratiform.engine.compat.call import Call
from stratiform.engine.equivalence import is_applied
from stratiform.schema import Change, Patch, Read
from stratiform.values import Json, Problem, copy_at, lookup, put


class Update:
    def __init__(self, call: Call, patch: Patch, changes: list[Change]) -> None:
        self.call, self.patch, self.changes = call, patch, changes

    @property
    def masks(self) -> list[tuple[str, ...]]:
        return list(dict.fromkeys(change.field.mask for change in self.changes))

    def body(self) -> Json:
        whole, body = self.call.encode(), Json({})
        for mask in self.masks:
            # A masked field is cleared by leaving it out; in a merge patch, by a null.
            if (value := lookup(whole, mask)) is not None or not self.call.api.service.masks:
                put(body, mask, value)
        return whole if self.patch.whole else body

    def query(self) -> Json:
        state, service = self.call.state, self.call.api.service
        query = Json({name: state[argument] for name, argument in self.patch.query.items() if state[argument]})
        if service.masks and self.patch.method == "PATCH":
            mask = ",".join(map(".".join, self.masks))
            query["updateMask"] = re.sub("[A-Z]", r"_\g<0>", mask).lower() if service.snake_case_masks else mask
        return query

    def live(self) -> Json:
        live: Json | None = self.call.handler.fetch(self.call)
        if live is None:
            raise Problem("The resource is gone", "It was deleted after the plan was made. Plan again.")
        return live

    def request(self, body: Json | None = None, query: Query = None) -> None:
        """Send the declared request, optionally with another body or more query parameters."""
        path, query = self.call.path + self.patch.suffix, {**self.query(), **(query or {})}
        self.call.write(self.patch.method, path, self.body() if body is None else body, query, self.witness)

    def send(self) -> None:
        (self.patch.send or Update.request)(self)
        for change in self.changes:
            copy_at(self.call.state, self.call.reached, change.path)

    def witness(self) -> Progress:
        live = self.live()
        if self.call.busy(live):
            return Progress.UNDER_WAY
        observed = self.call.decode(live, self.call.prior)
        shown = [is_applied(change, observed) for change in self.changes if change.field.read is not Read.NEVER]
        return Progress.DONE if shown and all(shown) else Progress.NOT_SEEN
