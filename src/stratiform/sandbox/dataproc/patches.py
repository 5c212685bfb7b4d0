"""Update masks of clusters."""

from copy import deepcopy

from stratiform.sandbox.core import Json, invalid
from stratiform.sandbox.dataproc import flexible, shape
from stratiform.sandbox.protojson import assign, at, check_labels, mask_key

SYSTEM_LABELS = "goog-dataproc-"
SIZES = {
    "config.workerConfig.numInstances": "workers",
    "config.secondaryWorkerConfig.numInstances": "secondary workers",
}
# Each flexible config's size, and that of the group that it stands for.
FLEXIBLE_SIZES = {field.replace("Config.", "FlexibleConfig."): field for field in SIZES}
FRACTION = "config.secondaryWorkerConfig.startupConfig.requiredRegistrationFraction"
ACCOUNTS = "config.securityConfig.identityConfig.userServiceAccountMapping"
LIFECYCLE = ("idleDeleteTtl", "autoDeleteTtl", "autoDeleteTime", "idleStopTtl", "autoStopTtl", "autoStopTime")
FIELDS = (
    "labels",
    "config.autoscalingConfig.policyUri",
    FRACTION,
    ACCOUNTS,
    *SIZES,
    *FLEXIBLE_SIZES,
    *(f"config.lifecycleConfig.{name}" for name in LIFECYCLE),
)
BY_KEY = {mask_key(field): field for field in FIELDS}
CLEARED = {**dict.fromkeys(SIZES, 0), FRACTION: 0.0001}


def user_labels(cluster: Json) -> dict[str, str]:
    labels = {key: value for key, value in cluster.get("labels", {}).items() if not key.startswith(SYSTEM_LABELS)}
    check_labels(labels, shape.MAX_LABELS)
    return labels


def patched(cluster: Json, body: Json, mask: str) -> Json:
    """The cluster as it will be if the patch succeeds. A masked field with no value is cleared."""
    if not mask:
        raise invalid("An update mask is required.")
    for path in mask.split(","):
        if mask_key(path) not in BY_KEY:
            raise invalid(f"The update mask's path '{path}' is not supported.")
    fields = {BY_KEY[mask_key(path)] for path in mask.split(",")}
    wanted = deepcopy(cluster)
    if "labels" in fields:
        system = {key: value for key, value in cluster["labels"].items() if key.startswith(SYSTEM_LABELS)}
        wanted["labels"] = user_labels(body) | system
    if fields := fields - {"labels"}:
        if "config" not in cluster:
            raise invalid("Only the labels of a cluster on GKE can be updated.")
        _patch_config(cluster, wanted, body, fields)
    return wanted


def _patch_config(cluster: Json, wanted: Json, body: Json, fields: set[str]) -> None:
    if ACCOUNTS in fields and not at(cluster, ACCOUNTS):
        raise invalid("Only a multi-tenant cluster has a service account mapping to update.")
    for field in fields.intersection(SIZES if flexible.is_flexible(cluster["config"]) else FLEXIBLE_SIZES):
        raise invalid(f"{field} cannot be updated: a cluster has either flexible configs or ordinary ones.")
    for field in fields:
        if field.endswith(("autoDeleteTtl", "autoStopTtl")):
            assign(wanted, field.removesuffix("Ttl") + "Time", None)
    for field in fields:
        assign(wanted, field, at(body, field, CLEARED.get(field)))
        if field in FLEXIBLE_SIZES:
            assign(wanted, FLEXIBLE_SIZES[field], at(body, field, 0))
    config = wanted["config"]
    if shape.is_single_node(config) != shape.is_single_node(cluster["config"]):
        raise invalid("A resize cannot turn a single node cluster into a standard one, or the other way round.")
    shape.check_sizes(config)
    shape.check_group(config["secondaryWorkerConfig"])
    shape.settle_lifecycle(config)


def description(cluster: Json, wanted: Json) -> str:
    changes = {noun: at(wanted, field, 0) - at(cluster, field, 0) for field, noun in SIZES.items()}
    return " ".join(f"{'Add' if by > 0 else 'Remove'} {abs(by)} {noun}." for noun, by in changes.items() if by)
