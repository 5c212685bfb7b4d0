"""stratiform_dns_records: many names of one type, whose keys need not be known at plan.

The keys of `records` in state are the names that it owns. Nothing else is ever deleted.
"""

from collections.abc import Iterator

from stratiform.cloud import ApiError
from stratiform.engine import Call, Handler, Plan, Update
from stratiform.engine.identity import import_advice
from stratiform.schema import REPLACE, Patch, Resource, deletion_policy, integer, mapping, project
from stratiform.services.dns import common
from stratiform.services.dns.changes import Zone, is_zones_own, key_of
from stratiform.services.dns.ownership import Ownership
from stratiform.services.dns.spelling import DNS_NAME, as_sent, canonical, faults, same_values
from stratiform.services.dns.text import TEXT_TYPES, check_text
from stratiform.services.dns.writer import Writer
from stratiform.values import UNKNOWN, Json, Key, Problem, State, Value, clone

_DEFAULT_TTL = 300
_MIXED_TTLS = -1
"""No configuration can equal it, so the next plan evens them out."""
_MOST_ERRORS = 20


def _entry_faults(record_type: Value, name: str, values: Value) -> Iterator[str]:
    if not DNS_NAME.passes(name):
        yield f"is not {DNS_NAME.expects}"
    if not values:
        yield "has no value. Give it one, or leave the name out"
    elif values is not UNKNOWN:
        yield from faults(record_type, values)


def _entries_are_valid(config: State) -> Iterator[Problem]:
    seen: dict[str, str] = {}
    errors = 0
    for name, values in _entries(config).items():
        found = list(_entry_faults(config["type"], name, values))
        if (twin := seen.setdefault(canonical(name), name)) != name:
            found.append(f'is the same name as "{twin}"')
        if found:
            yield Problem("Invalid entry in records", f'"{name[:300]}" {found[0]}.', ("records", Key(name)))
            if (errors := errors + 1) == _MOST_ERRORS:
                return


def _entries(state: State | None) -> dict[str, Value]:
    records = state and state["records"]
    return records if isinstance(records, dict) else {}


def _spellings(state: State | None) -> dict[str, str]:
    """From each canonical name to its key in `records`."""
    return {canonical(name): name for name in _entries(state)}


def _keys(state: State | None) -> dict[str, str]:
    """From the key of each record set to its name in `records`."""
    return {key_of({"name": name, "type": state["type"]}): name for name in _entries(state)} if state else {}


# fmt: off
RECORDS = Resource("stratiform_dns_records", "Records of one type for many names, which need not be known at plan. It owns only the names in its map. An import owns none at first: the next apply takes over each configured name that has the configured values already.", [
    common.MANAGED_ZONE,
    project(),
    common.record_type(REPLACE, api=None),
    integer("ttl", "How many seconds resolvers may keep an answer. State holds -1 while the live records disagree.", api=None, default=_DEFAULT_TTL, check=common.TTL),
    mapping("records", "Each full DNS name, with its values. An empty map deletes all the names; null leaves them as they are.", api=None, required=True, element=["list", "string"]),
    common.OVERWRITE,
    deletion_policy(),
],
    service="dns",
    path="projects/{project}/managedZones/{managed_zone}/records/{type}",
    imports=("{project}/{managed_zone}/{type}", "{managed_zone}/{type}"),
    timeouts={"create": 20, "update": 20, "delete": 20},
    rules=(_entries_are_valid,),
    update=Patch(),
)
# fmt: on


