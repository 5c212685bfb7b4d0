"""google_dns_record_set."""

from collections.abc import Iterator

from stratiform.engine import Call, Handler, Plan, Update
from stratiform.engine.diff import places
from stratiform.engine.equivalence import accepts
from stratiform.engine.identity import name_taken
from stratiform.schema import (
    REPLACE,
    Codec,
    Field,
    Patch,
    Resource,
    block,
    blocks,
    deletion_policy,
    flag,
    integer,
    number,
    project,
    strings,
    text,
)
from stratiform.schema.checks import Check, at_least, between
from stratiform.schema.codecs import LINK, link
from stratiform.schema.rules import conflicts, exactly_one
from stratiform.services.dns import checks, common
from stratiform.services.dns.changes import Zone, is_zones_own, key_of
from stratiform.services.dns.ownership import Ownership
from stratiform.services.dns.spelling import DNS_NAME, NAME, as_sent, faults, same_values
from stratiform.services.dns.text import TEXT_TYPES, check_text
from stratiform.services.dns.writer import Writer
from stratiform.values import UNKNOWN, Json, Path, Problem, State, clone, describe, known, lookup

_CHANGE = Patch()
_VALUES = Codec(encode=lambda values, scope: as_sent(scope.root["type"], values))
_VALUE_LISTS = (
    "rrdatas",
    "routing_policy.wrr.rrdatas",
    "routing_policy.geo.rrdatas",
    "routing_policy.primary_backup.backup_geo.rrdatas",
)
_BALANCER_TYPE = Codec(decode=lambda value: "" if value == "none" else value)
_PORT = Check("a port from 1 to 65535", lambda port: port.isdecimal() and len(port) < 6 and 0 < int(port) < 65536)


def _value_lists(state: State) -> Iterator[tuple[State, Path]]:
    for dotted in _VALUE_LISTS:
        yield from places(state, dotted)


def _values_suit_the_type(config: State) -> Iterator[Problem]:
    for holder, path in _value_lists(config):
        if holder["rrdatas"] is not UNKNOWN:
            for fault in faults(config["type"], holder["rrdatas"] or []):
                yield Problem("Invalid value for rrdatas", f"`{describe(path)}` {fault}.", path)


# fmt: off
def _targets(name: str, doc: str, *, api: str = "healthCheckedTargets", required: bool = False) -> Field:
    return block(name, doc, api=api, required=required, rules=(exactly_one("internal_load_balancers", "external_endpoints"),), fields=[
        strings("external_endpoints", "Internet addresses, probed by the policy's `health_check`."),
        blocks("internal_load_balancers", "An internal load balancer, whose own health counts.", [
            text("load_balancer_type", "Its kind.", codec=_BALANCER_TYPE, choices=("regionalL4ilb", "regionalL7ilb", "globalL7ilb")),
            text("ip_address", "Its front end's address.", required=True),
            text("port", "Its front end's port.", required=True, check=_PORT),
            text("ip_protocol", "Its front end's protocol.", required=True, choices=("tcp", "udp")),
            text("network_url", "The name, id or URL of its network.", required=True, codec=link("global/networks", url=True)),
            text("project", "Its project.", required=True),
            text("region", "Its region, unless it is global."),
        ]),
    ])


_ANSWER = [
    strings("rrdatas", "The values to answer with.", codec=_VALUES),
    _targets("health_checked_targets", "Addresses to answer with while they are healthy."),
]
_BY_LOCATION = [text("location", "The Google Cloud region that this answer is for.", required=True), *_ANSWER]

