"""The routes of record sets and changes."""

import re
from collections.abc import Iterator

from stratiform.sandbox.core import Json, Request, Row, World, invalid, listing, merge_patch, page, page_of
from stratiform.sandbox.dns.changes import apply_change, change_name, record_prefix
from stratiform.sandbox.dns.record_data import answers, is_dns_name
from stratiform.sandbox.dns.service import RECORD_SET, SERVICE, absent, bad_value, required
from stratiform.sandbox.dns.zones import zone_of

_ZONE = "projects/{project}/managedZones/{zone}"
_ONE = _ZONE + "/rrsets/{name}/{type}"
_ENTITY = "entity.rrset"
_FILTER = re.compile(
    r'name *= *(?:"(?P<name>[^"]+)"|has_suffix\("(?P<suffix>[^"]+)"\))(?: +AND +type *= *"(?P<type>\w+)")?'
)


@SERVICE.post(_ZONE + "/changes")
def create_change(request: Request) -> Json:
    additions, deletions = (
        {f"entity.change.{name}[{index}]": record for index, record in enumerate(request.body.get(name, []))}
        for name in ("additions", "deletions")
    )
    return apply_change(request, zone_of(request), additions, deletions)


@SERVICE.get(_ZONE + "/changes/{change}")
def get_change(request: Request) -> Json:
    missing = absent("parameters.changeId", request["change"]).message
    return request.poll(change_name(zone_of(request).name, request["change"]), missing)


@SERVICE.get(_ZONE + "/changes")
def list_changes(request: Request) -> Json:
    zone = zone_of(request)
    prefix = f"{zone.name}/changes/"
    if request.query.get("sortOrder", "").lower() == "descending":
        numbers = range(request.store.next(f"changes to {zone.body['id']}", 0) + 1)
        ranked, token = page_of(request, ({"name": f"{10**10 - one:011}", "id": str(one)} for one in numbers))
        names = [change_name(zone.name, one["id"]) for one in ranked]
        rows = [row for name in names for row in request.store.rows(SERVICE.operation_kind, prefix=name)]
        found = [*map(SERVICE.show_operation, rows)], token
    else:
        found = page(request, SERVICE.operation_kind, prefix=prefix, view=SERVICE.show_operation)
    return listing("changes", found, changes=[], kind="dns#changesListResponse")


@SERVICE.get(_ZONE + "/rrsets")
def list_record_sets(request: Request) -> Json:
    zone = zone_of(request).name
    wanted = _selection(request.query)
    prefix = f"{zone}/rrsets/"
    if name := wanted.get("name"):
        prefix = record_prefix(zone, name)
    elif suffix := wanted.get("suffix"):
        prefix = record_prefix(zone, suffix)[:-1]
    found = page(request, RECORD_SET, prefix=prefix, keep=lambda record: wanted.get("type") in (None, record["type"]))
    return listing("rrsets", found, rrsets=[], kind="dns#resourceRecordSetsListResponse")


def _selection(query: dict[str, str]) -> dict[str, str]:
    wanted = {name: query[name] for name in ("name", "type") if query.get(name)}
    if text := query.get("filter"):
        if wanted:
            raise invalid("The 'name' and 'type' parameters cannot be used with 'filter'.")
        if not (match := _FILTER.fullmatch(text.strip())):
            raise bad_value("parameters.filter", text)
        wanted = {name: value for name, value in match.groupdict().items() if value}
    elif "type" in wanted and "name" not in wanted:
        raise required("parameters.name")
    for field in wanted.keys() - {"type"}:
        if not is_dns_name(wanted[field].removeprefix("*.")):
            raise bad_value("parameters.name", wanted[field])
    return wanted


@SERVICE.get(_ONE)
def get_record_set(request: Request) -> Json:
    return _stored(request, request["name"], request["type"])


@SERVICE.post(_ZONE + "/rrsets")
def create_record_set(request: Request) -> Json:
    apply_change(request, zone_of(request), {_ENTITY: request.body}, {})
    return _stored(request, request.body["name"], request.body["type"])


@SERVICE.patch(_ONE)
def patch_record_set(request: Request) -> Json:
    old = get_record_set(request)
    new = merge_patch(old, request.body)
    for field in ("name", "type"):
        if new.get(field, "").lower() != old[field].lower():
            raise bad_value(f"{_ENTITY}.{field}", new.get(field, ""))
    # New data takes the place of the old, whichever form either has.
    if request.body.get("rrdatas") or request.body.get("routingPolicy"):
        new = merge_patch(new, {"rrdatas": None, "routingPolicy": None})
        new = merge_patch(new, request.body)
    apply_change(request, zone_of(request), {_ENTITY: new}, {_ENTITY: old})
    return get_record_set(request)


@SERVICE.delete(_ONE)
def delete_record_set(request: Request) -> None:
    apply_change(request, zone_of(request), {}, {_ENTITY: get_record_set(request)})


def _stored(request: Request, name: str, kind: str) -> Json:
    record = request.store.get(RECORD_SET, record_prefix(zone_of(request).name, name) + kind)
    if record is None:
        raise absent("parameters.name", name)
    return record


@SERVICE.panel("DNS records", RECORD_SET, "Name", "Type", "TTL", "Data", "Zone")
def record_lines(world: World, row: Row) -> Iterator[tuple[object, ...]]:
    yield row.body["name"], row.body["type"], row.body["ttl"], [*answers(row.body)], row.name.split("/")[3]
