"""Checks of a VM's subnet, and of whether it may have an external address."""

from contextlib import suppress

from stratiform.cloud import ApiError, path_to
from stratiform.engine import Session
from stratiform.schema.spelling import segment_after
from stratiform.services.common.compute_lookups import bare_name, find_everywhere, find_in, nearest
from stratiform.values import UNKNOWN, Json, Path, Value, as_text

EXTERNAL_ADDRESS_CONSTRAINT = "constraints/compute.vmExternalIpAccess"


def check_subnet(
    session: Session,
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
    region = bare_name(region)
    if not region or region == "global" or subnetwork is UNKNOWN:
        return None
    subnetwork = as_text(subnetwork) or _only_subnet(session, as_text(network), region)
    name = bare_name(subnetwork)
    if not name:
        return None
    if (stated := segment_after(subnetwork, "regions")) and stated.lower() != region:
        detail = f"The subnet {name} is in {stated}, and this resource is in {region}. Use a subnet in {region}."
        session.diagnostics.error("The subnet is in another region", detail, path)
        return None
    project = bare_name(segment_after(subnetwork, "projects") or project or session.project)
    subnet = _find_subnet(session, project, region, name, path) if project else None
    if subnet and internal_only is True and not subnet.get("privateIpGoogleAccess"):
        detail = (
            f"VMs with no external address reach Google's APIs through Private Google Access, which is off on {name}. "
            "Unless this apply turns it on, set `private_ip_google_access = true` on the subnet first."
        )
        session.diagnostics.warn("The subnet has no Private Google Access", detail, path)
    return subnet


def forbids_external_address(session: Session, *, zone: Value = None, name: Value = None) -> bool:
    """Whether organisation policy is known to deny a VM an external address. No `name` means one that Google names."""
    project = bare_name(session.project)
    policy = Json({})
    with suppress(ApiError):
        if project:
            path = path_to("projects/{project}:getEffectiveOrgPolicy", {"project": project})
            response = session.client("resource_manager").look_up(
                path, body=Json({"constraint": EXTERNAL_ADDRESS_CONSTRAINT})
            )
            policy = Json(response.get("listPolicy") or {})
    if policy.get("allValues") in ("ALLOW", "DENY"):
        return bool(policy["allValues"] == "DENY")
    if name is UNKNOWN or (name and zone is UNKNOWN):
        return False
    vm = f"projects/{project}/zones/{bare_name(zone)}/instances/{name}"
    allowed, denied = (
        [value.removeprefix("is:") for value in policy.get(key) or ()] for key in ("allowedValues", "deniedValues")
    )
    return vm in denied or (bool(allowed) and vm not in allowed)


def check_external_address(session: Session, path: Path, fix: str, *, zone: Value = None, name: Value = None) -> None:
    """For a VM that would get an external address. `fix` is a sentence that says how to do without one."""
    if forbids_external_address(session, zone=zone, name=name):
        detail = (
            f"{EXTERNAL_ADDRESS_CONSTRAINT} does not allow it in the project {session.project}, so the create "
            f"fails unless the policy changes first. {fix}"
        )
        session.diagnostics.warn("Organisation policy forbids an external address", detail, path)


def _only_subnet(session: Session, network: str, region: str) -> str:
    values = {"project": bare_name(segment_after(network, "projects") or session.project), "name": bare_name(network)}
    links: list[str] = []
    with suppress(ApiError):
        if all(values.values()):
            found = session.client("compute").look_up(path_to("projects/{project}/global/networks/{name}", values))
            links = [link for link in found.get("subnetworks") or () if segment_after(link, "regions") == region]
    return links[0] if len(links) == 1 else ""


def _find_subnet(session: Session, project: str, region: str, name: str, path: Path) -> Json | None:
    with suppress(ApiError, LookupError):
        if subnet := find_in(session, project, "regions", region, "subnetworks", name):
            return subnet
        if elsewhere := find_everywhere(session, project, "subnetworks", name):
            # Only a warning, since this apply may be about to make one of that name in the region.
            detail = (
                f"{region} has no subnet {name}; there is one in {nearest(elsewhere, region)}. "
                f"Unless this apply creates it, use a subnet in {region}."
            )
            session.diagnostics.warn("The subnet is in another region", detail, path)
    return None
