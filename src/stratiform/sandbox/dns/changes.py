"""Atomic changes to a zone's record sets. Every write to a record set is one."""

import time
from collections.abc import Mapping

from stratiform.sandbox.core import ApiError, Json, Operation, Request, Row, Store, World, invalid
from stratiform.sandbox.dns.record_data import answers, record_set, same_data
from stratiform.sandbox.dns.service import CHANGE, RECORD_SET, SERVICE, absent, bad_value, duplicate, operate, within

_OWN_TTL = 21_600


def record_prefix(zone: str, dns_name: str) -> str:
    """Labels are reversed, so that the apex comes first and a subdomain's records are together."""
    return f"{zone}/rrsets/{' '.join(reversed(dns_name.lower().split('.')))}  "


def change_name(zone: str, number: str) -> str:
    return f"{zone}/changes/{number:0>10}"


def add_first_records(world: World, zone: str, body: Json) -> None:
    servers = body["nameServers"]
    data = {"NS": servers, "SOA": [f"{servers[0]} cloud-dns-hostmaster.google.com. 1 21600 3600 259200 300"]}
    records = [
        record_set({"name": body["dnsName"], "type": kind, "ttl": _OWN_TTL, "rrdatas": values}, "entity")
        for kind, values in data.items()
    ]
    for record in records:
        world.store.put(RECORD_SET, _key(zone, record), record, parent=zone)
    world.store.next(f"record sets in {body['id']}", len(records))
    now = time.time()
    first = Operation(change_name(zone, "0"), CHANGE, zone, now, {"id": "0", "additions": records}, ended=now)
    world.store.put(SERVICE.operation_kind, first.name, vars(first))


def apply_change(request: Request, zone: Row, additions: Mapping[str, Json], deletions: Mapping[str, Json]) -> Json:
    """Each record set comes under the name of its field in the request, for error messages."""
    if not (additions or deletions):
        raise invalid("The 'entity.change' parameter is required but was missing.", "required")
    within("rrsetAdditionsPerChange", len(additions))
    within("rrsetDeletionsPerChange", len(deletions))
    records = answers([*additions.values(), *deletions.values()])
    within("totalRrdataSizePerChange", sum(len(record.encode()) for record in records))
    added = {field: record_set(given, field) for field, given in additions.items()}
    deleted = {field: record_set(given, field) for field, given in deletions.items()}
    store = request.store
    for field, record in deleted.items():
        _delete(store, zone, field, record)
    for field, record in added.items():
        _add(store, zone, field, record)
    _check_apex(store, zone)
    within("rrsetsPerManagedZone", store.next(f"record sets in {zone.body['id']}", len(added) - len(deleted)))
    number = str(store.next(f"changes to {zone.body['id']}"))
    lists = {"additions": [*added.values()], "deletions": [*deleted.values()]}
    return operate(request, change_name(zone.name, number), CHANGE, zone.name, id=number, **lists)


def _key(zone: str, record: Json) -> str:
    return record_prefix(zone, record["name"]) + str(record["type"])


def _label(record: Json) -> str:
    return f"{record['name']} ({record['type']})"


def _delete(store: Store, zone: Row, field: str, record: Json) -> None:
    live = store.get(RECORD_SET, _key(zone.name, record))
    if live is None:
        raise absent(field, _label(record))
    if not same_data(live, record):
        raise ApiError(412, f"Precondition not met for '{field}'")
    store.delete(RECORD_SET, _key(zone.name, record))


def _add(store: Store, zone: Row, field: str, record: Json) -> None:
    name, apex = record["name"].lower(), zone.body["dnsName"].lower()
    if not f".{name}".endswith(f".{apex}".replace("..", ".")):
        raise bad_value(f"{field}.name", record["name"])
    if record["type"] in ("SOA", "ALIAS") and name != apex:
        raise bad_value(f"{field}.type", record["type"])
    present = {row.body["type"] for row in store.rows(RECORD_SET, prefix=record_prefix(zone.name, name))}
    if record["type"] in present:
        raise duplicate(field, _label(record))
    if present and "CNAME" in (*present, record["type"]):
        rule = f"the DNS name '{record['name']}' may have either one CNAME record set or record sets of other types"
        raise invalid(f"The resource record set '{field}' is invalid: {rule}.", "cnameResourceRecordSetConflict")
    store.put(RECORD_SET, _key(zone.name, record), record, parent=zone.name)


def _check_apex(store: Store, zone: Row) -> None:
    for kind in ("NS", "SOA"):
        if store.get(RECORD_SET, record_prefix(zone.name, zone.body["dnsName"]) + kind) is None:
            message = f"A zone must contain exactly one resource record set of type '{kind}' at the apex."
            raise invalid(message, "invalidZoneApex")
