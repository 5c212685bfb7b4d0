"""The settings of a disk that a template and a VM share."""

from collections.abc import Iterator

from stratiform.schema import Codec, flag, strings, text
from stratiform.schema.codecs import by, each, link
from stratiform.schema.spelling import last_segment
from stratiform.values import Problem, State, as_text


def held_by_name(collection: str, *, url: bool = False) -> Codec:
    """A link of which state holds only the name, so that its project cannot be compared."""
    return link(collection, url=url)._replace(decode=last_segment, same=by(last_segment), place=None)


def only_regional_disks_are_forced(disk: State) -> Iterator[Problem]:
    source = as_text(disk["source"])
    if disk["force_attach"] is True and source and "regions/" not in source:
        detail = f"{source} is a zonal disk. Remove `force_attach`, or give the path of a regional disk."
        yield Problem("Only a regional disk can be force-attached", detail, ("force_attach",))


# fmt: off
CONFIDENTIAL = flag("enable_confidential_compute", "Make it a confidential disk.")
DESCRIPTION = text("description", "A note on the new disk.", not_in_upstream=True)
ON_UPDATE_ACTION = text("on_update_action", "Whether an update of the whole VM by another tool makes the disk anew.",
        choices=("USE_EXISTING_DISK", "RECREATE_DISK", "RECREATE_DISK_IF_SOURCE_CHANGED"),
        absent_means="USE_EXISTING_DISK", not_in_upstream=True)
REPLICA_ZONES = strings("replica_zones", "The two zones of a regional disk.",
        codec=each(held_by_name("zones"), unordered=True))
# fmt: on
