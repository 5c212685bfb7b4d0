"""The steps of a record set. A create, an update and a delete are each one change to its zone."""

from dataclasses import replace

from stratiform.engine import PatchRequest, Transition
from stratiform.engine.equivalence import accepts
from stratiform.engine.identity import name_taken
from stratiform.engine.steps import Record, Steps
from stratiform.services.dns.changes import is_zones_own, key_of
from stratiform.services.dns.writer import RecordSets, Writer
from stratiform.values import Json, Problem, State


def create(record: Transition) -> Steps:
    return _Writer.steps(record, _encoded(record, record.planned), {})


def update(request: PatchRequest) -> Steps:
    record = request.transition
    return _Writer.steps(record, _encoded(record, record.planned), _encoded(record, record.prior))


def delete(record: Transition) -> Steps:
    return _Writer.steps(record, {}, _encoded(record, record.prior))


def _encoded(record: Transition, state: State) -> RecordSets:
    body = replace(record, planned=state).encode()
    return {key_of(state): Json({"name": state["name"], "type": state["type"]} | body)}


class _Writer(Writer):
    def check_takeover(self, existing: RecordSets) -> None:
        if existing and not self.lookup.state["overwrite"]:
            taken = name_taken(self.lookup.resource, self.lookup.state, self.lookup.provider.remedies)
            raise Problem(taken.summary, f"{taken.detail}\n\nOr set `overwrite = true` to replace its values.")

    def is_unchanged(self, key: str, live: Json) -> bool:
        stored, fields = self.transition.prior, self.lookup.resource.by_path
        now = self.transition.decode(live, stored)
        return all(accepts(fields[name], stored[name], now[name]) for name in ("rrdatas", "routing_policy"))

    def is_permanent(self, live: Json) -> bool:
        return live["type"] == "SOA" or (live["type"] == "NS" and is_zones_own(live, self.zone.dns_name()))

    def progress(self) -> Record:
        # An accepted change is not undone, and with a new type the record must be looked for under that.
        return Record(self.transition.changes if self.accepted else ())
