"""VMs. Every insert and every change passes through `fill`, so one set of rules holds for all methods."""

from collections.abc import Iterable

from stratiform.sandbox.compute import attachments, hardware, interfaces, placement
from stratiform.sandbox.compute.disks import DISKS, link_policies
from stratiform.sandbox.compute.keys import seal
from stratiform.sandbox.compute.links import path_of, project_of
from stratiform.sandbox.compute.properties import checked_tags, fill_metadata, fill_scheduling
from stratiform.sandbox.compute.refusals import bad_field
from stratiform.sandbox.compute.resources import Resources
from stratiform.sandbox.compute.service import ZONAL, now
from stratiform.sandbox.compute.templates import find_template, overridden
from stratiform.sandbox.core import (
    Deferred,
    Json,
    Reply,
    Request,
    Row,
    World,
    fingerprint,
    invalid,
    step,
    unimplemented,
)
from stratiform.sandbox.iam.identities import default_service_account

# The status that a VM has during an operation, and the one in which that leaves it.
DESTINATIONS = {"STAGING": "RUNNING", "STOPPING": "TERMINATED", "SUSPENDING": "SUSPENDED"}
_ARRIVAL_TIMES = {
    "RUNNING": "lastStartTimestamp",
    "TERMINATED": "lastStopTimestamp",
    "SUSPENDED": "lastSuspendedTimestamp",
}
_SHIELDED_DEFAULTS = {"enableSecureBoot": False, "enableVtpm": True, "enableIntegrityMonitoring": True}


class Instances(Resources):
    labelled = True

    def draft(self, request: Request) -> tuple[str, Json]:
        identifier, body = super().draft(request)
        if request.query.get("sourceMachineImage") or body.get("sourceMachineImage"):
            raise unimplemented("machine images")
        if reference := request.query.get("sourceInstanceTemplate"):
            name = self.name_of(request, "-")
            body = overridden(find_template(request.world, reference, name, "sourceInstanceTemplate"), name, body)
        return identifier, {**body, "status": "STAGING"}

    def fill(self, world: World, name: str, body: Json, old: Json | None) -> None:
        machine = hardware.fit(name, body, old)
        fill_scheduling(body)
        if "guestAccelerators" in body and body["scheduling"]["onHostMaintenance"] == "MIGRATE":
            raise invalid("Instances with guest accelerators do not support live migration.")
        fill_metadata(body)
        tags = sorted(set(checked_tags(body)))
        body["tags"] = {**({"items": tags} if tags else {}), "fingerprint": fingerprint(tags)}
        if "." not in body.get("hostname", "."):
            raise bad_field("hostname", body["hostname"], "It must be a fully qualified domain name.")
        for account in body.get("serviceAccounts", []):
            if account.get("email", "default") == "default":
                account["email"] = default_service_account(project_of(name))
        body["shieldedInstanceConfig"] = _SHIELDED_DEFAULTS | body.get("shieldedInstanceConfig", {})
        body.setdefault("shieldedInstanceIntegrityPolicy", {"updateAutoLearnPolicy": True})
        body.setdefault("deletionProtection", False)
        body |= {"startRestricted": False, "satisfiesPzi": True}
        seal(body, "instanceEncryptionKey")
        link_policies(body, name)
        placement.check_reservations(world, name, body, old)
        interfaces.connect(world, name, body, old, machine["guestCpus"])
        attachments.attach(world, name, body, old)
        body["fingerprint"] = fingerprint({**body, "fingerprint": None})

    def uses(self, body: Json) -> Iterable[str]:
        return [*(disk["source"] for disk in body.get("disks", []) if "source" in disk), *placement.used_by(body)]

    def tags(self, name: str, body: Json) -> Iterable[str]:
        held = (tag for interface in body["networkInterfaces"] for tag in interfaces.holdings(interface))
        return [*super().tags(name, body), *held]

    def view(self, world: World, row: Row) -> Json:
        for disk in row.body.get("disks", []):
            if source := world.store.get(DISKS.kind, path_of(disk.get("source", ""))):
                disk["diskSizeGb"] = source["sizeGb"]
        for interface in row.body["networkInterfaces"]:
            interface["macAddress"] = interfaces.mac_address(row.body, interface)
        return row.body

    def replace(self, request: Request, verb: str, name: str, old: Json, new: Json) -> Json | Reply:
        if old["status"] in DESTINATIONS:
            raise invalid(f"The resource '{name}' is not ready", "resourceNotReady")
        return super().replace(request, verb, name, old, new)

    def afterwards(self, verb: str, name: str) -> Deferred:
        return _arrive(name)

    def check_delete(self, request: Request, name: str, body: Json) -> None:
        if body["deletionProtection"]:
            raise invalid(f"Invalid resource usage: '{name}' cannot be deleted while it is protected against deletion.")

    def removal(self, name: str) -> Deferred:
        return _remove(name)

    def undo_insert(self, name: str) -> Deferred:
        return _abandon(name)


INSTANCES = Instances("instance", ZONAL).serve("create", "get", "list", "aggregate", "delete")


def arrival(status: str) -> Json:
    return {"status": status, _ARRIVAL_TIMES[status]: now()}


@step("compute.instance_arrives")
def _arrive(world: World, name: str) -> None:
    instance = world.store.get(INSTANCES.kind, name)
    if instance and instance["status"] in DESTINATIONS:
        INSTANCES.change(world, name, **arrival(DESTINATIONS[instance["status"]]))


@step("compute.remove_instance")
def _remove(world: World, name: str) -> None:
    instance = world.store.get(INSTANCES.kind, name) or {}
    world.store.delete(INSTANCES.kind, name)
    for disk in instance.get("disks", []):
        source = path_of(disk.get("source", ""))
        if disk["autoDelete"] and not world.store.tagged(f"uses:{source}", limit=1):
            world.store.delete(DISKS.kind, source)


@step("compute.abandon_instance")
def _abandon(world: World, name: str) -> None:
    if instance := world.store.get(INSTANCES.kind, name):
        world.store.delete(INSTANCES.kind, name)
        for disk in world.store.tagged(attachments.made_for(instance)):
            world.store.delete(disk.kind, disk.name)
