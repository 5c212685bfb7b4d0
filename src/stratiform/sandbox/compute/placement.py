"""What a VM is placed in or attached to: reservations, node groups, resource policies and network attachments.

Another configuration often owns these, so a VM may name one that the sandbox does not hold.
"""

from collections.abc import Iterator

from stratiform.sandbox.compute.links import last, scope_of
from stratiform.sandbox.compute.refusals import LateFailure
from stratiform.sandbox.core import Json, World

RESERVATION = "compute.reservation"
_NODE_GROUP_KEY = "compute.googleapis.com/node-group-name"


def _reservations(instance: Json) -> Iterator[str]:
    """Those that the VM names. It takes no place in them while it is stopped."""
    affinity, scope = instance.get("reservationAffinity", {}), scope_of(instance["selfLink"])
    is_stopped = instance["status"] in ("TERMINATED", "SUSPENDED")
    if affinity.get("consumeReservationType") == "SPECIFIC_RESERVATION" and not is_stopped:
        for value in affinity.get("values", []):
            # A shared reservation is named as projects/OWNER/reservations/NAME.
            owner = value.split("/")[1] if value.startswith("projects/") else scope.split("/")[1]
            yield f"projects/{owner}/zones/{last(scope)}/reservations/{last(value)}"


def used_by(instance: Json) -> Iterator[str]:
    yield from _reservations(instance)
    yield from instance.get("resourcePolicies", [])
    yield from (one["networkAttachment"] for one in instance["networkInterfaces"] if "networkAttachment" in one)
    for affinity in instance["scheduling"].get("nodeAffinities", []):
        if (affinity.get("key"), affinity.get("operator")) == (_NODE_GROUP_KEY, "IN"):
            yield from (f"{scope_of(instance['selfLink'])}/nodeGroups/{one}" for one in affinity.get("values", []))


def check_reservations(world: World, name: str, instance: Json, old: Json | None) -> None:
    """When a VM takes a place in a reservation that the sandbox holds, that must fit it and have room."""
    held = list(_reservations(old)) if old else []
    for path in _reservations(instance):
        if path not in held and (reservation := world.store.get(RESERVATION, path)):
            reserved = reservation["specificReservation"]
            if reserved["instanceProperties"]["machineType"] != last(instance["machineType"]):
                raise LateFailure(400, f"The reservation '{path}' is not for the machine type of '{name}'.")
            if len(world.store.tagged(f"uses:{path}")) >= int(reserved["count"]):
                raise LateFailure(400, f"The reservation '{path}' has no room for '{name}'.")
