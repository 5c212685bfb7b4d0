"""The methods that change a VM's power, settings and disks."""

import copy
from typing import Any

from stratiform.sandbox.compute.attachments import check_key
from stratiform.sandbox.compute.disks import add_policies, remove_policies
from stratiform.sandbox.compute.instances import INSTANCES
from stratiform.sandbox.compute.links import last, path_of
from stratiform.sandbox.compute.refusals import bad_field, check_fingerprint
from stratiform.sandbox.compute.service import SERVICE
from stratiform.sandbox.core import Json, Reply, Request, invalid

_LIVE_FIELDS = ("description", "canIpForward", "deletionProtection", "labels", "metadata", "tags", "resourcePolicies")
_RESTART_FIELDS = (
    "advancedMachineFeatures",
    "displayDevice",
    "guestAccelerators",
    "localSsdEncryptionMode",
    "machineType",
    "minCpuPlatform",
    "networkPerformanceConfig",
    "privateIpv6GoogleAccess",
    "reservationAffinity",
    "scheduling",
    "serviceAccounts",
    "shieldedInstanceConfig",
    "workloadIdentityConfig",
)
_FIELDS_BEYOND_UPDATE = ("name", "hostname", "confidentialInstanceConfig", "networkInterfaces", "disks")
_SCHEDULING_NEEDING_A_STOP = ("nodeAffinities", "preemptible", "provisioningModel", "maxRunDuration", "terminationTime")


def require_status(instance: Json, action: str, *allowed: str) -> None:
    if instance["status"] not in allowed:
        state = f"The resource '{path_of(instance['selfLink'])}' is {instance['status']}"
        raise invalid(f"{state}, and must be {' or '.join(allowed)} to {action}.", "resourceInWrongState")


def require_stopped(instance: Json, action: str) -> None:
    require_status(instance, action, "TERMINATED")


def _essence(value: Any) -> Any:
    """Clients that read an object and send it back leave out its zeros, falses and empty parts."""
    if isinstance(value, dict):
        return {field: inner for field, item in value.items() if (inner := _essence(item))} or None
    if isinstance(value, list):
        return [_essence(item) for item in value] or None
    return value or None


def _differ(old: Json, new: Json, fields: tuple[str, ...]) -> list[str]:
    return [field for field in fields if _essence(old.get(field)) != _essence(new.get(field))]


def _require_local_ssd_choice(request: Request, instance: Json) -> None:
    has_local_ssd = any(disk["type"] == "SCRATCH" for disk in instance.get("disks", []))
    if has_local_ssd and "discardLocalSsd" not in request.query:
        raise invalid("VM has a Local SSD attached but an undefined value for `discard-local-ssd`.", "badRequest")


@INSTANCES.edit("stop")
def stop(request: Request, instance: Json) -> None:
    _require_local_ssd_choice(request, instance)
    if instance["status"] != "TERMINATED":
        instance["status"] = "STOPPING"


@INSTANCES.edit("start")
@INSTANCES.edit("startWithEncryptionKey")
def start(request: Request, instance: Json) -> None:
    require_status(instance, "start", "TERMINATED", "RUNNING")
    if instance["status"] == "RUNNING":
        return
    keys = {last(disk.get("source", "")): disk.get("diskEncryptionKey", {}) for disk in request.body.get("disks", [])}
    for disk in instance.get("disks", []):
        check_key(disk, keys.get(last(disk.get("source", "")), {}))
    instance["status"] = "STAGING"


@INSTANCES.edit("suspend")
def suspend(request: Request, instance: Json) -> None:
    require_status(instance, "suspend", "RUNNING")
    _require_local_ssd_choice(request, instance)
    instance["status"] = "SUSPENDING"


@INSTANCES.edit("resume")
def resume(request: Request, instance: Json) -> None:
    require_status(instance, "resume", "SUSPENDED")
    instance["status"] = "STAGING"


@INSTANCES.edit("reset")
def reset(request: Request, instance: Json) -> None:
    require_status(instance, "reset", "RUNNING")


@INSTANCES.edit("setMetadata")
def set_metadata(request: Request, instance: Json) -> None:
    check_fingerprint(request.body.get("fingerprint"), instance["metadata"]["fingerprint"], "metadata")
    instance["metadata"] = request.body


@INSTANCES.edit("setTags")
def set_tags(request: Request, instance: Json) -> None:
    check_fingerprint(request.body.get("fingerprint"), instance["tags"]["fingerprint"], "tags")
    instance["tags"] = request.body


