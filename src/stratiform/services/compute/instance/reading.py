"""What reading a VM needs beyond its declaration."""

from stratiform.cloud import ApiError
from stratiform.engine import Lookup, PrivateState, Purpose, Reading
from stratiform.engine.decode import decode
from stratiform.engine.private_state import RESOLVED
from stratiform.schema import Change
from stratiform.schema.codecs import expand_link
from stratiform.services.compute.instance import boot_image, paths, security_policy, status
from stratiform.services.compute.instance.codecs import path_of
from stratiform.services.compute.instance.fields import INSTANCE
from stratiform.services.compute.instance.methods import TERMINATED
from stratiform.services.compute.instance.private import FOUND_STOPPED
from stratiform.services.compute.metadata import split_startup_script
from stratiform.values import Json, State, as_map, as_text, dig, first


def read_ahead(lookup: Lookup) -> None:
    # Until the first refresh, state may have the short name that the configuration gave.
    if (disk := path_of(paths.BOOT_SOURCE.text(lookup.state))).startswith("projects/"):
        lookup.read_ahead(disk, "items")


def adjust_state(state: State, reading: Reading) -> None:
    split_startup_script(state, reading.before)
    security_policy.adjust_state(state)
    if reading.purpose is Purpose.UPDATED and reading.before and (namespaces := as_map(state["partner_metadata"])):
        # A namespace that the plan did not know of was kept. It is no fault of this update, and the next plan shows it.
        shown = {name for each in (reading.before, reading.prior) for name in as_map(dig(each, "partner_metadata"))}
        state["partner_metadata"] = {name: text for name, text in namespaces.items() if name in shown}
    if state["desired_status"]:
        state["desired_status"] = status.settled(state)


def read_related(state: State, lookup: Lookup, live: Json) -> None:
    boot, source = first(state["boot_disk"]), paths.BOOT_SOURCE.text(state)
    with lookup.related("the boot disk's details", "compute.disks.get"):
        if source and (disk := lookup.find(path_of(source), "items")):
            boot["initialize_params"] = [boot_parameters(disk, paths.PARAMETERS.block(state) or None)]


def boot_parameters(disk: Json, before: State | None) -> State:
    """`initialize_params`, from the disk that was made of them."""
    as_sent = Json(disk | {"diskType": disk.get("type"), "diskSizeGb": disk.get("sizeGb")})
    return decode(INSTANCE.by_path[paths.PARAMETERS].fields, as_sent, before)


def remember(lookup: Lookup, state: State) -> PrivateState:
    if lookup.purpose is Purpose.DATA_SOURCE:
        return lookup.private
    # A literal address stands only for itself, so that a VM which has lost it shows in the plan.
    asked = lookup.private[RESOLVED].items()
    names = {path: text for path, text in asked if not path.endswith(".network_ip") or _is_name(text)}
    private = boot_image.remember(lookup, state, lookup.private.set(RESOLVED, names))
    if status.settled(state) != TERMINATED:
        return private.without(FOUND_STOPPED)
    was = status.settled(lookup.state) if lookup.purpose is Purpose.REFRESH else ""
    return private.set(FOUND_STOPPED, was) if was not in ("", TERMINATED) else private


def stands_for(lookup: Lookup, change: Change) -> bool | None:
    """Whether an image family or a reserved address's name is what gave the VM its value."""
    if change.field.path == paths.IMAGE:
        return boot_image.stands_for(lookup, change)
    if not _is_name(name := as_text(change.new)):
        return False
    try:
        address = lookup.api.look_up(path_of(expand_link(name, "regions/{region}/addresses", lookup.place)))
    except ApiError as error:
        # Google does not delete an address that is in use, so one that is missing is not the VM's.
        return False if error.not_found else None
    return bool(address.get("address") == change.old)


def _is_name(address: str) -> bool:
    return address[:1].isalpha()
