"""Everything that Dataproc fills in or respells when it accepts a cluster of VMs."""

import hashlib
import zlib
from collections.abc import Iterator

from stratiform.sandbox.compute import api as compute
from stratiform.sandbox.core import Json, World, invalid
from stratiform.sandbox.dataproc import flexible, shape, software
from stratiform.sandbox.protojson import at, duration, seconds

SCOPE = "https://www.googleapis.com/auth/"
BASE_SCOPES = ("cloud.useraccounts.readonly", "devstorage.read_write", "logging.write")
LEGACY_SCOPES = ("bigquery", "bigtable.admin.table", "bigtable.data", "devstorage.full_control")
SHIELDS = ("enableSecureBoot", "enableVtpm", "enableIntegrityMonitoring")
HYPERDISK_FAMILIES = ("n4", "n4a", "n4d", "c4", "c4a", "c4d", "m4", "a4", "g4")
GROUP_OUTPUTS = ("instanceNames", "instanceReferences", "isPreemptible", "managedGroupConfig")


def short(reference: str) -> str:
    return reference.rpartition("/")[2]


def groups(config: Json) -> Iterator[tuple[str, str, Json]]:
    """Each group's role, the infix of its VMs' names, and its settings."""
    yield "Master", "m", config["masterConfig"]
    yield "Worker", "w", config["workerConfig"]
    yield "Worker", "sw", config["secondaryWorkerConfig"]
    for index, entry in enumerate(config.get("auxiliaryNodeGroups", [])):
        yield "Driver", f"d{index or ''}", entry["nodeGroup"]["nodeGroupConfig"]


def default_bucket(purpose: str, project: str, region: str) -> str:
    """The bucket that all of a project's clusters in one region share."""
    suffix = hashlib.sha256(f"{purpose}/{project}/{region}".encode()).hexdigest()[:8]
    return f"dataproc-{purpose}-{region}-{compute.project_number(project)}-{suffix}"


def machine_choices(group: Json) -> list[str]:
    """The machine types that a group may use, best first."""
    return [name for one in shape.selections(group) for name in one["machineTypes"]] or [group["machineTypeUri"]]


def machine_of(project: str, zone: str, group: Json) -> Json:
    choices = machine_choices(group)
    for choice in choices:
        if machine := compute.machine_type(project, zone, choice):
            return machine
    raise invalid(f"The resource 'projects/{project}/zones/{zone}/machineTypes/{short(choices[0])}' was not found")


def disks_of(group: Json, machine: Json) -> Json:
    """The disks of a group's VMs: the group's own settings, or those of the selection that has their machine type."""
    chosen = (one for one in shape.selections(group) if machine["name"] in map(short, one["machineTypes"]))
    given: Json = group.get("diskConfig") or next(chosen, {}).get("diskConfig", {})
    hyperdisk = machine["name"].partition("-")[0] in HYPERDISK_FAMILIES
    return {"bootDiskType": "hyperdisk-balanced" if hyperdisk else "pd-standard", "bootDiskSizeGb": 1000} | given


def complete(world: World, cluster: Json, region: str) -> None:
    """Checks `cluster["config"]` and completes it in place. Groups of size 0 keep their settings for a later resize."""
    project, config = cluster["projectId"], cluster.setdefault("config", {})
    flexible.expand(config)
    _complete_sizes(config)
    shape.check_config(config)
    shape.settle_lifecycle(config)
    image = software.resolve_image(at(config, "softwareConfig.imageVersion", ""))
    gce = config.setdefault("gceClusterConfig", {})
    _complete_node_groups(cluster, region)
    _choose_machines(config, image)
    zone = _zone(cluster, region)
    _complete_gce(world, project, zone, gce, image)
    _default_secondaries(config)
    for _, _, group in groups(config):
        _complete_group(project, zone, group, image)
        if "/images/family/" in group["imageUri"]:
            group["imageUri"] = compute.find_image(world, project, group["imageUri"])["selfLink"]
    _complete_secondaries(cluster, compute.region_of(zone))

    workers = config["masterConfig" if shape.is_single_node(config) else "workerConfig"]
    given = config.setdefault("softwareConfig", {})
    given["imageVersion"] = image.version
    given["properties"] = software.properties(
        given.get("properties", {}), f"{cluster['clusterName']}-m", machine_of(project, zone, workers)
    )
    endpoint = config.setdefault("endpointConfig", {})
    endpoint.pop("httpPorts", None)
    if endpoint.get("enableHttpPortAccess"):
        endpoint["httpPorts"] = software.http_ports(cluster["clusterUuid"], region, given.get("optionalComponents", []))
    for action in config.get("initializationActions", []):
        action["executionTimeout"] = duration(seconds(action.get("executionTimeout", "600s"), "executionTimeout"))


