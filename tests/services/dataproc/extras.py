"""Clusters that use the arguments which the first release lacked, and the state that it stored for them."""

import json
from pathlib import Path
from typing import NamedTuple

from stratiform.plugin.upgrade import conform
from stratiform.schema import Kind

KEY = "projects/demo/locations/us-central1/keyRings/data/cryptoKeys/jobs"
IMAGE = "https://www.googleapis.com/compute/v1/projects/cloud-dataproc/global/images/dataproc-2-2-deb12-20250101"
_INTERFACE = Path(__file__).parents[2] / "promises/0.1.0/interface.txt"
_TENANTS = {"user_service_account_mapping": {"ada@example.com": "ada@demo.iam.gserviceaccount.com"}}
_BOOT = {"boot_disk_type": "hyperdisk-balanced"}
_ATTACHED = {
    "attached_disk_config": [{"disk_size_gb": 200, "disk_type": "HYPERDISK_ML", "provisioned_throughput": 400}]
}
_LIVE_ATTACHED = [{"diskSizeGb": 200, "diskType": "HYPERDISK_ML", "provisionedThroughput": "400"}]
_CHOICE = {"machine_types": ["n4-standard-4"], "rank": 1}
_CHOICE_WITH_DISKS = _CHOICE | {"disk_config": {"boot_disk_size_gb": 80} | _ATTACHED}
_MIX = {"provisioning_model_mix": {"standard_capacity_percent_above_base": 100}}
_DRIVERS = "auxiliaryNodeGroups.nodeGroup"


class Example(NamedTuple):
    new: dict
    """The `cluster_config`."""
    old: dict
    """As much of it as the first release could say."""
    live: dict
    """What Google then has, by its path in `config`."""


def _policy(choice, **more):
    return {"instance_flexibility_policy": {"instance_selection_list": [choice], **more}}


def _drivers(config, **more):
    return [{"node_group": {"roles": ["DRIVER"], "node_group_config": config, **more}}]


CLUSTERS = {
    "settings": Example(
        {
            "diagnostic_bucket": "gs://diagnoses/",
            "encryption_config": {"kms_key": KEY},
            "scheduling_config": {"requested_run_duration": "2h", "scheduling_timeout": "1d"},
            "security_config": {"identity_config": _TENANTS | {"enable_ssh": False}},
            "gce_cluster_config": {
                "auto_zone_exclude_zone_uris": ["projects/demo/zones/us-central1-a"],
                "multi_zone_config": {"target_shape": "any"},
                "private_ipv6_google_access": "outbound",
                "confidential_instance_config": {"confidential_instance_type": "SEV_SNP"},
            },
        },
        {
            "security_config": {"identity_config": _TENANTS},
            "gce_cluster_config": {"confidential_instance_config": {"enable_confidential_compute": False}},
        },
        {
            "diagnosticBucket": "diagnoses",
            "encryptionConfig": {"kmsKey": KEY},
            "schedulingConfig": {"requestedRunDuration": "7200s", "schedulingTimeout": "86400s"},
            "securityConfig.identityConfig.enableSsh": False,
            "gceClusterConfig.autoZoneExcludeZoneUris": ["us-central1-a"],
            "gceClusterConfig.multiZoneConfig": {"targetShape": "ANY"},
            "gceClusterConfig.privateIpv6GoogleAccess": "OUTBOUND",
            "gceClusterConfig.confidentialInstanceConfig": {"confidentialInstanceType": "SEV_SNP"},
        },
    ),
    "groups": Example(
        {
            "master_config": {"disk_config": _BOOT | _ATTACHED},
            "worker_config": _policy(_CHOICE_WITH_DISKS, **_MIX),
            "preemptible_worker_config": {
                "num_instances": 1,
                "image_uri": IMAGE,
                "min_cpu_platform": "Intel Emerald Rapids",
                "startup_config": {"required_registration_fraction": 0.5},
                "disk_config": _BOOT | _ATTACHED,
            },
            "auxiliary_node_groups": _drivers(
                {"image_uri": IMAGE, "preemptibility": "NON_PREEMPTIBLE", **_policy(_CHOICE_WITH_DISKS)},
                labels={"pool": "drivers"},
            ),
        },
        {
            "master_config": {"num_instances": 1, "disk_config": _BOOT},
            "worker_config": {"num_instances": 2, **_policy(_CHOICE)},
            "preemptible_worker_config": {"num_instances": 1, "disk_config": _BOOT},
            "auxiliary_node_groups": _drivers({"num_instances": 1}),
        },
        {
            "masterConfig.diskConfig.attachedDiskConfigs": _LIVE_ATTACHED,
            "workerConfig.instanceFlexibilityPolicy.instanceSelectionList.diskConfig": {
                "bootDiskSizeGb": 80,
                "attachedDiskConfigs": _LIVE_ATTACHED,
            },
            "workerConfig.instanceFlexibilityPolicy.provisioningModelMix": {"standardCapacityPercentAboveBase": 100},
            "secondaryWorkerConfig.imageUri": IMAGE,
            "secondaryWorkerConfig.minCpuPlatform": "Intel Emerald Rapids",
            "secondaryWorkerConfig.startupConfig.requiredRegistrationFraction": 0.5,
            "secondaryWorkerConfig.diskConfig.attachedDiskConfigs": _LIVE_ATTACHED,
            f"{_DRIVERS}.labels": {"pool": "drivers"},
            f"{_DRIVERS}.nodeGroupConfig.imageUri": IMAGE,
            f"{_DRIVERS}.nodeGroupConfig.instanceFlexibilityPolicy.instanceSelectionList.diskConfig.bootDiskSizeGb": 80,
        },
    ),
    "flexible": Example(
        {
            "master_flexible_config": {"core_count": 8, "boot_disk_size_gb": 100},
            "worker_flexible_config": {"num_instances": 3, "hardware_class": "performance"},
            "secondary_worker_flexible_config": {"num_instances": 1, "core_count": 2},
        },
        {"worker_config": {"num_instances": 3}},
        {
            "masterFlexibleConfig": {"numInstances": 1, "coreCount": 8, "bootDiskSizeGb": 100},
            "workerFlexibleConfig": {"numInstances": 3, "hardwareClass": "PERFORMANCE"},
            "secondaryWorkerFlexibleConfig": {"numInstances": 1, "coreCount": 2},
        },
    ),
}


def as_first_release_stored(instance):
    """The instance with only the attributes of release 0.1.0, and with private state that says only "applied"."""
    resource, lines = instance.handler.resource, _INTERFACE.read_text().splitlines()
    paths = [line.partition(":")[0].split(".") for line in lines if line.startswith(f"resource {resource.name}.")]
    known = {tuple(path[1 : depth + 1]) for path in paths for depth in range(len(path))}

    def kept(value, path):
        if isinstance(value, list):
            return [kept(item, path) for item in value]
        if isinstance(value, dict) and (not path or resource.by_path[".".join(path)].kind is not Kind.MAP):
            return {name: kept(item, (*path, name)) for name, item in value.items() if (*path, name) in known}
        return value

    instance.state = conform(resource.fields, kept(instance.state, ()))
    instance.private = json.dumps({"stratiform": {"version": 1, "applied": True}}).encode()
    return instance
