"""Clusters and autoscaling policies, with the jobs and batches of `_jobs.py`."""

from datetime import UTC, datetime, timedelta

from tests.drop_in.cases import _jobs
from tests.drop_in.harness.case import Case

CLUSTER, POLICY = "google_dataproc_cluster", "google_dataproc_autoscaling_policy"
REGION = "projects/demo/locations/us-central1"
KEY = f"{REGION}/keyRings/data/cryptoKeys/disks"
METASTORE = {"dataproc_metastore_service": f"{REGION}/services/hive"}
AUTH = "https://www.googleapis.com/auth/"
BASE_SCOPES = [AUTH + "cloud.useraccounts.readonly", "storage-rw", "logging-write"]
TIMEOUTS = {"create": "10m", "update": "10m", "delete": "10m"}
GPUS = [{"accelerator_type": "nvidia-tesla-t4", "accelerator_count": 1}]
DISK = {
    "boot_disk_type": "hyperdisk-balanced",
    "boot_disk_size_gb": 50,
    "boot_disk_provisioned_iops": 3000,
    "boot_disk_provisioned_throughput": 140,
    "num_local_ssds": 1,
    "local_ssd_interface": "nvme",
}
GROUP = {
    "machine_type": "n1-standard-4",
    "min_cpu_platform": "Intel Skylake",
    "accelerators": GPUS,
    "disk_config": DISK,
}
IMAGE = "https://www.googleapis.com/compute/v1/projects/cloud-dataproc/global/images/dataproc-2-2-deb12-20250101-155100-rc01"
CHOICES = {
    "instance_selection_list": [
        {"machine_types": ["n2-standard-4", "n1-standard-4"], "rank": 1},
        {"machine_types": ["n2-standard-8"], "rank": 2},
    ]
}
YARN = {"graceful_decommission_timeout": "30s", "scale_up_factor": 0.5, "scale_down_factor": 0.1}

RANDOM = [r"-(sw|d)-[a-z0-9]{4}\b", r"\w+(?=-dot-)", r"(?<=-auto-secondary-)\w+", r"^1\d{9}$"]


def in_days(days):
    return f"{datetime.now(UTC) + timedelta(days=days):%Y-%m-%d}T12:00:00Z"


def cluster(name, config, **rest):
    return Case(CLUSTER, name, {"name": name, "region": "us-central1"} | config, **rest)


