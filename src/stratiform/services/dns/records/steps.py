"""The steps of many records: as few changes to their zone as its quotas allow."""

from stratiform.cloud import ApiError
from stratiform.engine import PatchRequest, Transition
from stratiform.engine.private_state import IMPORTED
from stratiform.engine.steps import Expanding, Record, Steps
from stratiform.services.dns.changes import is_zones_own
from stratiform.services.dns.checks import listed, outside
from stratiform.services.dns.codecs import same_values
from stratiform.services.dns.records.codecs import names_by_key, record_sets
from stratiform.services.dns.writer import RecordSets, Writer
from stratiform.values import Json, Problem


def create(records: Transition) -> Steps:
    return _Writer.steps(records, record_sets(records.planned), {})


def update(request: PatchRequest) -> Steps:
    records = request.transition
    return _Writer.steps(records, record_sets(records.planned), record_sets(records.prior))


def delete(records: Transition) -> Steps:
    return _Writer.steps(records, {}, record_sets(records.prior))


class _Writer(Writer):
    def run(self) -> Expanding:
        if new := [key for key in self.wanted if key not in self.owned]:
            self._check_zone(new)
        yield from super().run()

    def _check_zone(self, keys: list[str]) -> None:
        try:
            dns_name = self.zone.dns_name()
        except ApiError as error:
            # Someone who may write records but not read the zone gets the API's own verdict.
            if error.status == 403:
                return
            raise
        names, record_type = names_by_key(self.transition.planned), self.transition.planned["type"]
        if detail := outside((names[key] for key in keys), dns_name):
            raise Problem("A name is outside the zone", detail, ("records",))
        if any(is_zones_own(self.wanted[key], dns_name) for key in keys):
            detail = f"The {record_type} record of {dns_name} cannot be deleted. Manage it with google_dns_record_set."
            raise Problem("A record belongs to the zone", detail, ("records",))

    def check_takeover(self, existing: RecordSets) -> None:
        state, imported = self.lookup.state, self.lookup.private[IMPORTED]
        taken = [live["name"] for key, live in existing.items() if not (imported and _holds(self.wanted[key], live))]
        if not taken or state["overwrite"]:
            return
        detail = (
            f"These names have {state['type']} records already, which were left as they are: {listed(taken)}\n\n"
            "Set `overwrite = true` to take them over."
        )
        if self.lookup.prior is None:
            advice = self.lookup.provider.remedies.manage(self.lookup.resource, state)
            detail += f" To take over only those that have the configured values, {advice}"
        raise Problem("The name is taken", detail, ("records",))

    def is_unchanged(self, key: str, live: Json) -> bool:
        return _holds(self.owned[key], live)

    def progress(self) -> Record:
        names = names_by_key(self.transition.planned) | names_by_key(self.transition.prior)
        return Record(applied={"records": {names[key]: record["rrdatas"] for key, record in self.owned.items()}})


def _holds(record: Json, live: Json) -> bool:
    """Whether a live record set has the values of this one."""
    return same_values(record["type"], record["rrdatas"], live.get("rrdatas", []))
