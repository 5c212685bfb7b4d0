"""A cluster's VMs in Compute. Each group's `instanceNames` lists those that exist."""

import hashlib
import itertools
import math
from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy

from stratiform.sandbox.compute import api as compute
from stratiform.sandbox.core import ApiError, Json, World
from stratiform.sandbox.dataproc.defaults import disks_of, groups, machine_of, short
from stratiform.sandbox.dataproc.shape import attached_type
from stratiform.sandbox.protojson import at

SECONDARY = "sw"
# A cluster with this label gets no more secondary workers than its value, as if the zone had run out of them.
CAPACITY_LABEL = "sandbox-secondary-capacity"
CLUSTER_ONLY_LABELS = (
    "goog-dataproc-autozone",
    "goog-dataproc-cluster-create-timestamp",
    "goog-dataproc-drz-resource-uuid",
)


def place(cluster: Json) -> tuple[str, str]:
    return cluster["projectId"], short(cluster["config"]["gceClusterConfig"]["zoneUri"])


def existing(world: World, cluster: Json) -> Iterator[tuple[str, Json]]:
    """The role and instance of each VM, less any that was deleted through Compute."""
    for role, _, group in groups(cluster["config"]) if "config" in cluster else ():
        for name in group.get("instanceNames", []):
            if instance := compute.get_instance(world, *place(cluster), name):
                yield role, instance


def labels(cluster: Json) -> dict[str, str]:
    return {key: value for key, value in cluster["labels"].items() if key not in CLUSTER_ONLY_LABELS}


def resize(world: World, cluster: Json) -> None:
    """Brings the groups to their sizes. Of new secondary workers, only the fraction that must register comes now."""
    for role, infix, group in groups(cluster["config"]):
        names, size = group.setdefault("instanceNames", []), group["numInstances"]
        while len(names) > size:
            compute.delete_instance(world, *place(cluster), names.pop())
        if infix == SECONDARY:
            size = min(math.floor(size * group["startupConfig"]["requiredRegistrationFraction"]), _capacity(cluster))
        while len(names) < size:
            _add(world, cluster, role, infix, group)
    if lacks_secondaries(cluster):
        _try_secondary(world, cluster)


def lacks_secondaries(cluster: Json) -> bool:
    group = at(cluster, "config.secondaryWorkerConfig")
    return bool(group) and len(group["instanceNames"]) < min(group["numInstances"], _capacity(cluster))


def add_secondaries(world: World, cluster: Json) -> None:
    """A managed group adds what it can. No operation is left to report the rest, such as a full subnet."""
    with suppress(ApiError):
        while lacks_secondaries(cluster):
            _add(world, cluster, "Worker", SECONDARY, cluster["config"]["secondaryWorkerConfig"])


def _capacity(cluster: Json) -> int:
    limit = cluster["labels"].get(CAPACITY_LABEL, "")
    return int(limit if limit.isdecimal() else cluster["config"]["secondaryWorkerConfig"]["numInstances"])


def _try_secondary(world: World, cluster: Json) -> None:
    """Settings that no VM can have are refused now, while there is still someone to tell."""
    group = cluster["config"]["secondaryWorkerConfig"]
    _add(world, cluster, "Worker", SECONDARY, group)
    compute.delete_instance(world, *place(cluster), group["instanceNames"].pop())


def _add(world: World, cluster: Json, role: str, infix: str, group: Json) -> None:
    name = next(name for name in _names(world, cluster, infix, group) if name not in group["instanceNames"])
    compute.create_instance(world, *place(cluster), _instance(cluster, role, name, group))
    group["instanceNames"].append(name)


def _names(world: World, cluster: Json, infix: str, group: Json) -> Iterator[str]:
    stem = f"{cluster['clusterName']}-{infix}"
    if infix == "m" and group["numInstances"] == 1:
        yield stem
    for number in itertools.count(len(group["instanceNames"])):
        if infix in ("m", "w"):
            yield f"{stem}-{number}"
        else:
            seed = f"{cluster['clusterUuid']}/{world.store.next('dataproc.managed')}"
            yield f"{stem}-{hashlib.sha256(seed.encode()).hexdigest()[:4]}"


