"""stratiform_dns_records: many names of one type, whose keys need not be known at plan.

The keys of `records` in state are the names that it owns. Nothing else is ever deleted.
"""

from collections.abc import Iterator

from stratiform.engine import Lookup, PrivateState, Proposal, Purpose, Reading, ResourceType
from stratiform.services.dns.changes import Zone, key_of
from stratiform.services.dns.codecs import canonical, same_values
from stratiform.services.dns.fields import BY_CHANGE, planned_values, shorten_zone
from stratiform.services.dns.ownership import Ownership
from stratiform.services.dns.records import checks, steps
from stratiform.services.dns.records.codecs import names_by_key
from stratiform.services.dns.records.fields import DEFAULT_TTL, RECORDS
from stratiform.values import UNKNOWN, Json, State, as_map, as_strings, as_text, clone, dig

_MIXED_TTLS = -1
"""The `ttl` in state while the live records disagree. No configuration equals it, so the next plan evens them out."""


class Records(ResourceType):
    resource = RECORDS

    check_plan = staticmethod(checks.check_plan)
    check_create = staticmethod(checks.check_create)

    create_steps = staticmethod(steps.create)
    patch_steps = {BY_CHANGE: steps.update}
    delete_steps = staticmethod(steps.delete)

    def adjust_plan(self, planned: State, proposal: Proposal) -> None:
        shorten_zone(planned, proposal.config)
        wanted, stored = proposal.config["records"], as_map(dig(proposal.prior, "records"))
        if wanted is None:
            planned["records"] = clone(stored)
        elif wanted is not UNKNOWN:
            spellings = {canonical(name): name for name in stored}
            named = {spellings.get(canonical(name), name): values for name, values in as_map(wanted).items()}
            planned["records"] = {
                name: planned_values(planned["type"], values, stored.get(name)) for name, values in named.items()
            }

    def fetch(self, lookup: Lookup) -> Json | None:
        """The live record set of each name that it owns, by key. It is gone when they all are, or its zone is."""
        zone = Zone(lookup)
        if lookup.listed:
            return lookup.listed
        if lookup.purpose is Purpose.DATA_SOURCE:
            # Nothing says which names are owned, so it is all of the type.
            listed = self.fetch_all(lookup) if lookup.api.find(zone.path) else ()
            return next((live for names, live in listed if names["type"] == lookup.state["type"]), None)
        if keys := names_by_key(lookup.state):
            return Json(zone.find_all(Ownership(lookup).ours(keys))) or None
        return None if lookup.api.find(zone.path) is None else Json({})

    def fetch_all(self, lookup: Lookup) -> Iterator[tuple[State, Json]]:
        by_type: dict[str, Json] = {}
        for record in lookup.api.items(f"{Zone(lookup).path}/rrsets", "rrsets"):
            if record.get("rrdatas"):
                by_type.setdefault(record["type"], Json({}))[key_of(record)] = record
        return ((State({"type": record_type}), records) for record_type, records in by_type.items())

    def adjust_state(self, state: State, reading: Reading) -> None:
        records = {}
        if reading.purpose is Purpose.DATA_SOURCE:
            records = {each["name"]: each["rrdatas"] for each in reading.live.values()}
        for key, name in names_by_key(state).items():
            if record := reading.live.get(key):
                typed, values = as_strings(as_map(state["records"])[name]), record.get("rrdatas", [])
                records[name] = typed if typed and same_values(as_text(state["type"]), typed, values) else values
        state["records"] = records
        if ttls := {record.get("ttl", 0) for record in reading.live.values()}:
            state["ttl"] = ttls.pop() if len(ttls) == 1 else _MIXED_TTLS
        elif state["ttl"] is None:
            state["ttl"] = DEFAULT_TTL

    def remember(self, lookup: Lookup, state: State, live: Json) -> PrivateState:
        return Ownership(lookup).after_read(live)