@INSTANCES.edit("setDeletionProtection")
def set_deletion_protection(request: Request, instance: Json) -> None:
    instance["deletionProtection"] = request.flag("deletionProtection") or "deletionProtection" not in request.query


@INSTANCES.edit("setScheduling")
def set_scheduling(request: Request, instance: Json) -> None:
    # The discovery document asks for a stop in every case, but Google's provider changes the rest on a running VM.
    new = {"provisioningModel": "STANDARD", **request.body}
    for field in _differ(instance["scheduling"], new, _SCHEDULING_NEEDING_A_STOP):
        require_stopped(instance, f"change scheduling.{field}")
    instance["scheduling"] = request.body


@INSTANCES.edit("setMachineType")
def set_machine_type(request: Request, instance: Json) -> None:
    require_stopped(instance, "change its machine type")
    instance["machineType"] = request.body.get("machineType")


@INSTANCES.edit("setMachineResources")
def set_machine_resources(request: Request, instance: Json) -> None:
    require_stopped(instance, "change its accelerators")
    instance["guestAccelerators"] = request.body.get("guestAccelerators")


@INSTANCES.edit("setMinCpuPlatform")
def set_min_cpu_platform(request: Request, instance: Json) -> None:
    require_stopped(instance, "change its minimum CPU platform")
    instance["minCpuPlatform"] = request.body.get("minCpuPlatform")


@INSTANCES.edit("setServiceAccount")
def set_service_account(request: Request, instance: Json) -> None:
    require_stopped(instance, "change its service account")
    instance["serviceAccounts"] = [request.body] if request.body.get("email") else []


@INSTANCES.edit("updateShieldedInstanceConfig", "PATCH")
def update_shielded_config(request: Request, instance: Json) -> None:
    require_stopped(instance, "change its Shielded VM settings")
    instance["shieldedInstanceConfig"] |= request.body


@INSTANCES.edit("updateDisplayDevice", "PATCH")
def update_display_device(request: Request, instance: Json) -> None:
    require_stopped(instance, "change its display device")
    instance["displayDevice"] = instance.get("displayDevice", {}) | request.body


INSTANCES.edit("addResourcePolicies")(add_policies)
INSTANCES.edit("removeResourcePolicies")(remove_policies)


def _device(request: Request, instance: Json) -> Json:
    name = request.query.get("deviceName", "")
    disks: list[Json] = instance.get("disks", [])
    for disk in disks:
        if disk["deviceName"] == name:
            return disk
    raise invalid(f"No attached disk found with device name '{name}'")


@INSTANCES.edit("attachDisk")
def attach_disk(request: Request, instance: Json) -> None:
    disk = {"forceAttach": request.flag("forceAttach"), **request.body}
    if not disk.get("source"):
        raise bad_field("source", "", "Only an existing persistent disk can be attached.")
    disks = instance.setdefault("disks", [])
    disks.insert(0 if disk.get("boot") else len(disks), disk)


@INSTANCES.edit("detachDisk")
def detach_disk(request: Request, instance: Json) -> None:
    disk = _device(request, instance)
    if disk["boot"]:
        require_stopped(instance, "detach its boot disk")
    instance["disks"].remove(disk)


@INSTANCES.edit("setDiskAutoDelete")
def set_disk_auto_delete(request: Request, instance: Json) -> None:
    _device(request, instance)["autoDelete"] = request.flag("autoDelete")


@SERVICE.put(f"{INSTANCES.path}/{{id}}")
def update(request: Request) -> Json | Reply:
    name = INSTANCES.name_of(request)
    stored, new = INSTANCES.require(request.world, name), request.body
    # What the called version cannot see is not in the request, so the update wipes it.
    old = request.visible("Instance", INSTANCES.shown(request.world, name))
    check_fingerprint(new.get("fingerprint"), old["fingerprint"], "instance")
    for field in _differ(old, new, _FIELDS_BEYOND_UPDATE):
        raise bad_field(field, "...", "It cannot be changed by an update of the whole instance.")
    needing_restart = _differ(old, new, _RESTART_FIELDS)
    if needing_restart and request.query.get("mostDisruptiveAllowedAction") != "RESTART":
        require_stopped(old, f"change {needing_restart[0]}")
    changes = {field: new.get(field) for field in [*_differ(old, new, _LIVE_FIELDS), *needing_restart]}
    changes["partnerMetadata"] = new.get("partnerMetadata")
    kept = {field: stored.get(field) for field in _FIELDS_BEYOND_UPDATE}
    return INSTANCES.replace(request, "update", name, stored, {**old, **copy.deepcopy(kept), **changes})