CASES = [
    Case(
        POLICY,
        "full",
        {
            "policy_id": "full",
            "project": "demo",
            "location": "us-central1",
            "deletion_policy": "DELETE",
            "worker_config": {"min_instances": 3, "max_instances": 6, "weight": 2},
            "secondary_worker_config": {"min_instances": 1, "max_instances": 8, "weight": 3},
            "basic_algorithm": {
                "cooldown_period": "240s",
                "yarn_config": YARN | {"scale_up_min_worker_fraction": 0.2, "scale_down_min_worker_fraction": 0.3},
            },
            "timeouts": TIMEOUTS,
        },
        updates=[{"worker_config.max_instances": 9, "secondary_worker_config.weight": None}],
    ),
    Case(
        POLICY,
        "least",
        {"policy_id": "least", "worker_config": {"max_instances": 3}, "basic_algorithm": {"yarn_config": YARN}},
        updates=[{"secondary_worker_config.max_instances": 4}],
        edits={"location": "global", "worker_config.min_instances": 2, "basic_algorithm.cooldown_period": "2m"},
    ),
    cluster(
        "least",
        {},
        updates=[{"labels": {"team": "data"}}],
        edits={
            "graceful_decommission_timeout": "0s",
            "cluster_config.worker_config.num_instances": 2,
            "cluster_config.preemptible_worker_config.num_instances": 2,
            "cluster_config.master_config.accelerators": GPUS,
            "cluster_config.lifecycle_config": {"idle_delete_ttl": "600s"},
            "cluster_config.autoscaling_config": {"policy_uri": ""},
            "cluster_config.initialization_action": [{"script": "gs://scripts/a.sh"}],
        },
    ),
    cluster(
        "full",
        {
            "project": "demo",
            "labels": {"team": "data", "stage": "test"},
            "graceful_decommission_timeout": "120s",
            "deletion_policy": "DELETE",
            "cluster_config": {
                "staging_bucket": "demo-staging",
                "temp_bucket": "demo-temp",
                "cluster_tier": "CLUSTER_TIER_PREMIUM",
                "cluster_type": "STANDARD",
                "engine": "LIGHTNING",
                "gce_cluster_config": {
                    "zone": "us-central1-a",
                    "network": "default",
                    "internal_ip_only": True,
                    "tags": ["spark", "batch"],
                    "metadata": {"enable-oslogin": "true"},
                    "resource_manager_tags": {"tagKeys/1": "tagValues/2"},
                    "service_account": "etl@demo.iam.gserviceaccount.com",
                    "service_account_scopes": [*BASE_SCOPES, "cloud-platform"],
                    "shielded_instance_config": dict.fromkeys(
                        ("enable_secure_boot", "enable_vtpm", "enable_integrity_monitoring"), True
                    ),
                    "reservation_affinity": {
                        "consume_reservation_type": "SPECIFIC_RESERVATION",
                        "key": "compute.googleapis.com/reservation-name",
                        "values": ["batch"],
                    },
                },
                "master_config": GROUP | {"num_instances": 1, "image_uri": IMAGE},
                "worker_config": GROUP | {"num_instances": 3, "min_num_instances": 2, "image_uri": IMAGE},
                "preemptible_worker_config": {"num_instances": 1, "preemptibility": "SPOT", "disk_config": DISK},
                "software_config": {
                    "image_version": "2.2",
                    "optional_components": ["JUPYTER", "DOCKER"],
                    "override_properties": {"spark:spark.executor.cores": "2"},
                },
                "initialization_action": [
                    {"script": "gs://scripts/second.sh", "timeout_sec": 500},
                    {"script": "gs://scripts/first.sh"},
                ],
                "encryption_config": {"kms_key_name": KEY},
                "endpoint_config": {"enable_http_port_access": True},
                "metastore_config": METASTORE,
                "dataproc_metric_config": {
                    "metrics": [
                        {"metric_source": "YARN", "metric_overrides": ["yarn:ResourceManager:JvmMetrics:MemHeapMaxM"]},
                        {"metric_source": "HDFS"},
                    ]
                },
            },
            "timeouts": TIMEOUTS,
        },
        updates=[
            {
                "cluster_config.worker_config.num_instances": 4,
                "cluster_config.preemptible_worker_config.num_instances": 2,
            },
            {"labels": {"team": "other"}, "cluster_config.preemptible_worker_config.num_instances": 1},
        ],
        edits=[
            ("cluster_config.software_config.image_version", "2.1"),
            ("cluster_config.software_config.image_version", "2.2-debian12"),
            ("cluster_config.gce_cluster_config.network", "projects/demo/global/networks/default"),
            ("cluster_config.gce_cluster_config.network", "projects/other/global/networks/default"),
            ("cluster_config.master_config.num_instances", 3),
        ],
    ),
    cluster(
        "flexible",
        {
            "cluster_config": {
                "gce_cluster_config": {"subnetwork": "default"},
                "master_config": {"num_instances": 3, "instance_flexibility_policy": CHOICES},
                "worker_config": {"num_instances": 2, "instance_flexibility_policy": CHOICES},
                "preemptible_worker_config": {
                    "num_instances": 2,
                    "preemptibility": "SPOT",
                    "instance_flexibility_policy": CHOICES
                    | {
                        "provisioning_model_mix": {
                            "standard_capacity_base": 1,
                            "standard_capacity_percent_above_base": 50,
                        }
                    },
                },
                "autoscaling_config": {"policy_uri": "${google_dataproc_autoscaling_policy.full.name}"},
                "security_config": {
                    "identity_config": {
                        "user_service_account_mapping": {"a@example.com": "a@demo.iam.gserviceaccount.com"}
                    }
                },
            }
        },
        updates=[
            {"cluster_config.autoscaling_config": None},
            {"cluster_config.autoscaling_config.policy_uri": "${google_dataproc_autoscaling_policy.full.name}"},
        ],
        edits={"cluster_config.gce_cluster_config.subnetwork": "other"},
    ),
    cluster(
        "secured",
        {
            "cluster_config": {
                "gce_cluster_config": {
                    "zone": "us-central1-a",
                    "confidential_instance_config": {"enable_confidential_compute": True},
                    "node_group_affinity": {"node_group_uri": "projects/demo/zones/us-central1-a/nodeGroups/sole"},
                },
                "master_config": {"machine_type": "n2d-standard-4"},
                "worker_config": {"machine_type": "n2d-standard-4"},
                "lifecycle_config": {
                    "idle_delete_ttl": "7200s",
                    "idle_stop_ttl": "3600s",
                    "auto_delete_time": in_days(5),
                    "auto_stop_time": in_days(3),
                },
                "security_config": {
                    "kerberos_config": {
                        "enable_kerberos": True,
                        "kms_key_uri": KEY,
                        "realm": "DATA.EXAMPLE",
                        "tgt_lifetime_hours": 12,
                        "cross_realm_trust_realm": "CORP.EXAMPLE",
                        "cross_realm_trust_kdc": "kdc.corp.example",
                        "cross_realm_trust_admin_server": "admin.corp.example",
                    }
                    | {
                        f"{secret}_uri": f"gs://secrets/{secret}"
                        for secret in (
                            *("root_principal_password", "cross_realm_trust_shared_password", "kdc_db_key"),
                            *("key_password", "keystore", "keystore_password", "truststore", "truststore_password"),
                        )
                    }
                },
            }
        },
        updates=[
            {
                "cluster_config.lifecycle_config.idle_delete_ttl": "9000s",
                "cluster_config.lifecycle_config.auto_delete_time": in_days(6),
            },
            {
                "cluster_config.lifecycle_config.idle_stop_ttl": "1800s",
                "cluster_config.lifecycle_config.auto_stop_time": in_days(2),
            },
        ],
        edits=[
            ("cluster_config.lifecycle_config.auto_delete_time", in_days(5).replace("Z", ".000Z")),
            ("cluster_config.lifecycle_config.auto_delete_time", in_days(7)),
        ],
    ),
    cluster(
        "drivers",
        {
            "cluster_config": {
                "auxiliary_node_groups": [
                    {
                        "node_group_id": "drivers",
                        "node_group": [{"roles": ["DRIVER"], "node_group_config": GROUP | {"num_instances": 2}}],
                    }
                ]
            }
        },
    ),
    cluster(
        "single",
        {
            "cluster_config": {
                "software_config": {"override_properties": {"dataproc:dataproc.allow.zero.workers": "true"}}
            }
        },
    ),
    Case(CLUSTER, "global", {"name": "global", "cluster_config": {"gce_cluster_config": {"zone": "us-central1-b"}}}),
    cluster(
        "kubernetes",
        {
            "virtual_cluster_config": {
                "staging_bucket": "demo-staging",
                "auxiliary_services_config": {
                    "metastore_config": METASTORE,
                    "spark_history_server_config": {"dataproc_cluster": "${google_dataproc_cluster.single.id}"},
                },
                "kubernetes_cluster_config": {
                    "kubernetes_namespace": "spark",
                    "kubernetes_software_config": {
                        "component_version": {"SPARK": "3.5-dataproc-17"},
                        "properties": {"spark:spark.eventLog.enabled": "true"},
                    },
                    "gke_cluster_config": {
                        "gke_cluster_target": f"{REGION}/clusters/apps",
                        "node_pool_target": [
                            {
                                "node_pool": "control",
                                "roles": ["DEFAULT"],
                                "node_pool_config": {
                                    "locations": ["us-central1-a"],
                                    "autoscaling": {"min_node_count": 1, "max_node_count": 4},
                                    "config": {
                                        "machine_type": "n1-standard-4",
                                        "local_ssd_count": 1,
                                        "min_cpu_platform": "Intel Skylake",
                                        "preemptible": False,
                                    },
                                },
                            },
                            {
                                "node_pool": "executors",
                                "roles": ["SPARK_EXECUTOR"],
                                "node_pool_config": {
                                    "locations": ["us-central1-b"],
                                    "autoscaling": {"max_node_count": 8},
                                    "config": {"spot": True},
                                },
                            },
                        ],
                    },
                },
            }
        },
        updates=[{"labels": {"team": "data"}}],
    ),
]
CASES += _jobs.CASES
prepare = _jobs.prepare