def _complete_sizes(config: Json) -> None:
    config.setdefault("masterConfig", {}).setdefault("numInstances", 1)
    no_workers = shape.is_single_node(config) or config.get("clusterType") == "ZERO_SCALE"
    config.setdefault("workerConfig", {}).setdefault("numInstances", 0 if no_workers else 2)
    config.setdefault("secondaryWorkerConfig", {}).setdefault("numInstances", 0)


def _complete_node_groups(cluster: Json, region: str) -> None:
    parent = f"projects/{cluster['projectId']}/regions/{region}/clusters/{cluster['clusterName']}"
    for index, entry in enumerate(cluster["config"].get("auxiliaryNodeGroups", [])):
        entry.setdefault("nodeGroupId", f"driver-pool-{index}")
        entry["nodeGroup"]["name"] = f"{parent}/nodeGroups/{entry['nodeGroupId']}"
        entry["nodeGroup"].setdefault("nodeGroupConfig", {}).setdefault("numInstances", 1)


def _choose_machines(config: Json, image: software.Image) -> None:
    # Secondary workers follow the primary ones, whatever their own machineTypeUri says, unless they have a list.
    secondaries = config["secondaryWorkerConfig"]
    if "secondaryWorkerFlexibleConfig" not in config:
        secondaries.pop("machineTypeUri", None)
    for _, _, group in groups(config):
        if at(group, "instanceFlexibilityPolicy.instanceSelectionList"):
            continue
        if group is secondaries:
            group.setdefault("machineTypeUri", machine_choices(config["workerConfig"])[0])
        group.setdefault("machineTypeUri", _default_machine(group, image))


def _default_machine(group: Json, image: software.Image) -> str:
    if group.get("accelerators") or image.track < "2.0":
        return "n1-standard-4"
    disk = group.get("diskConfig", {})
    needs_older_family = disk.get("bootDiskType", "").startswith("pd-") or disk.get("numLocalSsds")
    return "n2-standard-4" if needs_older_family or image.track < "2.2" else "n4-standard-4"


def _zone(cluster: Json, region: str) -> str:
    config = cluster["config"]
    if zone := short(config["gceClusterConfig"].get("zoneUri", "")):
        if zone not in compute.zones_of(compute.region_of(zone) if region == "global" else region):
            raise invalid(f"Zone '{zone}' does not exist in region '{region}'.")
        return zone
    if region == "global":
        raise invalid("Must specify a zone in GCE configuration when using 'regions/global'.")
    settings = [group for _, _, group in groups(config)]
    machines = [group["machineTypeUri"] for group in settings if "machineTypeUri" in group]
    cards = [card["acceleratorTypeUri"] for group in settings for card in group.get("accelerators", [])]
    if long := next((name for name in machines + cards if "/" in name), None):
        raise invalid(f"Auto zone placement needs short machine and accelerator names, but found '{long}'.")
    excluded = {short(name) for name in config["gceClusterConfig"].get("autoZoneExcludeZoneUris", [])}
    if excluded and len(set(compute.zones_of(region)) - excluded) < 2:
        raise invalid(f"Auto zone placement needs at least two zones of region '{region}' that are not excluded.")
    # With no zone that has everything, any will do: the lookups that follow name what is missing.
    offering = compute.zones_offering(region, machines, cards) or compute.zones_of(region)
    zones = [zone for zone in offering if zone not in excluded]
    if not zones:
        raise invalid(f"Every suitable zone of region '{region}' is excluded.")
    cluster["labels"]["goog-dataproc-autozone"] = "enabled"
    return zones[zlib.crc32(cluster["clusterName"].encode()) % len(zones)]


