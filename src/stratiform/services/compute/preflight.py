"""Lookups that find at plan what would fail minutes into an apply.

Any value may be unknown or blank, and any lookup may fail: then nothing is said. The project is the resource's own.
"""

import json
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from stratiform.cloud import ApiError, path_to
from stratiform.engine import Call
from stratiform.schema.spelling import last_segment, region_of, segment_after
from stratiform.values import UNKNOWN, Json, Path, Value

EXTERNAL_ADDRESS_CONSTRAINT = "constraints/compute.vmExternalIpAccess"
_TAKES_CARDS = {"n1", "custom"}
_HAS_OWN_CARDS = {"a2", "a3", "a4", "a4x", "g2", "g4"}
_ZONES_NAMED = 8
_MOST_PAGES = 20


class Cards(NamedTuple):
    """GPUs of one model on one VM, and the block that asks for them."""

    model: Value
    number: Value
    path: Path


def check_machine(
    call: Call, machine_type: Value, path: Path, *, zone: Value, region: Value = None, cards: Iterable[Cards] = ()
) -> Json | None:
    """Checks a machine type and its GPUs in a zone or, when `zone` is blank, in a whole region.

    Returns Google's description of the machine type, if it was found.
    """
    name = _name(machine_type)
    where = _name(zone) if zone else _name(region)
    custom = "custom" in name.split("-")
    offers = _offers(call, "machineTypes", name, where, zonal=bool(zone), path=None if custom else path)
    machine = next(iter(offers.values()), None)
    for wanted in cards:
        if _name(wanted.model) and wanted.number and _family_takes(call, name, machine, wanted):
            _check_cards(call, wanted, where, zonal=bool(zone), machine_zones=set(offers))
    return machine


def check_subnet(
    call: Call,
    subnetwork: Value,
    path: Path,
    *,
    region: Value,
    project: Value = None,
    network: Value = None,
    internal_only: Value = False,
) -> Json | None:
    """Checks that a subnet is in the region and, for VMs with no external address, has Private Google Access.

    `project` is that of a subnet given by name. With a blank `subnetwork`, the `network`'s only one in the region is
    checked. Returns the subnet, if it was found.
    """
    region = _name(region)
    if not region or region == "global" or subnetwork is UNKNOWN:
        return None
    subnetwork = subnetwork or _only_subnet(call, network, region)
    name = _name(subnetwork)
    if not name:
        return None
    if (stated := segment_after(subnetwork, "regions")) and stated.lower() != region:
        detail = f"The subnet {name} is in {stated}, and this resource is in {region}. Use a subnet in {region}."
        call.diagnostics.error("The subnet is in another region", detail, path)
        return None
    project = _name(segment_after(subnetwork, "projects") or project or call.state["project"])
    subnet = _find_subnet(call, project, region, name, path) if project else None
    if subnet and internal_only is True and not subnet.get("privateIpGoogleAccess"):
        detail = (
            f"VMs with no external address reach Google's APIs through Private Google Access, which is off on {name}. "
            "Unless this apply turns it on, set `private_ip_google_access = true` on the subnet first."
        )
        call.diagnostics.warn("The subnet has no Private Google Access", detail, path)
    return subnet


def forbids_external_address(call: Call, *, zone: Value = None, name: Value = None) -> bool:
    """Whether organisation policy is known to deny a VM an external address. No `name` means one that Google names."""
    project = _name(call.state["project"])
    policy: Json = {}
    with suppress(ApiError):
        if project:
            path = path_to("projects/{project}:getEffectiveOrgPolicy", {"project": project})
            answer = call.client("resource_manager").look_up(path, body={"constraint": EXTERNAL_ADDRESS_CONSTRAINT})
            policy = answer.get("listPolicy") or {}
    if policy.get("allValues") in ("ALLOW", "DENY"):
        return bool(policy["allValues"] == "DENY")
    if name is UNKNOWN or (name and zone is UNKNOWN):
        return False
    vm = f"projects/{project}/zones/{_name(zone)}/instances/{name}"
    allowed, denied = (
        [value.removeprefix("is:") for value in policy.get(key) or ()] for key in ("allowedValues", "deniedValues")
    )
    return vm in denied or (bool(allowed) and vm not in allowed)


def check_external_address(call: Call, path: Path, fix: str, *, zone: Value = None, name: Value = None) -> None:
    """For a VM that would get an external address. `fix` is a sentence that says how to do without one."""
    if forbids_external_address(call, zone=zone, name=name):
        detail = (
            f"{EXTERNAL_ADDRESS_CONSTRAINT} does not allow it in the project {call.state['project']}, so the create "
            f"fails unless the policy changes first. {fix}"
        )
        call.diagnostics.warn("Organisation policy forbids an external address", detail, path)


def _name(value: Value) -> str:
    """The bare name in a name or a link, or "" if there is none to go by."""
    return last_segment(value).strip(".").lower() if isinstance(value, str) else ""


def _everywhere(call: Call, project: str, collection: str, name: str) -> dict[str, Json]:
    """The objects of one name, by zone or region. Raises LookupError if the list is not whole."""
    path = path_to("projects/{project}/aggregated/{collection}", {"project": project, "collection": collection})
    query = {"filter": f"name = {json.dumps(name)}"}
    found: dict[str, Json] = {}
    for _ in range(_MOST_PAGES):
        page = call.client("compute").look_up(path, query)
        if page.get("unreachables") or not page:
            break
        for place, group in (page.get("items") or {}).items():
            found |= {last_segment(place): item for item in group.get(collection) or () if item.get("name") == name}
        if not page.get("nextPageToken"):
            return found
        query = query | {"pageToken": page["nextPageToken"]}
    raise LookupError(collection)