RECORD_SET = Resource("google_dns_record_set", "The records of one name and type in a Cloud DNS zone.", [
    common.MANAGED_ZONE,
    project(),
    text("name", "The full DNS name.", required=True, update=REPLACE, codec=NAME, check=DNS_NAME),
    common.record_type(_CHANGE),
    integer("ttl", "How many seconds resolvers may keep the answer.", check=common.TTL),
    strings("rrdatas", "The values, in any order. Text with spaces needs quotes of its own, and a string in it holds at most 255 bytes.", codec=_VALUES),
    block("routing_policy", "Answers that depend on weight, place or health, instead of `rrdatas`.", rules=(exactly_one("wrr", "geo", "primary_backup"), conflicts("wrr", "enable_geo_fencing"), conflicts("primary_backup", "enable_geo_fencing")), fields=[
        blocks("wrr", "An answer for a share of the queries.", api="wrr.items", fields=[
            number("weight", "Its share, against the other weights.", required=True, check=at_least(0)),
            *_ANSWER,
        ]),
        blocks("geo", "An answer for the clients nearest to a region.", _BY_LOCATION, api="geo.items"),
        flag("enable_geo_fencing", "Keep clients on the nearest region's answer even when it is unhealthy.", api="geo.enableFencing"),
        block("primary_backup", "One answer while it is healthy, and others when it is not.", [
            _targets("primary", "The usual answer.", api="primaryTargets", required=True),
            blocks("backup_geo", "A fallback for the clients nearest to a region.", _BY_LOCATION, api="backupGeoTargets.items", min_items=1),
            flag("enable_geo_fencing_for_backups", "Keep clients on the nearest fallback even when it is unhealthy.", api="backupGeoTargets.enableFencing"),
            number("trickle_ratio", "The share of queries that get a fallback anyway.", api="trickleTraffic", check=between(0, 1)),
        ]),
        text("health_check", "The health check that probes `external_endpoints`.", update=REPLACE, codec=LINK),
    ]),
    common.OVERWRITE,
    deletion_policy(),
],
    service="dns",
    path="projects/{project}/managedZones/{managed_zone}/rrsets/{name}/{type}",
    with_slashes=("name",),
    imports=("{project}/{managed_zone}/{name}/{type}", "{managed_zone}/{name}/{type}"),
    rules=(exactly_one("rrdatas", "routing_policy"), _values_suit_the_type),
    update=_CHANGE,
)
# fmt: on


class RecordSet(Handler):
    resource = RECORD_SET

    def adjust(self, plan: Plan) -> None:
        common.shorten_zone(plan)
        for holder, path in _value_lists(plan.planned):
            holder["rrdatas"] = common.planned_values(plan.planned["type"], holder["rrdatas"], lookup(plan.prior, path))

    def review(self, plan: Plan) -> None:
        checks.warn(plan, checks.of_record_set(plan))
        if plan.planned["type"] in TEXT_TYPES:
            for holder, path in _value_lists(plan.config):
                if isinstance(holder["rrdatas"], list):
                    stored = None if plan.replace else lookup(plan.prior, path)
                    check_text(holder["rrdatas"], stored or [], path, plan.diagnostics)

    def advise(self, call: Call, plan: Plan) -> None:
        findings = list(checks.of_record_set_in_signed_zone(plan))
        if findings and known([call.state["project"], call.state["managed_zone"]]):
            signing = call.api.look_up(Zone(call).path).get("dnssecConfig", {}).get("state", "off")
            checks.warn(plan, findings if signing != "off" else ())

    def preflight(self, call: Call, plan: Plan) -> None:
        if call.state["name"] is not UNKNOWN:
            common.warn_of_names_outside(call, [call.state["name"]])

    def fetch(self, call: Call) -> Json | None:
        key = key_of(call.state)
        return Zone(call).find(key) if Ownership(call).ours([key]) else None

    def borrow(self, call: Call, state: State, live: Json) -> None:
        if call.verb == "read":
            Ownership(call).note_read([key_of(state)])

    def observe(self, call: Call, state: State, before: State | None, live: Json) -> None:
        for holder, path in _value_lists(state):
            typed = lookup(before, path)
            if typed and same_values(state["type"], typed, holder["rrdatas"] or []):
                holder["rrdatas"] = clone(typed)

    def create(self, call: Call) -> None:
        _Writer(call, call.encode()).run()

    def update(self, call: Call, updates: list[Update]) -> None:
        if not updates:
            return
        try:
            _Writer(call, call.encode()).run()
        finally:
            # An accepted change is not undone, and with a new type the record must be looked for under that.
            if call.accepted:
                call.reached = call.state

    def delete(self, call: Call) -> None:
        _Writer(call, None).run()


class _Writer(Writer):
    def __init__(self, call: Call, record: Json | None) -> None:
        owned = {key_of(call.prior): call.prior} if call.prior else {}
        super().__init__(call, {key_of(record): record} if record else {}, owned)

    def check_takeover(self, existing: dict[str, Json]) -> None:
        if existing and not self.call.state["overwrite"]:
            taken = name_taken(RECORD_SET, self.call.state)
            raise Problem(taken.summary, f"{taken.detail}\n\nOr set `overwrite = true` to replace its values.")

    def is_unchanged(self, key: str, live: Json) -> bool:
        stored = self.owned[key]
        now = self.call.decode(live, stored)
        return all(accepts(RECORD_SET.by_path[name], stored[name], now[name]) for name in ("rrdatas", "routing_policy"))

    def is_permanent(self, live: Json) -> bool:
        return live["type"] == "SOA" or (live["type"] == "NS" and is_zones_own(live, self.zone.dns_name()))
