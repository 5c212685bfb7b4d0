"""Managed zones."""

import uuid
from collections.abc import Iterable, Iterator
from itertools import islice

from stratiform.sandbox.core import (
    ApiError,
    Collection,
    Deferred,
    Json,
    Request,
    Row,
    World,
    invalid,
    listing,
    merge_patch,
    page,
    step,
    timestamp,
)
from stratiform.sandbox.dns.changes import add_first_records
from stratiform.sandbox.dns.service import RECORD_SET, SERVICE, ZONE, absent, duplicate, operate, within
from stratiform.sandbox.dns.zone_settings import ENTITY, settled

_OWN_RECORD_SETS = 2


class Zones(Collection):
    fixed = ("dnsName", "visibility")

    def name_of(self, request: Request, identifier: str | None = None) -> str:
        """A zone is addressed by its name or its numeric id."""
        name = super().name_of(request, identifier)
        known = request.store.tagged(f"zone-id:{name}", limit=1) if name.rpartition("/")[2].isdigit() else []
        return known[0].name if known else name

    def tags(self, name: str, body: Json) -> Iterable[str]:
        return [f"zone-id:{name.rpartition('/')[0]}/{body['id']}"]

    def prepare(self, request: Request, name: str, body: Json, old: Json | None) -> Json:
        zone = settled(body)
        if old:
            return {**zone, **{field: old[field] for field in ("id", "creationTime", "nameServers")}}
        within("managedZones", request.store.next(f"zones in {request.project}"))
        identifier = request.world.new_id()
        shard = "abcde"[int(identifier) % 5]
        hosts = (
            [f"cloud-{shard}{number}" for number in range(1, 5)] if zone["visibility"] == "public" else ["gcp-private"]
        )
        servers = [f"ns-{host}.googledomains.com." for host in hosts]
        return {**zone, "id": identifier, "creationTime": timestamp(), "nameServers": servers}

    def patched(self, request: Request, old: Json) -> Json:
        # gcloud removes a label by sending the others, so labels replace whole.
        kept = {field: value for field, value in old.items() if field != "labels" or field not in request.body}
        return merge_patch(kept, request.body)

    def replace(self, request: Request, verb: str, name: str, old: Json, new: Json) -> Json:
        super().replace(request, verb, name, old, new)
        identifier = str(uuid.uuid4())
        context = {"oldValue": old, "newValue": self.require(request.world, name)}
        return operate(request, f"{name}/operations/{identifier}", verb, name, id=identifier, zoneContext=context)

    def answer(
        self, request: Request, verb: str, name: str, body: Json, then: Deferred | None, failed: Deferred | None
    ) -> Json:
        if verb == "create":
            add_first_records(request.world, name, body)
        if then:
            request.world.run(then)
        return {} if verb == "delete" else body

    def list(self, request: Request) -> Json:
        wanted = request.query.get("dnsName", "").lower()
        parent = f"projects/{request.project}"
        found = page(request, ZONE, parent, keep=lambda zone: wanted in ("", zone["dnsName"].lower()))
        return listing("managedZones", found, managedZones=[], kind="dns#managedZonesListResponse")

    def check_delete(self, request: Request, name: str, body: Json) -> None:
        if any(islice(request.store.rows(RECORD_SET, name), _OWN_RECORD_SETS, None)):
            message = f"The resource named '{body['name']}' cannot be deleted because it is not empty"
            raise invalid(message, "containerNotEmpty")

    def removal(self, name: str) -> Deferred:
        return remove_zone(name)

    def missing(self, name: str) -> ApiError:
        return absent("parameters.managedZone", name.rpartition("/")[2])

    def taken(self, name: str) -> ApiError:
        return duplicate(ENTITY, name.rpartition("/")[2])


ZONES = Zones(SERVICE, ZONE, "projects/{project}/managedZones")
ZONES.serve("create", "get", "list", "patch", "update", "delete")


def zone_of(request: Request) -> Row:
    name = ZONES.name_of(request, request["zone"])
    return Row(ZONE, name, ZONES.require(request.world, name))


@step("dns.remove_zone")
def remove_zone(world: World, name: str) -> None:
    for kind in (RECORD_SET, SERVICE.operation_kind):
        for row in world.store.rows(kind, name):
            world.store.delete(kind, row.name)
    world.store.delete(ZONE, name)
    world.store.next(f"zones in {name.split('/')[1]}", -1)


@SERVICE.get("projects/{project}/managedZones/{zone}/operations/{operation}")
def get_operation(request: Request) -> Json:
    identifier = request["operation"]
    missing = absent("parameters.operation", identifier).message
    return request.poll(f"{zone_of(request).name}/operations/{identifier}", missing)


@SERVICE.get("projects/{project}/managedZones/{zone}/operations")
def list_operations(request: Request) -> Json:
    prefix = f"{zone_of(request).name}/operations/"
    found = page(request, SERVICE.operation_kind, prefix=prefix, view=SERVICE.show_operation)
    return listing("operations", found, operations=[], kind="dns#managedZoneOperationsListResponse")


@SERVICE.panel("DNS zones", ZONE, "Zone", "DNS name", "Visibility", "Description")
def zone_lines(world: World, row: Row) -> Iterator[tuple[str, ...]]:
    yield row.body["name"], row.body["dnsName"], row.body["visibility"], row.body["description"]
