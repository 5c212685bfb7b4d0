"""Lookups that find at plan what would fail an environment's create, the better part of an hour into it."""

import difflib
from contextlib import suppress
from functools import partial

from stratiform.cloud import ApiError, path_to
from stratiform.engine import Lookup, Plan
from stratiform.schema.codecs import expand_link
from stratiform.schema.spelling import last_segment, region_of, relative, segment_after
from stratiform.services.common.machines import check_machine
from stratiform.services.common.networks import check_subnet
from stratiform.services.composer.environment import paths, ranges
from stratiform.services.composer.environment.image import (
    generation,
    impossible_move,
    is_downgrade,
    is_exact,
    is_newer_airflow_major,
    live_generation,
    same_image,
)
from stratiform.values import Json, State, amended, as_text, dig, known

_IMAGES_NAMED = 3


def check_create(lookup: Lookup, plan: Plan) -> None:
    ranges.check_each_other(plan.config, lookup.diagnostics)
    if known([lookup.state["project"], lookup.state["region"]]):
        lookup.check_together(*(partial(look, plan=plan) for look in (_zones, _subnet, _neighbours, _account, _image)))


def _zones(lookup: Lookup, plan: Plan) -> None:
    region = lookup.state["region"]
    for argument in (paths.ZONE, paths.DATABASE_ZONE):
        if (zone := argument.text(plan.config)) and region_of(zone) != region:
            detail = f"{last_segment(zone)} is not a zone of {region}, where the environment is. Use one that is."
            lookup.diagnostics.error("The zone is in another region", detail, argument.path)
    if machine_type := paths.MACHINE_TYPE.text(plan.config):
        # An unknown zone skips the check, while a blank one widens it to the region.
        where = paths.ZONE.of(plan.config) or segment_after(machine_type, "zones")
        check_machine(lookup, machine_type, paths.MACHINE_TYPE.path, zone=where, region=region)


def _subnet(lookup: Lookup, plan: Plan) -> None:
    region = lookup.state["region"]
    endpoint = paths.CONNECTION_SUBNETWORK
    check_subnet(lookup, endpoint.text(plan.config), endpoint.path, region=region)
    path = paths.SUBNETWORK.path
    private = bool(paths.PRIVATE.block(plan.config))
    network = paths.NETWORK.text(plan.config)
    subnet = check_subnet(
        lookup, paths.SUBNETWORK.of(plan.config), path, region=region, network=network, internal_only=private
    )
    if subnet is None:
        return
    name, parent = subnet.get("name"), relative(subnet.get("network") or "")
    if network and parent and parent != (network := expand_link(network, "global/networks", lookup.place)):
        detail = f"The subnet {name} belongs to {parent}, not {network}. Use one of that network's."
        lookup.diagnostics.warn("The subnet is in another network", detail, path)
    ranges.check_against(plan.config, subnet.get("ipCidrRange"), f"the range of the subnet {name}", lookup.diagnostics)
    offered = [entry.get("rangeName", "") for entry in subnet.get("secondaryIpRanges") or ()]
    for argument in paths.SECONDARY_RANGES:
        if (wanted := argument.text(plan.config)) and wanted not in offered:
            detail = f"{name} has {', '.join(offered) or 'none'}. Unless this apply adds {wanted}, the create fails."
            lookup.diagnostics.warn("The subnet lacks that secondary range", detail, argument.path)


def _neighbours(lookup: Lookup, plan: Plan) -> None:
    """Check the ranges against those of other environments in the network. Composer 3 reserves none there."""
    network = paths.NETWORK.of(plan.config) or "default"
    if generation(plan.config) == 3 or not known([network, lookup.state["name"]]) or not ranges.configured(plan.config):
        return
    network = expand_link(as_text(network), "global/networks", lookup.place)
    itself = {lookup.resource.path.format_map(lookup.state), dig(plan.replaced, "id")}
    # On a shared VPC, the host project is the only other one that can be known from here.
    for project in dict.fromkeys([lookup.state["project"], segment_after(network, "projects")]):
        for neighbour in _list(lookup, amended(lookup.state, project=project), "environments"):
            shares = relative(dig(neighbour, "config.nodeConfig.network") or "") == network
            if shares and neighbour.get("name") not in itself and live_generation(neighbour) != 3:
                for use, taken in ranges.held_by(neighbour):
                    holder = f"the range for the {use} of {neighbour.get('name')}"
                    ranges.check_against(plan.config, taken, holder, lookup.diagnostics)


def _account(lookup: Lookup, plan: Plan) -> None:
    email = last_segment(paths.ACCOUNT.text(plan.config))
    # Only an account that a user made is sure to be readable in the project that its email names.
    project = email.partition("@")[2].removesuffix(".iam.gserviceaccount.com")
    if not project or "." in project:
        return
    where = {"project": project, "email": email}
    try:
        account = lookup.client("iam_beta").look_up(path_to("projects/{project}/serviceAccounts/{email}", where))
        trouble = "is disabled" if account.get("disabled") else ""
    except ApiError as error:
        # A first apply usually makes the account too. A replacement would lose the environment before finding out.
        trouble = "does not exist" if error.not_found and plan.replaced else ""
    if trouble:
        detail = f"{email} {trouble}. Unless this apply changes that, the create fails."
        lookup.diagnostics.warn(f"The service account {trouble}", detail, paths.ACCOUNT.path)


def _image(lookup: Lookup, plan: Plan) -> None:
    wanted = paths.IMAGE.text(plan.config)
    listed = _list(lookup, lookup.state, "imageVersions", Json({"includePastReleases": "true"})) if wanted else []
    offered = [image.get("imageVersionId", "") for image in listed if not image.get("creationDisabled")]
    # The list may lack some past releases, so an exact one is doubted only if it is listed as closed, or is too new.
    past = is_exact(wanted) and not any(same_image(wanted, image.get("imageVersionId", "")) for image in listed)
    if offered and not any(_is_older(wanted, image) if past else same_image(wanted, image) for image in offered):
        nearest = difflib.get_close_matches(wanted, offered, _IMAGES_NAMED, cutoff=0)
        detail = (
            f"Google does not list {wanted} for new environments in {lookup.state['region']}. "
            f"Among those it lists: {', '.join(nearest)}."
        )
        path = paths.IMAGE.path
        if plan.replaced:
            detail += (
                " A replacement would delete the live environment first, and leave none. To replace it all the same, "
                f"{plan.remedies.skip_checks}."
            )
            lookup.diagnostics.error("The image is not on offer", detail, path)
        else:
            lookup.diagnostics.warn("The image is not on offer", detail, path)


def _is_older(image: str, other: str) -> bool:
    """Whether an image is no newer than another of the same major versions."""
    return not any(test(image, other) for test in (impossible_move, is_newer_airflow_major, is_downgrade))


def _list(lookup: Lookup, place: State, collection: str, query: Json | None = None) -> list[Json]:
    path = path_to("projects/{project}/locations/{region}/", place) + collection
    with suppress(ApiError):
        return list(lookup.api.look_up(path, query, key=collection))
    return []
