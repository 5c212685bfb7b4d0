"""What Dataproc refuses in a cluster without looking anything up."""

import re
from datetime import UTC, datetime, timedelta

from stratiform.sandbox.core import Json, invalid, timestamp
from stratiform.sandbox.protojson import at, check_labels, duration, instant, seconds, without_zeros

NAME = re.compile(r"[a-z]([-a-z0-9]{0,49}[a-z0-9])?")
NODE_GROUP_ID = re.compile(r"[a-zA-Z0-9][\w-]{1,31}[a-zA-Z0-9]", re.ASCII)
ALLOW_ZERO_WORKERS = "dataproc:dataproc.allow.zero.workers"
MAX_LABELS = 32
MAX_GROUP_SIZE = 1000
ATTACHED_TYPES = ("hyperdisk-balanced", "hyperdisk-extreme", "hyperdisk-ml", "hyperdisk-throughput")
MINUTE, HOUR, DAY = 60, 3600, 86400

MAPS = {
    *("labels", "metadata", "properties", "resourceManagerTags", "userServiceAccountMapping", "componentVersion"),
    *("hdfsMetrics", "yarnMetrics", "httpPorts", "instanceMachineTypes"),
}
# Fields whose false or 0 differs from leaving them out.
OPTIONAL = {
    "internalIpOnly",
    "enableSecureBoot",
    "enableSsh",
    "enableVtpm",
    "enableIntegrityMonitoring",
    "requiredRegistrationFraction",
    "standardCapacityBase",
    "standardCapacityPercentAboveBase",
}


def parsed(body: Json) -> Json:
    return without_zeros(body, maps=MAPS, optional=OPTIONAL)


def check_name(name: str) -> None:
    if not NAME.fullmatch(name):
        raise invalid(f"Cluster name '{name}' must match pattern {NAME.pattern}")


def is_single_node(config: Json) -> bool:
    allowed = at(config, "softwareConfig.properties", {}).get(ALLOW_ZERO_WORKERS, "").lower() == "true"
    kind = config.get("clusterType")
    return kind == "SINGLE_NODE" or (allowed and kind != "ZERO_SCALE" and not size(config, "workerConfig"))


def size(config: Json, group: str) -> int:
    return int(at(config, f"{group}.numInstances", 0))


def selections(group: Json) -> list[Json]:
    """A group's instance selections, best first."""
    return sorted(at(group, "instanceFlexibilityPolicy.instanceSelectionList", []), key=lambda one: one.get("rank", 0))


def attached_type(disk: Json) -> str:
    """Compute's name for an attached disk's type, which the deprecated `diskType` spells as an enum."""
    return str(disk.get("type") or disk.get("diskType", "HYPERDISK_BALANCED").lower().replace("_", "-"))


def check_sizes(config: Json) -> None:
    masters, workers = size(config, "masterConfig"), size(config, "workerConfig")
    secondaries = size(config, "secondaryWorkerConfig")
    if masters not in (1, 3):
        raise invalid(f"A cluster must have 1 master, or 3 for high availability, but {masters} were requested.")
    if is_single_node(config):
        if masters > 1 or workers or secondaries:
            raise invalid("A single node cluster has one master and no workers.")
    elif config.get("clusterType") == "ZERO_SCALE":
        if workers:
            raise invalid("A zero-scale cluster has secondary workers only; it cannot have primary workers.")
    elif workers < 2:
        raise invalid(f"A standard cluster needs at least 2 primary workers, but {workers} were requested.")
    for count in (workers, secondaries):
        _check_count(count)


def _check_count(count: int) -> None:
    if not 0 <= count <= MAX_GROUP_SIZE:
        raise invalid(f"A group in the sandbox has 0 to {MAX_GROUP_SIZE} instances, but {count} were requested.")


def check_config(config: Json) -> None:
    check_sizes(config)
    if at(config, "gceClusterConfig.networkUri") and at(config, "gceClusterConfig.subnetworkUri"):
        raise invalid("Cannot specify both network_uri and subnetwork_uri.")
    for other in ("autoZoneExcludeZoneUris", "multiZoneConfig"):
        if at(config, "gceClusterConfig.zoneUri") and at(config, f"gceClusterConfig.{other}"):
            raise invalid(f"Only one of zoneUri and {other} can be set.")
    if config.get("diagnosticBucket", "").startswith("gs://"):
        raise invalid("diagnosticBucket must be a bucket's name, not a gs:// URI.")
    for field, low, high in [("requestedRunDuration", 10 * MINUTE, 7 * DAY), ("schedulingTimeout", 0, 13 * DAY)]:
        if span := at(config, f"schedulingConfig.{field}"):
            config["schedulingConfig"][field] = duration(seconds(span, field, low, high))
    if at(config, "workerConfig.minNumInstances", 0) > size(config, "workerConfig"):
        raise invalid("The workers' min_num_instances cannot be greater than their num_instances.")
    for name in ("masterConfig", "workerConfig"):
        _check_lasting(name, config.get(name, {}))
    for name in ("masterConfig", "workerConfig", "secondaryWorkerConfig"):
        check_group(config.get(name, {}))
    _check_node_groups(config.get("auxiliaryNodeGroups", []))
    for action in config.get("initializationActions", []):
        if not re.fullmatch(r"gs://[^/]+/.+", action.get("executableFile", "")):
            raise invalid(f"Initialization action '{action.get('executableFile', '')}' is not a gs:// object.")


