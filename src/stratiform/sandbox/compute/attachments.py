"""Attaching disks to a VM, and making those that come with it."""

import itertools

from stratiform.sandbox.compute.catalogue.machines import series_of
from stratiform.sandbox.compute.disks import DISKS
from stratiform.sandbox.compute.keys import sealed
from stratiform.sandbox.compute.links import last, path_of, region_scope, resolve, scope_of
from stratiform.sandbox.compute.refusals import bad_field, in_use, required
from stratiform.sandbox.compute.service import now
from stratiform.sandbox.core import Json, World, invalid

_PARAMETER_NAMES = {"diskSizeGb": "sizeGb", "diskType": "type"}
_NOT_OF_THE_DISK = ("diskName", "onUpdateAction", "resourceManagerTags")


def made_for(instance: Json) -> str:
    """The tag of the disks that an insert made, by which a failed one takes them away."""
    return f"made-for:{instance['id']}"


def describe(disks: list[Json]) -> None:
    """Fill in what templates and VMs have in common."""
    names = {disk.get("deviceName") for disk in disks}
    scratch_numbers = itertools.count()
    for index, disk in enumerate(disks):
        disk |= {"type": "PERSISTENT", "mode": "READ_WRITE", **disk, "kind": "compute#attachedDisk", "index": index}
        if disk.get("boot") and index > 0:
            raise bad_field(f"disks[{index}].boot", "true", "The boot disk must be the first disk.")
        if "deviceName" not in disk:
            is_scratch = disk["type"] == "SCRATCH"
            stem, numbers = (
                ("local-ssd", scratch_numbers) if is_scratch else ("persistent-disk", itertools.count(index))
            )
            disk["deviceName"] = next(name for number in numbers if (name := f"{stem}-{number}") not in names)
            names.add(disk["deviceName"])
        if any(other["deviceName"] == disk["deviceName"] for other in disks[:index]):
            raise bad_field(f"disks[{index}].deviceName", disk["deviceName"], "Device names must be unique.")


def attach(world: World, name: str, instance: Json, old: Json | None) -> None:
    disks = instance.get("disks", [])
    if not old and not (disks and disks[0].get("boot")):
        raise bad_field("disks", len(disks), "The first disk must be a boot disk.")
    describe(disks)
    attached = {disk["deviceName"] for disk in (old or {}).get("disks", [])}
    for index, disk in enumerate(disks):
        if disk["deviceName"] in attached:
            continue
        field, parameters = f"disks[{index}]", disk.pop("initializeParams", {})
        disk |= {"boot": False, "autoDelete": False, "interface": "SCSI", **disk}
        if "diskType" in parameters:
            resolve(parameters["diskType"], scope_of(name), "diskTypes", f"{field}.initializeParams.diskType")
        if disk["type"] == "SCRATCH":
            disk["diskSizeGb"] = parameters.get("diskSizeGb") or disk.get("diskSizeGb", "375")
            continue
        if "source" in disk and parameters.keys() - {"resourceManagerTags", "resourcePolicies"}:
            raise bad_field(field, disk["source"], "Cannot specify both 'source' and 'initializeParams'.")
        if "source" not in disk:
            disk["source"] = _make(world, name, instance, disk, parameters)
        _attach_existing(world, name, disk, field)
        if any(other.get("source") == disk["source"] for other in disks[:index]):
            raise in_use(path_of(disk["source"]), name)


def _make(world: World, name: str, instance: Json, disk: Json, parameters: Json) -> str:
    scope = region_scope(name) if "replicaZones" in parameters else scope_of(name)
    usual_name = f"{last(name)[:60]}-{disk['index']}" if disk["index"] else last(name)
    path = f"{scope}/disks/{parameters.get('diskName', usual_name)}"
    # Google attaches a disk that has the name already, instead of making one.
    if world.store.get(DISKS.kind, path) is None:
        if disk["boot"] and not parameters.keys() & {"sourceImage", "sourceSnapshot"}:
            raise required("disks[0].initializeParams.sourceImage")
        body = {
            "type": f"{scope}/diskTypes/{series_of(instance['machineType']).disk_type}",
            "sizeGb": disk.get("diskSizeGb"),
            "lastAttachTimestamp": now(),
            **{field: disk.get(field) for field in ("diskEncryptionKey", "guestOsFeatures", "architecture")},
            **{_PARAMETER_NAMES.get(key, key): one for key, one in parameters.items() if key not in _NOT_OF_THE_DISK},
        }
        made = DISKS.add(world, path, body)
        world.store.put(DISKS.kind, path, made, tags=[*DISKS.tags(path, made), made_for(instance)])
    return path


def _attach_existing(world: World, name: str, disk: Json, field: str) -> None:
    path = resolve(disk["source"], scope_of(name), "disks", f"{field}.source")
    source = DISKS.find(world, path)
    zones = [last(zone) for zone in source.get("replicaZones") or [source["zone"]]]
    if last(scope_of(name)) not in zones:
        raise bad_field(f"{field}.source", path, "The disk must be in the same zone as the instance.")
    forced = disk.pop("forceAttach", False)
    if forced and "region" not in source:
        raise bad_field(f"{field}.forceAttach", "true", "Force attaching zonal disks is not supported.")
    for user in world.store.tagged(f"uses:{path_of(source['selfLink'])}"):
        modes = {one["mode"] for one in user.body["disks"] if one.get("source") == source["selfLink"]}
        if "READ_WRITE" in {disk["mode"], *modes} and not forced:
            raise in_use(path, user.name)
    check_key(source, disk.pop("diskEncryptionKey", {}))
    disk |= {"source": source["selfLink"], "diskSizeGb": source["sizeGb"]}
    for key in ("licenses", "guestOsFeatures", "architecture", "diskEncryptionKey"):
        if key in source:
            disk.setdefault(key, source[key])


def check_key(disk: Json, supplied: Json) -> None:
    """A disk that was made with a customer-supplied key opens only with that key."""
    expected = disk.get("diskEncryptionKey", {}).get("sha256")
    if expected and sealed({**supplied, "sha256": None}, "diskEncryptionKey")["sha256"] != expected:
        name = path_of(disk.get("source") or disk["selfLink"])
        message = f"'{name}' is protected with a customer supplied encryption key, but that key was not provided."
        raise invalid(message, "resourceIsEncryptedWithCustomerEncryptionKey")
