"""Checks that a zone has a machine type and its GPUs."""

from collections.abc import Iterable
from typing import NamedTuple

from stratiform.cloud import ApiError
from stratiform.engine import Session
from stratiform.schema.spelling import region_of
from stratiform.services.common.compute_lookups import bare_name, find_everywhere, find_in, nearest
from stratiform.values import UNKNOWN, Json, Path, Value, as_integer

_TAKES_GPUS = {"n1", "custom"}
_HAS_OWN_GPUS = {"a2", "a3", "a4", "a4x", "g2", "g4"}


class Gpus(NamedTuple):
    """GPUs of one model on one VM, and the block that asks for them."""

    model: Value
    number: Value
    path: Path


def check_machine(
    session: Session, machine_type: Value, path: Path, *, zone: Value, region: Value = None, gpus: Iterable[Gpus] = ()
) -> Json | None:
    """Checks a machine type and its GPUs in a zone or, when `zone` is blank, in a whole region.

    Returns Google's description of the machine type, if it was found.
    """
    name = bare_name(machine_type)
    where = bare_name(zone) if zone else bare_name(region)
    custom = "custom" in name.split("-")
    offers = _offers(session, "machineTypes", name, where, zonal=bool(zone), path=None if custom else path)
    machine = next(iter(offers.values()), None)
    for wanted in gpus:
        if bare_name(wanted.model) and wanted.number and _family_takes(session, name, machine, wanted):
            _check_gpus(session, wanted, where, zonal=bool(zone), machine_zones=set(offers))
    return machine


def _offers(
    session: Session, collection: str, name: str, where: str, *, zonal: bool, path: Path | None
) -> dict[str, Json]:
    """A machine type or GPU in each zone of `where` that has it. If none has, that is an error at `path`."""
    project = bare_name(session.project)
    if not (project and name and where) or where == "global":
        return {}
    try:
        if zonal and (found := find_in(session, project, "zones", where, collection, name)):
            return {where: found}
        everywhere = find_everywhere(session, project, collection, name)
    except (ApiError, LookupError):
        return {}
    offers = {zone: item for zone, item in everywhere.items() if where in (zone, region_of(zone))}
    if not offers and path is not None:
        what = "machine type" if collection == "machineTypes" else "GPU"
        lack = f"The zone {where} does not have {name}." if zonal else f"No zone of {where} has {name}."
        others = (
            f"Zones that do: {nearest(everywhere, where)}." if everywhere else "Nor does any other: check its name."
        )
        session.diagnostics.error(f"The {what} is not available there", f"{lack} {others}", path)
    return offers


def _family_takes(session: Session, machine_type: str, machine: Json | None, wanted: Gpus) -> bool:
    model, family = bare_name(wanted.model), machine_type.partition("-")[0]
    if built_in := (machine or Json({})).get("accelerators"):
        own, count = built_in[0].get("guestAcceleratorType", ""), built_in[0].get("guestAcceleratorCount", 0)
        detail = f"{machine_type} comes with {count} of {own}. Ask for just those, or leave the GPUs out."
        if not model.startswith(own) or as_integer(wanted.number) > count:
            session.diagnostics.error("The machine type has GPUs of its own", detail, wanted.path)
            return False
        if wanted.number not in (UNKNOWN, count):
            session.diagnostics.warn("The machine type has GPUs of its own", detail, wanted.path)
    elif (machine or "custom" in machine_type) and family not in _TAKES_GPUS | _HAS_OWN_GPUS:
        detail = (
            f"{machine_type} cannot have {model}. GPUs attach to N1 machines that do not share a core, such as "
            "n1-standard-4, and the A2, A3, A4, G2 and G4 families come with their own."
        )
        session.diagnostics.error("The machine type takes no GPUs", detail, wanted.path)
        return False
    return True


def _check_gpus(session: Session, wanted: Gpus, where: str, *, zonal: bool, machine_zones: set[str]) -> None:
    model = bare_name(wanted.model)
    offers = _offers(session, "acceleratorTypes", model, where, zonal=zonal, path=wanted.path)
    most = max((offer.get("maximumCardsPerInstance") or 0 for offer in offers.values()), default=0)
    if most and as_integer(wanted.number) > most:
        detail = f"One VM takes at most {most} of {model}, not {wanted.number}."
        session.diagnostics.error("Too many GPUs", detail, wanted.path)
    if not offers or machine_zones <= offers.keys():
        return
    if both := machine_zones & offers.keys():
        detail = f"Google may pick a zone of {where} without {model}. Set the zone to one of: {nearest(both, where)}."
        session.diagnostics.warn("Only some zones have the GPU", detail, wanted.path)
    else:
        detail = f"In {where}, {model} is in {nearest(offers, where)}, and the machine type is not."
        session.diagnostics.error("No zone has both the machine type and the GPU", detail, wanted.path)