def _check_lasting(name: str, group: Json) -> None:
    """Only secondary workers can be preemptible or Spot VMs."""
    if group.get("preemptibility", "NON_PREEMPTIBLE") != "NON_PREEMPTIBLE":
        raise invalid(f"The instances of {name} can only be NON_PREEMPTIBLE.")
    mix = at(group, "instanceFlexibilityPolicy.provisioningModelMix")
    above_base = mix is not None and group.get("numInstances", 1) > mix.get("standardCapacityBase", 0)
    if above_base and mix.get("standardCapacityPercentAboveBase", 0) < 100:
        raise invalid("Only secondary workers can have a provisioning model mix with Spot VMs.")


def _check_disks(group: Json) -> None:
    own, selected = group.get("diskConfig", {}), [one.get("diskConfig", {}) for one in selections(group)]
    if any(selected) and (own or not all(selected)):
        raise invalid("If one instance selection has a diskConfig, all must have one and the group must have none.")
    for disks in (own, *selected):
        if disks.get("bootDiskSizeGb", 10) < 10:
            raise invalid("A boot disk must have at least 10 GB.")
        if not 0 <= disks.get("numLocalSsds", 0) <= 24:
            raise invalid("An instance can have 0 to 24 local SSDs.")
        for kind in map(attached_type, disks.get("attachedDiskConfigs", [])):
            if kind not in ATTACHED_TYPES:
                raise invalid(f"An attached disk's type must be one of {', '.join(ATTACHED_TYPES)}, not '{kind}'.")


def check_group(group: Json) -> None:
    _check_disks(group)
    if not 0 <= at(group, "startupConfig.requiredRegistrationFraction", 0) <= 1:
        raise invalid("required_registration_fraction must be between 0 and 1.")
    mix = at(group, "instanceFlexibilityPolicy.provisioningModelMix", {})
    if mix.get("standardCapacityBase", 0) < 0 or not 0 <= mix.get("standardCapacityPercentAboveBase", 0) <= 100:
        raise invalid("A provisioning model mix needs a base of 0 or more and a percentage from 0 to 100.")
    for selection in selections(group):
        if not selection.get("machineTypes"):
            raise invalid("Each instance selection needs at least one machine type.")
    for accelerator in group.get("accelerators", []):
        if not accelerator.get("acceleratorTypeUri") or accelerator.get("acceleratorCount", 0) < 1:
            raise invalid("Each accelerator needs a type and a count of at least 1.")


def _check_node_groups(entries: list[Json]) -> None:
    ids = [entry["nodeGroupId"] for entry in entries if "nodeGroupId" in entry]
    for group_id in ids:
        if not NODE_GROUP_ID.fullmatch(group_id) or ids.count(group_id) > 1:
            raise invalid(f"Node group id '{group_id}' must be unique and match pattern {NODE_GROUP_ID.pattern}")
    for entry in entries:
        if "DRIVER" not in at(entry, "nodeGroup.roles", []):
            raise invalid("An auxiliary node group must have the role DRIVER.")
        check_labels(at(entry, "nodeGroup.labels", {}), MAX_LABELS)
        _check_lasting("an auxiliary node group", at(entry, "nodeGroup.nodeGroupConfig", {}))
        check_group(at(entry, "nodeGroup.nodeGroupConfig", {}))
        _check_count(size(entry, "nodeGroup.nodeGroupConfig"))


def settle_lifecycle(config: Json) -> None:
    """Checks the lifecycle settings, and turns a lifetime into the time at which it ends."""
    lifecycle = config.get("lifecycleConfig", {})
    start = datetime.now(UTC)
    for verb in ("Delete", "Stop"):
        idle, lifetime, end = f"idle{verb}Ttl", f"auto{verb}Ttl", f"auto{verb}Time"
        if idle in lifecycle:
            lifecycle[idle] = duration(seconds(lifecycle[idle], idle, 5 * MINUTE, 14 * DAY))
        if lifetime in lifecycle and end in lifecycle:
            raise invalid(f"Only one of {lifetime} and {end} can be set.")
        if lifetime in lifecycle:
            span = seconds(lifecycle.pop(lifetime), lifetime, 10 * MINUTE, 14 * DAY)
            lifecycle[end] = timestamp(start + timedelta(seconds=span))
        elif end in lifecycle:
            lifecycle[end] = timestamp(instant(lifecycle[end], end))
    groups = ("masterConfig", "workerConfig", "secondaryWorkerConfig")
    if lifecycle.keys() & {"idleStopTtl", "autoStopTime"} and any(
        at(config, f"{group}.diskConfig.numLocalSsds") for group in groups
    ):
        raise invalid("A cluster with local SSDs cannot be stopped on a schedule.")
    if lifecycle.keys() & {"idleDeleteTtl", "idleStopTtl"}:
        lifecycle.setdefault("idleStartTime", timestamp(start))
    else:
        lifecycle.pop("idleStartTime", None)
    if not lifecycle:
        config.pop("lifecycleConfig", None)
