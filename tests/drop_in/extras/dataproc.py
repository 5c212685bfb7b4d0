"""Arguments of clusters and policies that upstream lacks."""

from tests.drop_in.cases.dataproc import DISK, GPUS, IMAGE, KEY, POLICY, REGION, YARN, cluster
from tests.drop_in.harness.case import Case

SIZED = {"disk_size_gb": 100, "provisioned_iops": 3000, "provisioned_throughput": 140}
ATTACHED = {"attached_disk_config": [SIZED | {"disk_type": "HYPERDISK_BALANCED"}, {"type": "hyperdisk-ml"}]}
CHOICE = {"machine_types": ["n2-standard-4"], "rank": 1, "disk_config": DISK | ATTACHED}
CHOICES = {"instance_selection_list": [CHOICE]}
MIX = {"provisioning_model_mix": {"standard_capacity_base": 1, "standard_capacity_percent_above_base": 100}}
HARDWARE = {"core_count": 4, "hardware_class": "STANDARD", "boot_disk_size_gb": 100}
FRACTIONS = {"scale_up_min_worker_fraction": 0.2, "scale_down_min_worker_fraction": 0.3}
POOL = {
    "locations": ["us-central1-a"],
    "config": {
        "service_account": "pool@demo.iam.gserviceaccount.com",
        "boot_disk_kms_key": KEY,
        "accelerators": [GPUS[0] | {"gpu_partition_size": "1g.5gb"}],
    },
}


def drivers(config, **more):
    return [{"node_group": {"roles": ["DRIVER"], "node_group_config": config, **more}}]


CASES = [
    Case(
        POLICY,
        "typed",
        {
            "policy_id": "typed",
            "cluster_type": "STANDARD",
            "worker_config": {"max_instances": 3},
            "basic_algorithm": {"yarn_config": YARN},
        },
    ),
    Case(
        POLICY,
        "standalone",
        {
            "policy_id": "standalone",
            "labels": {"team": "data", "tier": "gold"},
            "worker_config": {"max_instances": 3},
            "basic_algorithm": {"spark_standalone_config": YARN | FRACTIONS | {"remove_only_idle_workers": True}},
        },
        edits={"basic_algorithm": {"yarn_config": YARN}},
    ),
    cluster(
        "extras",
        {
            "desired_state": "RUNNING",
            "graceful_termination_timeout": "120s",
            "cluster_config": {
                "gce_cluster_config": {"zone": "us-central1-a"},
                "secondary_worker_config": {"num_instances": 1, "machine_type": "n1-standard-4", "accelerators": GPUS},
                "lifecycle_config": {"auto_delete_ttl": "7200s", "auto_stop_ttl": "3600s"},
            },
        },
    ),
    cluster(
        "settings",
        {
            "cluster_config": {
                "diagnostic_bucket": "diagnoses",
                "encryption_config": {"kms_key": KEY},
                "scheduling_config": {"requested_run_duration": "7200s", "scheduling_timeout": "3600s"},
                "security_config": {
                    "identity_config": {
                        "user_service_account_mapping": {"ada@example.com": "ada@demo.iam.gserviceaccount.com"},
                        "enable_ssh": False,
                    }
                },
                "gce_cluster_config": {
                    "auto_zone_exclude_zone_uris": ["us-central1-a"],
                    "multi_zone_config": {"target_shape": "ANY"},
                    "private_ipv6_google_access": "OUTBOUND",
                    "confidential_instance_config": {"confidential_instance_type": "SEV_SNP"},
                },
            }
        },
    ),
    cluster(
        "attached",
        {
            "cluster_config": {
                "master_config": {"disk_config": ATTACHED},
                "worker_config": {"disk_config": ATTACHED},
                "preemptible_worker_config": {
                    "num_instances": 1,
                    "image_uri": IMAGE,
                    "min_cpu_platform": "Intel Cascade Lake",
                    "startup_config": {"required_registration_fraction": 0.5},
                    "disk_config": ATTACHED,
                },
                "auxiliary_node_groups": drivers(
                    {"image_uri": IMAGE, "preemptibility": "NON_PREEMPTIBLE", "disk_config": ATTACHED},
                    labels={"pool": "drivers", "team": "data"},
                ),
            }
        },
    ),
    cluster(
        "choices",
        {
            "cluster_config": {
                "master_config": {"instance_flexibility_policy": CHOICES | MIX},
                "worker_config": {"instance_flexibility_policy": CHOICES | MIX},
                "preemptible_worker_config": {"num_instances": 1, "instance_flexibility_policy": CHOICES},
                "auxiliary_node_groups": drivers({"instance_flexibility_policy": CHOICES | MIX}),
            }
        },
    ),
    cluster(
        "obtainable",
        {
            "cluster_config": {
                "master_flexible_config": HARDWARE | {"num_instances": 1},
                "worker_flexible_config": HARDWARE | {"num_instances": 2},
                "secondary_worker_flexible_config": HARDWARE | {"num_instances": 1},
            }
        },
    ),
    cluster(
        "pools",
        {
            "virtual_cluster_config": {
                "kubernetes_cluster_config": {
                    "kubernetes_software_config": {"component_version": {"SPARK": "3.5-dataproc-17"}},
                    "gke_cluster_config": {
                        "gke_cluster_target": f"{REGION}/clusters/main",
                        "node_pool_target": [{"node_pool": "spark", "roles": ["DEFAULT"], "node_pool_config": POOL}],
                    },
                }
            }
        },
    ),
]
