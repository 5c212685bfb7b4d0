"""How Dataproc respells what it is sent, and which codecs mean the same."""

import re
from collections.abc import Mapping

from stratiform.schema import Change, Codec, Scope
from stratiform.schema.codecs import LINK, SCOPES, by, expand_link, same_link, scope_url
from stratiform.schema.spelling import last_segment, region_of, relative, seconds
from stratiform.services.dataproc.cluster import paths
from stratiform.values import State, as_map, as_text, known, lookup

LEGACY_PROPERTY = "dataproc:secondary-workers.preemptible"
PREEMPTIBILITIES = ("PREEMPTIBILITY_UNSPECIFIED", "NON_PREEMPTIBLE", "PREEMPTIBLE", "SPOT")
_STATES = (
    *("UNKNOWN", "CREATING", "RUNNING", "ERROR", "DELETING", "UPDATING"),
    *("STOPPING", "STOPPED", "STARTING", "ERROR_DUE_TO_UPDATE", "REPAIRING"),
)
_BASE_SCOPES = set(map(scope_url, ("useraccounts-ro", "storage-rw", "logging-write")))
_IMAGE = re.compile(r"(\d+\.\d+)(?:\.(\w+(?:-RC\d+)?))?(?:-(.+))?", re.IGNORECASE)


def _named(names: tuple[str, ...]) -> Codec:
    """An enum that may arrive as its number."""
    return Codec(decode=lambda value: names[value] if value in range(len(names)) else value)


def _same_image_version(wanted: str, stored: str) -> bool:
    """What is wanted is a pattern: the parts that it leaves out are Google's to choose."""
    pattern, image = _IMAGE.fullmatch(wanted), _IMAGE.fullmatch(stored)
    if not pattern or not image:
        return False
    minor, patch, system = pattern.groups()
    patch_fits = patch in (None, "prodcurrent", "prodprevious", image[2], (image[2] or "").partition("-")[0])
    return minor == image[1] and patch_fits and system in (None, image[3], (image[3] or "").rstrip("0123456789"))


def _place_of_subnetwork(scope: Scope) -> Mapping[str, str]:
    zone = as_text(scope.siblings["zone"])
    return {**scope.place, "region": region_of(zone)} if zone else scope.place


def _subnetwork(value: str, scope: Scope) -> str:
    return expand_link(value, "regions/{region}/subnetworks", _place_of_subnetwork(scope))


def _policy_path(uri: str) -> str:
    return re.sub("/(locations|zones)/", "/regions/", relative(uri))


def _policy(value: str, scope: Scope) -> str:
    return value if "/" in value else expand_link(value, "regions/{region}/autoscalingPolicies", scope.place)


def _node_pool(value: str, scope: Scope) -> str:
    target = paths.GKE_CLUSTER.of(scope.root)
    return value if "/" in value or not target else f"{target}/nodePools/{value}"


def _preemptibility(value: str) -> str:
    return "PREEMPTIBLE" if value in ("", "PREEMPTIBILITY_UNSPECIFIED") else value


def _disk_type_enum(value: str) -> str:
    return value.strip().upper().replace("-", "_")


same_disk_type = by(_disk_type_enum)

STATE = _named(_STATES)
PREEMPTIBILITY = _named(PREEMPTIBILITIES)._replace(same=by(_preemptibility))
DRIVER_PREEMPTIBILITY = _named(PREEMPTIBILITIES)
DISK_TYPE_ENUM = Codec(clean=_disk_type_enum)
ACCOUNT = Codec(same=by(lambda value: last_segment(value).lower()))
CLUSTER_SCOPES = SCOPES._replace(same=by(lambda scopes: set(map(scope_url, scopes)) | _BASE_SCOPES))
IMAGE_VERSION = Codec(clean=str.strip, same=_same_image_version)
SUBNETWORK = Codec(encode=_subnetwork, same=same_link, place=_place_of_subnetwork)
POLICY = LINK._replace(encode=_policy, same=lambda wanted, stored: same_link(*map(_policy_path, (wanted, stored))))
NODE_POOL = Codec(encode=_node_pool, decode=last_segment, same=by(last_segment))
SECONDS = Codec(encode=lambda value, _: f"{value}s", decode=lambda value: seconds(value) or 0)


def is_live_bucket(change: Change, prior: State) -> bool:
    return bool(change.new) and bool(change.new == paths.BUCKET.of(prior))


def is_live_disk_type(change: Change, prior: State) -> bool:
    """An attached disk has two arguments for its type, and Google may report only one of them."""
    disk = as_map(lookup(prior, change.path[:-1]))
    live = disk["type"] or disk["disk_type"]
    return known(change.new) and bool(live) and same_disk_type(change.new or "", live)


def is_dataprocs_bucket(change: Change, _: State) -> bool:
    return not change.new and as_text(change.old).startswith("dataproc-staging-")


def is_default_namespace(change: Change, prior: State) -> bool:
    return bool((change.new or prior["name"]) == (change.old or prior["name"]))


def is_live_type(change: Change, prior: State) -> bool:
    """Google reports the type only if it was given."""
    has_workers = paths.WORKER_COUNT.of(prior)
    return not change.old and bool(change.new == ("STANDARD" if has_workers else "SINGLE_NODE"))


def is_for_no_workers(change: Change, prior: State) -> bool:
    """A cluster that cannot have primary workers comes back without their settings."""
    has_workers = paths.WORKER_COUNT.of(prior)
    return not change.old and not has_workers and not prior["virtual_cluster_config"]


def is_the_workers_machine_type(change: Change, prior: State) -> bool:
    """Whether secondary workers with no machine type yet are given the primary workers', as a resize would do."""
    has_none = not change.old and not paths.SECONDARY_CHOICES.of(prior)
    return has_none and bool(change.new == paths.WORKER_MACHINE_TYPE.of(prior))


def is_live_image(change: Change, prior: State) -> bool:
    return _same_image_version(as_text(change.new), paths.RESOLVED_IMAGE_VERSION.text(prior))


def are_live_properties(change: Change, prior: State) -> bool:
    """The cluster has each property as it is now configured, and none was taken out of the configuration."""
    if not known(change.new):
        return False
    old, new = ({key: value for key, value in as_map(each).items() if key != LEGACY_PROPERTY} for each in change[2:])
    live = as_map(paths.PROPERTIES.of(prior))
    return old.keys() <= new.keys() and all(value in (old.get(key), live.get(key)) for key, value in new.items())
