"""Persistent disks, zonal and regional."""

from collections.abc import Iterable

from stratiform.sandbox.compute.catalogue.disk_types import DISK_TYPES
from stratiform.sandbox.compute.images import find_image
from stratiform.sandbox.compute.keys import seal
from stratiform.sandbox.compute.links import (
    expand,
    global_scope,
    last,
    project_of,
    region_scope,
    resolve,
    scope_of,
    url,
)
from stratiform.sandbox.compute.refusals import bad_field, missing
from stratiform.sandbox.compute.resources import Resources, users_of
from stratiform.sandbox.compute.service import REGIONAL, ZONAL
from stratiform.sandbox.core import Json, Request, Row, World


class Disks(Resources):
    labelled = True

    def draft(self, request: Request) -> tuple[str, Json]:
        identifier, body = super().draft(request)
        return identifier, {"sourceImage": request.query.get("sourceImage"), **body}

    def fill(self, world: World, name: str, body: Json, old: Json | None) -> None:
        link_policies(body, name)
        type_path = resolve(
            body.get("type", f"{scope_of(name)}/diskTypes/pd-standard"), scope_of(name), "diskTypes", "type"
        )
        disk_type = DISK_TYPES.get(last(type_path))
        if disk_type is None or last(type_path) == "local-ssd":
            raise missing(type_path)
        if not old:
            _fill_source(world, name, body)
            _fill_links(name, body)
            seal(body, "diskEncryptionKey", "sourceImageEncryptionKey", "sourceSnapshotEncryptionKey")
        size = int(body.setdefault("sizeGb", str(disk_type.default_gb)))
        if not 1 <= size <= disk_type.most_gb:
            raise bad_field("sizeGb", size, f"Must be from 1 to {disk_type.most_gb}.")
        body["type"] = url(f"{scope_of(name)}/diskTypes/{last(type_path)}")
        body["status"] = "READY"
        body.setdefault("physicalBlockSizeBytes", "4096")

    def uses(self, body: Json) -> Iterable[str]:
        return filter(None, [*body.get("resourcePolicies", []), body.get("storagePool")])

    def view(self, world: World, row: Row) -> Json:
        return {**row.body, **users_of(world, f"uses:{row.name}")}


def _fill_source(world: World, name: str, body: Json) -> None:
    if "sourceImage" not in body:
        return
    image = find_image(world, body["sourceImage"], name, "sourceImage")
    size = int(body.setdefault("sizeGb", str(image["diskSizeGb"])))
    if size < int(image["diskSizeGb"]):
        raise bad_field("sizeGb", size, f"A disk cannot be smaller than its image ({image['diskSizeGb']} GB).")
    body |= {"sourceImage": image["selfLink"], "sourceImageId": image["id"]}
    for field in ("licenses", "guestOsFeatures", "architecture"):
        if field in image:
            body.setdefault(field, image[field])


def _fill_links(name: str, body: Json) -> None:
    """A link to a snapshot or a storage pool is taken on trust, because the sandbox need not hold it."""
    if "sourceSnapshot" in body:
        body["sourceSnapshot"] = url(expand(body["sourceSnapshot"], global_scope(name), "snapshots"))
    if "storagePool" in body:
        body["storagePool"] = url(expand(body["storagePool"], scope_of(name), "storagePools"))
    if "region" in body:
        zones = [url(f"projects/{project_of(name)}/zones/{last(zone)}") for zone in body.get("replicaZones", [])]
        if len(set(zones)) != 2:
            raise bad_field("replicaZones", len(zones), "A regional disk needs exactly two zones.")
        body["replicaZones"] = zones


def link_policies(body: Json, name: str) -> None:
    """A link to a resource policy is taken on trust too."""
    if "resourcePolicies" in body:
        scope = region_scope(name)
        links = (url(expand(one, scope, "resourcePolicies")) for one in body["resourcePolicies"])
        body["resourcePolicies"] = list(dict.fromkeys(links))


def add_policies(request: Request, body: Json) -> None:
    body["resourcePolicies"] = body.get("resourcePolicies", []) + request.body.get("resourcePolicies", [])


def remove_policies(request: Request, body: Json) -> None:
    unwanted = {last(policy) for policy in request.body.get("resourcePolicies", [])}
    body["resourcePolicies"] = [policy for policy in body.get("resourcePolicies", []) if last(policy) not in unwanted]


def resize(request: Request, disk: Json) -> None:
    size = request.body.get("sizeGb", "0")
    if int(size) <= int(disk["sizeGb"]):
        raise bad_field("sizeGb", size, f"The new size must be larger than the present {disk['sizeGb']} GB.")
    disk["sizeGb"] = size


DISKS = Disks("disk", ZONAL).serve("create", "get", "list", "aggregate", "delete")
REGIONAL_DISKS = Disks("disk", REGIONAL).serve("create", "get", "list", "delete")

for disks in (DISKS, REGIONAL_DISKS):
    disks.edit("resize")(resize)
    disks.edit("addResourcePolicies")(add_policies)
    disks.edit("removeResourcePolicies")(remove_policies)
