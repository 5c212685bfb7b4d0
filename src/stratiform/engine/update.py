"""One in-place request: its changes, and the body and mask that come of them."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from stratiform.cloud.client import Query
from stratiform.cloud.writes import Progress
from stratiform.engine.diff import carry, diff
from stratiform.engine.equivalence import accepts
from stratiform.schema import Change, Patch, Read
from stratiform.values import UNKNOWN, Json, Problem, State, lookup, put

if TYPE_CHECKING:
    from stratiform.engine.call import Call


class Update:
    def __init__(self, call: Call, patch: Patch, changes: list[Change]) -> None:
        self.call = call
        self.patch = patch
        self.changes = changes

    @property
    def masks(self) -> list[tuple[str, ...]]:
        return list(dict.fromkeys(change.field.mask for change in self.changes))

    def body(self) -> Json:
        whole = self.call.encode()
        if self.patch.whole:
            return whole
        body: Json = {}
        for mask in self.masks:
            value = lookup(whole, mask)
            # A masked field is cleared by leaving it out; in a merge patch, by a null.
            if value is not None or not self.call.api.service.masks:
                put(body, mask, value)
        return body

    def query(self) -> Json:
        query = {name: self.call.state[source] for name, source in self.patch.query.items() if self.call.state[source]}
        service = self.call.api.service
        if service.masks and self.patch.method == "PATCH":
            mask = ",".join(".".join(keys) for keys in self.masks)
            query["updateMask"] = re.sub("[A-Z]", r"_\g<0>", mask).lower() if service.snake_case_masks else mask
        return query

    def live(self) -> Json:
        """The object as it is now, for a fresh fingerprint."""
        live = self.call.handler.fetch(self.call)
        if live is None:
            raise Problem("The resource is gone", "It was deleted after the plan was made. Plan again.")
        return live

    def request(self, body: Json | None = None, query: Query = None) -> None:
        """Send the declared request, optionally with another body or more query parameters."""
        body = self.body() if body is None else body
        path = self.call.path + self.patch.suffix
        self.call.write(self.patch.method, path, body, {**self.query(), **(query or {})}, self.witness)

    def send(self) -> None:
        (self.patch.send or Update.request)(self)
        paths = [change.path for change in self.changes]
        if ("effective_labels",) in paths:
            paths += [("labels",), ("terraform_labels",)]
        for path in paths:
            carry(self.call.state, self.call.reached, path)

    def witness(self) -> Progress:
        live = self.live()
        if self.call.busy(live):
            return Progress.UNDER_WAY
        readable = [change for change in self.changes if change.field.read is not Read.NEVER]
        if not readable:
            return Progress.DONE if "operation" in self.call.private else Progress.NOT_SEEN
        observed = self.call.decode(live, self.call.prior)
        return Progress.DONE if all(took(change, observed) for change in readable) else Progress.NOT_SEEN


def took(change: Change, observed: State) -> bool:
    seen = lookup(observed, change.path)
    if change.field.derived:
        # Others may label it at any time, so only the keys that we changed count.
        old, new, seen = change.old or {}, change.new or {}, seen or {}
        return all(seen.get(key) == new.get(key) for key in {*old, *new} if old.get(key) != new.get(key))
    return accepts(change.field, change.new, seen)


def updates(call: Call, prior: State) -> list[Update]:
    """The requests that take the prior state to the planned one, in order."""
    grouped: dict[Patch, list[Change]] = {}
    for change in diff(call.resource.fields, prior, call.state):
        if isinstance(change.field.update, Patch) and change.new is not UNKNOWN:
            grouped.setdefault(change.field.update, []).append(change)
    return [Update(call, patch, grouped[patch]) for patch in sorted(grouped, key=lambda patch: patch.order)]