def _get(call: Call, project: str, scope: str, where: str, collection: str, name: str) -> Json | None:
    values = {"project": project, "where": where, "name": name}
    try:
        found: Json = call.client("compute").look_up(
            path_to(f"projects/{{project}}/{scope}/{{where}}/{collection}/{{name}}", values)
        )
    except ApiError as error:
        if error.not_found:
            return None
        raise
    return found


def _offers(call: Call, collection: str, name: str, where: str, *, zonal: bool, path: Path | None) -> dict[str, Json]:
    """A machine type or GPU in each zone of `where` that has it. If none has, that is an error at `path`."""
    project = _name(call.state["project"])
    if not (project and name and where) or where == "global":
        return {}
    try:
        if zonal and (found := _get(call, project, "zones", where, collection, name)):
            return {where: found}
        everywhere = _everywhere(call, project, collection, name)
    except (ApiError, LookupError):
        return {}
    offers = {zone: item for zone, item in everywhere.items() if where in (zone, region_of(zone))}
    if not offers and path is not None:
        what = "machine type" if collection == "machineTypes" else "GPU"
        lack = f"The zone {where} does not have {name}." if zonal else f"No zone of {where} has {name}."
        others = (
            f"Zones that do: {_nearest(everywhere, where)}." if everywhere else "Nor does any other: check its name."
        )
        call.diagnostics.error(f"The {what} is not available there", f"{lack} {others}", path)
    return offers


def _nearest(zones: Iterable[str], where: str) -> str:
    region, continent = "-".join(where.split("-")[:2]), where.partition("-")[0]
    ranked = sorted(zones, key=lambda zone: (region_of(zone) != region, not zone.startswith(f"{continent}-"), zone))
    more = len(ranked) - _ZONES_NAMED
    return ", ".join(ranked[:_ZONES_NAMED]) + (f" and {more} more" if more > 0 else "")


def _family_takes(call: Call, machine_type: str, machine: Json | None, wanted: Cards) -> bool:
    model, family = _name(wanted.model), machine_type.partition("-")[0]
    if built_in := (machine or {}).get("accelerators"):
        own, count = built_in[0].get("guestAcceleratorType", ""), built_in[0].get("guestAcceleratorCount", 0)
        detail = f"{machine_type} comes with {count} of {own}. Ask for just those, or leave the GPUs out."
        if not model.startswith(own) or (wanted.number is not UNKNOWN and wanted.number > count):
            call.diagnostics.error("The machine type has GPUs of its own", detail, wanted.path)
            return False
        if wanted.number not in (UNKNOWN, count):
            call.diagnostics.warn("The machine type has GPUs of its own", detail, wanted.path)
    elif (machine or "custom" in machine_type) and family not in _TAKES_CARDS | _HAS_OWN_CARDS:
        detail = (
            f"{machine_type} cannot have {model}. GPUs attach to N1 machines that do not share a core, such as "
            "n1-standard-4, and the A2, A3, A4, G2 and G4 families come with their own."
        )
        call.diagnostics.error("The machine type takes no GPUs", detail, wanted.path)
        return False
    return True


def _check_cards(call: Call, wanted: Cards, where: str, *, zonal: bool, machine_zones: set[str]) -> None:
    model = _name(wanted.model)
    offers = _offers(call, "acceleratorTypes", model, where, zonal=zonal, path=wanted.path)
    most = max((offer.get("maximumCardsPerInstance") or 0 for offer in offers.values()), default=0)
    if most and wanted.number is not UNKNOWN and wanted.number > most:
        detail = f"One VM takes at most {most} of {model}, not {wanted.number}."
        call.diagnostics.error("Too many GPUs", detail, wanted.path)
    if not offers or machine_zones <= offers.keys():
        return
    if both := machine_zones & offers.keys():
        detail = f"Google may pick a zone of {where} without {model}. Set the zone to one of: {_nearest(both, where)}."
        call.diagnostics.warn("Only some zones have the GPU", detail, wanted.path)
    else:
        detail = f"In {where}, {model} is in {_nearest(offers, where)}, and the machine type is not."
        call.diagnostics.error("No zone has both the machine type and the GPU", detail, wanted.path)


def _only_subnet(call: Call, network: Value, region: str) -> str | None:
    if not _name(network):
        return None
    values = {"project": _name(segment_after(network, "projects") or call.state["project"]), "name": _name(network)}
    links: list[str] = []
    with suppress(ApiError):
        if values["project"]:
            found = call.client("compute").look_up(path_to("projects/{project}/global/networks/{name}", values))
            links = [link for link in found.get("subnetworks") or () if segment_after(link, "regions") == region]
    return links[0] if len(links) == 1 else None


def _find_subnet(call: Call, project: str, region: str, name: str, path: Path) -> Json | None:
    with suppress(ApiError, LookupError):
        if subnet := _get(call, project, "regions", region, "subnetworks", name):
            return subnet
        if elsewhere := _everywhere(call, project, "subnetworks", name):
            # Only a warning, since this apply may be about to make one of that name in the region.
            detail = (
                f"{region} has no subnet {name}; there is one in {_nearest(elsewhere, region)}. "
                f"Unless this apply creates it, use a subnet in {region}."
            )
            call.diagnostics.warn("The subnet is in another region", detail, path)
    return None