def _complete_gce(world: World, project: str, zone: str, gce: Json, image: software.Image) -> None:
    gce["zoneUri"] = compute.url(f"projects/{project}/zones/{zone}")
    subnetwork = compute.find_subnetwork(
        world,
        project,
        compute.region_of(zone),
        network=gce.get("networkUri", ""),
        subnetwork=gce.get("subnetworkUri", ""),
    )
    if "subnetworkUri" in gce:
        gce["subnetworkUri"] = subnetwork["selfLink"]
    else:
        gce["networkUri"] = subnetwork["network"]
    if node_group := at(gce, "nodeGroupAffinity.nodeGroupUri"):
        gce["nodeGroupAffinity"]["nodeGroupUri"] = _link(node_group, f"projects/{project}/zones/{zone}/nodeGroups")

    scopes = gce.get("serviceAccountScopes")
    if scopes or image.track < "2.1":
        scopes = scopes or [SCOPE + name for name in LEGACY_SCOPES]
        gce["serviceAccountScopes"] = sorted({*scopes, *(SCOPE + name for name in BASE_SCOPES)})
    else:
        gce["serviceAccountScopes"] = [SCOPE + "cloud-platform"]
    if image.track >= "2.1":
        gce["shieldedInstanceConfig"] = dict.fromkeys(SHIELDS, True) | gce.get("shieldedInstanceConfig", {})
    if image.track >= "2.2":
        gce.setdefault("internalIpOnly", True)


def _link(reference: str, collection: str) -> str:
    _, found, rest = reference.partition("projects/")
    return compute.url(found + rest if found else f"{collection}/{short(reference)}")


def _default_secondaries(config: Json) -> None:
    group = config["secondaryWorkerConfig"]
    mixed = at(group, "instanceFlexibilityPolicy.provisioningModelMix") is not None
    group.setdefault("preemptibility", "SPOT" if mixed else "PREEMPTIBLE")
    if "imageUri" in config["workerConfig"]:
        group.setdefault("imageUri", config["workerConfig"]["imageUri"])


def _complete_group(project: str, zone: str, group: Json, image: software.Image) -> None:
    for output in GROUP_OUTPUTS:
        group.pop(output, None)
    machine = machine_of(project, zone, group)
    if "machineTypeUri" in group:
        group["machineTypeUri"] = machine_of(project, zone, {"machineTypeUri": group["machineTypeUri"]})["selfLink"]
    for card in group.get("accelerators", []):
        found = compute.accelerator_type(project, zone, card["acceleratorTypeUri"])
        if not found:
            path = f"projects/{project}/zones/{zone}/acceleratorTypes/{short(card['acceleratorTypeUri'])}"
            raise invalid(f"The resource '{path}' was not found")
        card["acceleratorTypeUri"] = found["selfLink"]
    if not any(selection.get("diskConfig") for selection in shape.selections(group)):
        disk = group["diskConfig"] = disks_of(group, machine)
        for field in disk.keys() & {"bootDiskProvisionedIops", "bootDiskProvisionedThroughput"}:
            disk[field] = str(disk[field])
    group["imageUri"] = _link(group.get("imageUri", image.uri), f"projects/{project}/global/images")
    group.setdefault("minCpuPlatform", "AUTOMATIC")
    group.setdefault("preemptibility", "NON_PREEMPTIBLE")


def _complete_secondaries(cluster: Json, region: str) -> None:
    group = cluster["config"]["secondaryWorkerConfig"]
    if group["preemptibility"] != "NON_PREEMPTIBLE":
        group["isPreemptible"] = True
    group.setdefault("startupConfig", {}).setdefault("requiredRegistrationFraction", 0.0001)
    manager = f"dataproc-goog-reserved-auto-secondary-{cluster['clusterUuid'].replace('-', '')[:13]}"
    group["managedGroupConfig"] = {
        "instanceGroupManagerName": manager,
        "instanceGroupManagerUri": f"projects/{cluster['projectId']}/regions/{region}/instanceGroupManagers/{manager}",
        "instanceTemplateName": manager,
    }
