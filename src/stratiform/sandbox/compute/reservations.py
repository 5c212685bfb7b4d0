"""Reservations of VMs. They count the VMs that name them."""

from typing import ClassVar

from stratiform.sandbox.compute.catalogue.machines import machine_type
from stratiform.sandbox.compute.links import last, path_of, project_of
from stratiform.sandbox.compute.refusals import bad_field, required
from stratiform.sandbox.compute.resources import Resources
from stratiform.sandbox.compute.service import ZONAL
from stratiform.sandbox.compute.templates import find_template
from stratiform.sandbox.core import Json, Request, Row, World, merge_patch

_HARDWARE = ("machineType", "guestAccelerators", "minCpuPlatform")


def _in_use(world: World, reservation: Json) -> int:
    return len(world.store.tagged(f"uses:{path_of(reservation['selfLink'])}"))


class Reservations(Resources):
    required_fields = ("specificReservation",)
    defaults: ClassVar = {"specificReservationRequired": False, "shareSettings": {"shareType": "LOCAL"}}
    outputs: ClassVar = {"status": "READY"}

    def fill(self, world: World, name: str, body: Json, old: Json | None) -> None:
        reserved = body["specificReservation"]
        least = max(_in_use(world, body), 1) if old else 1
        if int(reserved.get("count", 0)) < least:
            raise bad_field("specificReservation.count", reserved.get("count", 0), f"Must be at least {least}.")
        if "sourceInstanceTemplate" in reserved and not old:
            field = "specificReservation.sourceInstanceTemplate"
            template = find_template(world, reserved["sourceInstanceTemplate"], name, field)
            reserved["sourceInstanceTemplate"] = template["selfLink"]
            properties = template["properties"]
            reserved["instanceProperties"] = {key: properties[key] for key in _HARDWARE if key in properties}
        field, zone = "specificReservation.instanceProperties.machineType", last(body["zone"])
        machine = reserved.get("instanceProperties", {}).get("machineType")
        if machine is None:
            raise required(field)
        if "/" in machine or machine_type(project_of(name), zone, machine) is None:
            raise bad_field(field, machine, f"Must be the name of a machine type in the zone {zone}.")

    def view(self, world: World, row: Row) -> Json:
        counts = {"inUseCount": str(_in_use(world, row.body)), "assuredCount": row.body["specificReservation"]["count"]}
        return merge_patch(row.body, {"specificReservation": counts})


RESERVATIONS = Reservations("reservation", ZONAL).serve("create", "get", "list", "aggregate", "delete")


@RESERVATIONS.edit("resize")
def resize(request: Request, reservation: Json) -> None:
    reservation["specificReservation"]["count"] = request.body.get("specificSkuCount", "0")