class Records(Handler):
    resource = RECORDS

    def adjust(self, plan: Plan) -> None:
        common.shorten_zone(plan)
        stored, spellings = _entries(plan.prior), _spellings(plan.prior)
        if plan.config["records"] is None:
            plan.planned["records"] = clone(stored)
        elif plan.config["records"] is not UNKNOWN:
            plan.planned["records"] = {}
            for typed, values in plan.config["records"].items():
                name = spellings.get(canonical(typed), typed)
                plan.planned["records"][name] = common.planned_values(plan.planned["type"], values, stored.get(name))

    def review(self, plan: Plan) -> None:
        if plan.planned["type"] in TEXT_TYPES:
            stored = {
                canonical(name): values for name, values in _entries(None if plan.replace else plan.prior).items()
            }
            for name, values in _entries(plan.config).items():
                if isinstance(values, list):
                    check_text(values, stored.get(canonical(name), []), ("records", Key(name)), plan.diagnostics)
        if plan.config["records"] is not None:
            return
        if plan.replace and _entries(plan.prior):
            detail = "The replacement would delete every name and make none. Give `records` a value first."
            plan.diagnostics.error("records is null", detail, ("records",))
        else:
            detail = "No name is added or deleted until it has a value. To delete them all, set it to {}."
            plan.diagnostics.warn("records is null", detail, ("records",))

    def preflight(self, call: Call, plan: Plan) -> None:
        if names := _entries(call.state):
            common.warn_of_names_outside(call, names)

    def fetch(self, call: Call) -> Json | None:
        """The live record set of each name that it owns. It is gone when they all are, or its zone is."""
        zone = Zone(call)
        if keys := _keys(call.state):
            return zone.find_all(Ownership(call).ours(keys)) or None
        return None if call.api.find(zone.path) is None else {}

    def observe(self, call: Call, state: State, before: State | None, live: Json) -> None:
        records = {}
        for key, name in _keys(state).items():
            if record := live.get(key):
                typed, values = state["records"][name], record.get("rrdatas", [])
                records[name] = typed if same_values(state["type"], typed, values) else values
        state["records"] = records
        if ttls := {record.get("ttl", 0) for record in live.values()}:
            state["ttl"] = ttls.pop() if len(ttls) == 1 else _MIXED_TTLS
        elif state["ttl"] is None:
            state["ttl"] = _DEFAULT_TTL

    def borrow(self, call: Call, state: State, live: Json) -> None:
        if call.verb == "read":
            Ownership(call).note_read(live)

    def create(self, call: Call) -> None:
        _Writer(call, _entries(call.state), progress=call.state).run()

    def update(self, call: Call, updates: list[Update]) -> None:
        if updates:
            _Writer(call, _entries(call.state), progress=call.reached).run()

    def delete(self, call: Call) -> None:
        _Writer(call, {}, progress=call.state).run()


class _Writer(Writer):
    """If it fails, `progress` is left holding the names now owned."""

    def __init__(self, call: Call, entries: dict[str, list[str]], *, progress: State) -> None:
        self.type: str = call.state["type"]
        self.progress = progress
        self.names = _keys(call.state) | _keys(call.prior)
        wanted = [
            {
                "name": canonical(name),
                "type": self.type,
                "ttl": call.state["ttl"],
                "rrdatas": as_sent(self.type, values),
            }
            for name, values in entries.items()
        ]
        owned = {key: {"rrdatas": _entries(call.prior)[name]} for key, name in _keys(call.prior).items()}
        super().__init__(call, {key_of(record): record for record in wanted}, owned)

    def run(self) -> None:
        try:
            if new := [key for key in self.wanted if key not in self.owned]:
                self._check_zone(new)
            super().run()
        except Exception:
            self.progress["records"] = {self.names[key]: record["rrdatas"] for key, record in self.owned.items()}
            raise

    def is_unchanged(self, key: str, live: Json) -> bool:
        return same_values(self.type, self.owned[key]["rrdatas"], live.get("rrdatas", []))

    def _check_zone(self, keys: list[str]) -> None:
        try:
            dns_name = self.zone.dns_name()
        except ApiError as error:
            # Someone who may write records but not read the zone gets the API's own verdict.
            if error.status == 403:
                return
            raise
        if detail := common.outside((self.names[key] for key in keys), dns_name):
            raise Problem("A name is outside the zone", detail, ("records",))
        if any(is_zones_own(self.wanted[key], dns_name) for key in keys):
            detail = f"The {self.type} record of {dns_name} cannot be deleted. Manage it with google_dns_record_set."
            raise Problem("A record belongs to the zone", detail, ("records",))

    def check_takeover(self, existing: dict[str, Json]) -> None:
        if self.call.private.get("imported"):
            existing = {
                name: live
                for name, live in existing.items()
                if not same_values(self.type, self.wanted[name]["rrdatas"], live.get("rrdatas", []))
            }
        if existing and not self.call.state["overwrite"]:
            raise self._taken([live["name"] for live in existing.values()])

    def _taken(self, names: list[str]) -> Problem:
        state = self.call.state
        detail = (
            f"These names have {self.type} records already, which were left as they are: {common.listed(names)}\n\n"
            "Set `overwrite = true` to take them over."
        )
        if self.call.prior is None:
            detail += f" To take over only those that have the configured values, {import_advice(RECORDS, state)}"
        return Problem("The name is taken", detail, ("records",))