def _provisioning(group: Json) -> str:
    """How the group's next VM is provisioned: NON_PREEMPTIBLE, PREEMPTIBLE or SPOT."""
    mix = at(group, "instanceFlexibilityPolicy.provisioningModelMix")
    if mix is None:
        return str(group["preemptibility"])
    above = len(group["instanceNames"]) - mix.get("standardCapacityBase", 0)
    percent = mix.get("standardCapacityPercentAboveBase", 0)
    standard = above < 0 or math.ceil((above + 1) * percent / 100) > math.ceil(above * percent / 100)
    return "NON_PREEMPTIBLE" if standard else "SPOT"


def _instance(cluster: Json, role: str, name: str, group: Json) -> Json:
    project, zone = place(cluster)
    machine, provisioning = machine_of(project, zone, group), _provisioning(group)
    gce, disk = cluster["config"]["gceClusterConfig"], disks_of(group, machine)
    lasting = provisioning == "NON_PREEMPTIBLE"
    cards = [
        {"acceleratorType": card["acceleratorTypeUri"], "acceleratorCount": card["acceleratorCount"]}
        for card in group.get("accelerators", [])
    ]
    disk_types = f"projects/{project}/zones/{zone}/diskTypes"
    boot = {
        "sourceImage": group["imageUri"],
        "diskSizeGb": str(disk["bootDiskSizeGb"]),
        "diskType": f"{disk_types}/{disk['bootDiskType']}",
    }
    scratch = {
        "type": "SCRATCH",
        "autoDelete": True,
        "interface": disk.get("localSsdInterface", "scsi").upper(),
        "initializeParams": {"diskType": f"{disk_types}/local-ssd"},
    }
    interface = {"subnetwork": gce["subnetworkUri"]} if "subnetworkUri" in gce else {"network": gce["networkUri"]}
    if not gce.get("internalIpOnly"):
        interface["accessConfigs"] = [{"name": "External NAT", "type": "ONE_TO_ONE_NAT"}]
    account = gce.get("serviceAccount") or compute.default_service_account(project)
    instance = {
        "name": name,
        "machineType": machine["selfLink"],
        "labels": labels(cluster),
        "metadata": {"items": [{"key": key, "value": value} for key, value in _metadata(cluster, role).items()]},
        "tags": {"items": gce["tags"]} if "tags" in gce else None,
        "disks": [
            {"boot": True, "autoDelete": True, "initializeParams": boot},
            *(deepcopy(scratch) for _ in range(disk.get("numLocalSsds", 0))),
            *(_attached_disk(one, disk_types) for one in disk.get("attachedDiskConfigs", [])),
        ],
        "networkInterfaces": [interface],
        "guestAccelerators": cards,
        "minCpuPlatform": None if group["minCpuPlatform"] == "AUTOMATIC" else group["minCpuPlatform"],
        "serviceAccounts": [{"email": account, "scopes": gce["serviceAccountScopes"]}],
        "shieldedInstanceConfig": gce.get("shieldedInstanceConfig"),
        "scheduling": {
            "automaticRestart": lasting,
            "onHostMaintenance": "MIGRATE" if lasting and not (cards or machine.get("accelerators")) else "TERMINATE",
            "preemptible": not lasting,
            "provisioningModel": "SPOT" if provisioning == "SPOT" else "STANDARD",
        },
    }
    return deepcopy({field: value for field, value in instance.items() if value})


def _attached_disk(config: Json, disk_types: str) -> Json:
    parameters = {field: str(config[field]) for field in config.keys() - {"type", "diskType"}}
    return {"autoDelete": True, "initializeParams": parameters | {"diskType": f"{disk_types}/{attached_type(config)}"}}


def _metadata(cluster: Json, role: str) -> dict[str, str]:
    config, name = cluster["config"], cluster["clusterName"]
    first, *others = (
        [f"{name}-m-{n}" for n in range(3)] if config["masterConfig"]["numInstances"] > 1 else [f"{name}-m"]
    )
    return {
        **config["gceClusterConfig"].get("metadata", {}),
        "dataproc-bucket": config["configBucket"],
        "dataproc-cluster-name": name,
        "dataproc-cluster-uuid": cluster["clusterUuid"],
        "dataproc-initialization-script-count": str(len(config.get("initializationActions", []))),
        "dataproc-master": first,
        "dataproc-master-additional": ",".join(others),
        "dataproc-region": cluster["labels"]["goog-dataproc-location"],
        "dataproc-role": role,
        "dataproc-temp-bucket": config["tempBucket"],
        "dataproc-worker-count": str(config["workerConfig"]["numInstances"]),
    }
