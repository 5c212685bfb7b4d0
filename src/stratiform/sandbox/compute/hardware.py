"""A VM's machine type and GPUs."""

from stratiform.sandbox.compute.catalogue.accelerators import GPUS, accelerator_type
from stratiform.sandbox.compute.catalogue.machines import machine_type, series_name, series_of
from stratiform.sandbox.compute.links import last, project_of, resolve, scope_of
from stratiform.sandbox.compute.refusals import bad_field, missing, required
from stratiform.sandbox.core import Json, invalid


def _in_own_zone(name: str, reference: str, collection: str, field: str) -> str:
    path = resolve(reference, scope_of(name), collection, field)
    if last(scope_of(path)) != last(scope_of(name)):
        raise bad_field(field, reference, f"It must be in the instance's zone, {last(scope_of(name))}.")
    return path


def fit(name: str, instance: Json, old: Json | None) -> Json:
    """Check the hardware against the catalogue, and return the machine type."""
    if "machineType" not in instance:
        raise required("machineType")
    project, zone = project_of(name), last(scope_of(name))
    path = _in_own_zone(name, instance["machineType"], "machineTypes", "machineType")
    machine = machine_type(project, zone, path)
    if machine is None:
        raise bad_field("machineType", path, f"Machine type with name '{last(path)}' does not exist in zone '{zone}'.")
    instance["machineType"] = machine["selfLink"]
    if "accelerators" in machine and (old or "guestAccelerators" not in instance):
        instance["guestAccelerators"] = [
            {
                "acceleratorType": f"{scope_of(name)}/acceleratorTypes/{own['guestAcceleratorType']}",
                "acceleratorCount": own["guestAcceleratorCount"],
            }
            for own in machine["accelerators"]
        ]
    for index, cards in enumerate(instance.get("guestAccelerators", [])):
        _fit_cards(name, machine, cards, f"guestAccelerators[{index}]")
    platform = instance.get("minCpuPlatform", "Automatic")
    if platform.lower() == "automatic":
        instance.pop("minCpuPlatform", None)
        platform = series_of(path).platform
    instance["cpuPlatform"] = "Unknown CPU Platform" if instance["status"] == "TERMINATED" else platform
    return machine


def _fit_cards(name: str, machine: Json, cards: Json, field: str) -> None:
    path = _in_own_zone(name, cards.get("acceleratorType", ""), "acceleratorTypes", f"{field}.acceleratorType")
    model = accelerator_type(project_of(name), last(scope_of(name)), path)
    if model is None:
        raise missing(path)
    if machine["isSharedCpu"] or series_name(machine["name"]) != GPUS[model["name"]].series:
        raise invalid(f"[{machine['name']}, {model['name']}] features are not compatible for creating instance.")
    count, most = cards.get("acceleratorCount", 0), model["maximumCardsPerInstance"]
    if not 1 <= count <= most:
        raise bad_field(f"{field}.acceleratorCount", count, f"An instance takes from 1 to {most} of {model['name']}.")
    cards["acceleratorType"] = model["selfLink"]
