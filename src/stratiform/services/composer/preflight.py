"""Lookups that find at plan what would fail an environment's create, the better part of an hour into it."""

import difflib
from contextlib import suppress

from stratiform.cloud import ApiError, path_to
from stratiform.engine import Call, Plan
from stratiform.schema.codecs import expand_link
from stratiform.schema.spelling import last_segment, region_of, relative, segment_after
from stratiform.services.common.machines import check_machine
from stratiform.services.common.networks import check_subnet
from stratiform.services.composer import ranges
from stratiform.services.composer.account import namesake
from stratiform.services.composer.generations import in_config
from stratiform.services.composer.image import (
    generation,
    impossible_move,
    is_downgrade,
    is_exact,
    is_newer_airflow_major,
    live_generation,
    same_image,
)
from stratiform.values import UNKNOWN, Json, State, Value, dig, first, known, lookup

_ZONES = ("node_config.zone", "database_config.zone")
_SECONDARY_RANGE = "node_config.ip_allocation_policy.{}_secondary_range_name"
_IMAGES_NAMED = 3


def check(call: Call, plan: Plan) -> None:
    ranges.check_each_other(plan.config, call.diagnostics)
    if known([call.state["project"], call.state["region"]]):
        for look in (_zones, _subnet, _neighbours, _account, _image):
            with suppress(ApiError):
                look(call, plan)


def _given(plan: Plan, dotted: str) -> Value:
    """The configured value, or None if there is none to go by."""
    value = lookup(plan.config, in_config(dotted))
    return value if value and value is not UNKNOWN else None


def _zones(call: Call, plan: Plan) -> None:
    region = call.state["region"]
    for argument in _ZONES:
        if (zone := _given(plan, argument)) and region_of(zone) != region:
            detail = f"{last_segment(zone)} is not a zone of {region}, where the environment is. Use one that is."
            call.diagnostics.error("The zone is in another region", detail, in_config(argument))
    if machine_type := _given(plan, "node_config.machine_type"):
        zone = lookup(plan.config, in_config("node_config.zone")) or segment_after(machine_type, "zones")
        check_machine(call, machine_type, in_config("node_config.machine_type"), zone=zone, region=region)


def _subnet(call: Call, plan: Plan) -> None:
    region = call.state["region"]
    endpoint = "private_environment_config.cloud_composer_connection_subnetwork"
    check_subnet(call, _given(plan, endpoint), in_config(endpoint), region=region)
    path = in_config("node_config.subnetwork")
    private = bool(first(lookup(plan.config, in_config("private_environment_config"))))
    network = _given(plan, "node_config.network")
    subnet = check_subnet(call, lookup(plan.config, path), path, region=region, network=network, internal_only=private)
    if subnet is None:
        return
    name, parent = subnet.get("name"), relative(subnet.get("network") or "")
    if network and parent and parent != (network := expand_link(network, "global/networks", call.place)):
        detail = f"The subnet {name} belongs to {parent}, not {network}. Use one of that network's."
        call.diagnostics.warn("The subnet is in another network", detail, path)
    ranges.check_against(plan.config, subnet.get("ipCidrRange"), f"the range of the subnet {name}", call.diagnostics)
    offered = [entry.get("rangeName", "") for entry in subnet.get("secondaryIpRanges") or ()]
    for argument in map(_SECONDARY_RANGE.format, ("cluster", "services")):
        if (wanted := _given(plan, argument)) and wanted not in offered:
            detail = f"{name} has {', '.join(offered) or 'none'}. Unless this apply adds {wanted}, the create fails."
            call.diagnostics.warn("The subnet lacks that secondary range", detail, in_config(argument))


def _neighbours(call: Call, plan: Plan) -> None:
    """Composer 3 reserves no ranges in the network, so it has no neighbours."""
    network = lookup(plan.config, in_config("node_config.network")) or "default"
    if generation(plan.config) == 3 or not known([network, call.state["name"]]) or not ranges.configured(plan.config):
        return
    network = expand_link(network, "global/networks", call.place)
    itself = {call.resource.path.format_map(call.state), dig(plan.replaced, "id")}
    # On a shared VPC, the host project is the only other one that can be known from here.
    for project in dict.fromkeys([call.state["project"], segment_after(network, "projects")]):
        for neighbour in _list(call, call.state | {"project": project}, "environments"):
            shares = relative(dig(neighbour, "config.nodeConfig.network") or "") == network
            if shares and neighbour.get("name") not in itself and live_generation(neighbour) != 3:
                for use, taken in ranges.held_by(neighbour):
                    holder = f"the range for the {use} of {neighbour.get('name')}"
                    ranges.check_against(plan.config, taken, holder, call.diagnostics)


def _account(call: Call, plan: Plan) -> None:
    email = last_segment(_given(plan, "node_config.service_account") or "")
    # Only an account that a user made is sure to be readable in the project that its email names.
    project = email.partition("@")[2].removesuffix(".iam.gserviceaccount.com")
    if not project or "." in project:
        return
    where = {"project": project, "email": email}
    try:
        account = call.client("iam_beta").look_up(path_to("projects/{project}/serviceAccounts/{email}", where))
        trouble = "is disabled" if account.get("disabled") else ""
    except ApiError as error:
        # A first apply usually makes the account too. A replacement would lose the environment before finding out.
        trouble = "does not exist" if error.not_found and plan.replaced else ""
    if trouble:
        detail = f"{email} {trouble}. Unless this apply changes that, the create fails."
        call.diagnostics.warn(f"The service account {trouble}", detail, in_config("node_config.service_account"))


def _image(call: Call, plan: Plan) -> None:
    wanted = _given(plan, "software_config.image_version")
    listed = _list(call, call.state, "imageVersions", {"includePastReleases": "true"}) if wanted else []
    offered = [image.get("imageVersionId", "") for image in listed if not image.get("creationDisabled")]
    # The list may lack some past releases, so an exact one is doubted only if it is listed as closed, or is too new.
    past = is_exact(wanted) and not any(same_image(wanted, image.get("imageVersionId", "")) for image in listed)
    if offered and not any(_is_older(wanted, image) if past else same_image(wanted, image) for image in offered):
        nearest = difflib.get_close_matches(wanted, offered, _IMAGES_NAMED, cutoff=0)
        detail = (
            f"Google does not list {wanted} for new environments in {call.state['region']}. "
            f"Among those it lists: {', '.join(nearest)}."
        )
        path = in_config("software_config.image_version")
        if plan.replaced or namesake(call):
            detail += (
                " A replacement would delete the live environment first, and leave none. To replace it all the same, "
                "or to destroy it, set `preflight = false` on the provider."
            )
            call.diagnostics.error("The image is not on offer", detail, path)
        else:
            call.diagnostics.warn("The image is not on offer", detail, path)


def _is_older(image: str, other: str) -> bool:
    """Whether an image is no newer than another of the same major versions."""
    return not any(test(image, other) for test in (impossible_move, is_newer_airflow_major, is_downgrade))


def _list(call: Call, place: State, collection: str, query: Json | None = None) -> list[Json]:
    path = path_to("projects/{project}/locations/{region}/", place) + collection
    with suppress(ApiError):
        return list(call.api.look_up(path, query, key=collection))
    return []
