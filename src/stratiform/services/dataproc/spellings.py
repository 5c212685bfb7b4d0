"""How Dataproc respells what it is sent, and which spellings mean the same."""

import re

from stratiform.schema import Change, Codec, Scope
from stratiform.schema.codecs import SCOPES, by, expand_link, same_link, scope_url
from stratiform.schema.spelling import last_segment, region_of, relative, seconds, segment_after
from stratiform.values import State, Value, dig, first, known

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
        return bool(image) and wanted.startswith("preview")
    minor, patch, system = pattern.groups()
    patch_fits = patch in (None, "prodcurrent", "prodprevious", image[2], (image[2] or "").partition("-")[0])
    return minor == image[1] and patch_fits and system in (None, image[3], (image[3] or "").rstrip("0123456789"))


def _same_image(wanted: str, stored: str) -> bool:
    if "/family/" in wanted and "/family/" not in stored:
        return bool(stored) and segment_after(wanted, "projects") in (None, segment_after(stored, "projects"))
    return same_link(wanted, stored)


def _subnetwork(value: str, scope: Scope) -> str:
    zone = scope.siblings["zone"]
    place = {**scope.place, "region": region_of(zone)} if isinstance(zone, str) and zone else scope.place
    return expand_link(value, "regions/{region}/subnetworks", place)


def _policy_path(uri: str) -> str:
    return re.sub("/(locations|zones)/", "/regions/", relative(uri))


def _policy(value: str, scope: Scope) -> str:
    return value if "/" in value else expand_link(value, "regions/{region}/autoscalingPolicies", scope.place)


def _node_pool(value: str, scope: Scope) -> str:
    target = dig(scope.root, "virtual_cluster_config.kubernetes_cluster_config.gke_cluster_config.gke_cluster_target")
    return value if "/" in value or not target else f"{target}/nodePools/{value}"


def _same_kubernetes_properties(wanted: State, stored: State) -> bool:
    added = stored.keys() - wanted.keys()
    return wanted.items() <= stored.items() and all(key.startswith(("dpgke", "spark")) for key in added)


def _preemptibility(value: str) -> str:
    return "PREEMPTIBLE" if value in ("", "PREEMPTIBILITY_UNSPECIFIED") else value


def _chosen_if_unset(wanted: Value, _stored: Value) -> bool:
    return not wanted or str(wanted).endswith("_UNSPECIFIED")


def unless_given(default: str) -> Codec:
    """For an enum that Google leaves out of its answers when it has its default."""
    return Codec(same=lambda wanted, stored: _chosen_if_unset(wanted, stored) or wanted == (stored or default))


STATE = _named(_STATES)
PREEMPTIBILITY = _named(PREEMPTIBILITIES)._replace(same=by(_preemptibility))
CLUSTER_SCOPES = SCOPES._replace(same=by(lambda scopes: set(map(scope_url, scopes)) | _BASE_SCOPES))
IMAGE_VERSION = Codec(clean=str.strip, same=_same_image_version)
IMAGE = Codec(same=_same_image)
SUBNETWORK = Codec(encode=_subnetwork, same=same_link)
POLICY = Codec(encode=_policy, same=lambda wanted, stored: same_link(_policy_path(wanted), _policy_path(stored)))
NODE_POOL = Codec(encode=_node_pool, decode=last_segment, same=by(last_segment))
KUBERNETES_PROPERTIES = Codec(same=_same_kubernetes_properties)
SECONDS = Codec(encode=lambda value, _: f"{value}s", decode=lambda value: seconds(value) or 0)
GOOGLES_CHOICE = Codec(same=_chosen_if_unset)
"""For an argument that Google fills in when it is unset, although upstream does not mark it as computed."""


def is_live_bucket(change: Change, prior: State) -> bool:
    return bool(change.new) and bool(change.new == dig(prior, "cluster_config.bucket"))


def is_dataprocs_bucket(change: Change, _: State) -> bool:
    return not change.new and bool(change.old.startswith("dataproc-staging-"))


def is_default_namespace(change: Change, prior: State) -> bool:
    return bool((change.new or prior["name"]) == (change.old or prior["name"]))


def is_live_type(change: Change, prior: State) -> bool:
    """Google reports the type only if it was given."""
    has_workers = dig(prior, "cluster_config.worker_config.num_instances")
    return not change.old and bool(change.new == ("STANDARD" if has_workers else "SINGLE_NODE"))


def is_for_no_workers(change: Change, prior: State) -> bool:
    """A cluster that cannot have primary workers comes back without their settings."""
    has_workers = dig(prior, "cluster_config.worker_config.num_instances")
    return not change.old and not has_workers and not prior["virtual_cluster_config"]


def is_the_workers_shape(change: Change, prior: State) -> bool:
    """It is what a group that has had no VMs yet gets from a resize."""
    group = first(dig(prior, "cluster_config.preemptible_worker_config"))
    unshaped = not change.old and not dig(group, "instance_flexibility_policy.instance_selection_list")
    return unshaped and bool(change.new == dig(prior, "cluster_config.worker_config.machine_type"))


def is_live_image(change: Change, prior: State) -> bool:
    resolved = dig(prior, "cluster_config.software_config.resolved_image_version")
    return known(change.new) and _same_image_version(change.new or "", resolved or "")


def are_live_properties(change: Change, prior: State) -> bool:
    """The cluster has each property as it is now configured, and none was taken out of the configuration."""
    if not known(change.new):
        return False
    old, new = ({key: value for key, value in (each or {}).items() if key != LEGACY_PROPERTY} for each in change[2:])
    live = dig(prior, "cluster_config.software_config.properties") or {}
    return old.keys() <= new.keys() and all(value in (old.get(key), live.get(key)) for key, value in new.items())
