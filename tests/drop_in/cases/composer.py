from tests.drop_in.harness.case import Case

RANDOM = [r"[0-9a-f]{8}-(bucket|gke)", r"https://[0-9a-z-]+(-dot-[\w.-]+|\.appspot\.com)"]

ACCOUNT = "airflow@demo.iam.gserviceaccount.com"
NODES = {"node_config": {"service_account": ACCOUNT}}
SUBNETS = "projects/demo/regions/us-central1/subnetworks"
ATTACHMENTS = "projects/demo/regions/us-central1/networkAttachments"
IMAGE = "config.software_config.image_version"
WINDOW = {"start_time": "2030-01-01T01:00:00Z", "end_time": "2030-01-01T07:00:00Z", "recurrence": "FREQ=DAILY"}
SIZE = {"cpu": 1, "memory_gb": 2.5, "storage_gb": 2}
WORKLOADS = {
    "scheduler": {**SIZE, "count": 2},
    "triggerer": {"cpu": 0.5, "memory_gb": 1, "count": 2},
    "web_server": SIZE,
    "worker": {**SIZE, "min_count": 2, "max_count": 4},
}
SNAPSHOTS = {
    "enabled": True,
    "snapshot_location": "gs://demo-dags/snapshots",
    "snapshot_creation_schedule": "0 4 * * *",
    "time_zone": "UTC+01",
}


def prepare(sandbox):
    compute = "/compute/v1/projects/demo"
    sandbox.api("POST", f"{compute}/global/networks", {"name": "data", "autoCreateSubnetworks": False})
    subnet = {
        "name": "airflow",
        "network": "projects/demo/global/networks/data",
        "ipCidrRange": "10.16.0.0/24",
        "privateIpGoogleAccess": True,
        "secondaryIpRanges": [
            {"rangeName": "pods", "ipCidrRange": "10.20.0.0/16"},
            {"rangeName": "services", "ipCidrRange": "10.21.0.0/20"},
        ],
    }
    sandbox.api("POST", f"{compute}/regions/us-central1/subnetworks", subnet)
    sandbox.api("POST", "/storage/v1/b", {"name": "demo-dags"}, project="demo")


def environment(name, config, *, updates=(), edits=(), **arguments):
    whole = {"name": name, "config": config, **arguments}
    return Case("google_composer_environment", name, whole, updates=list(updates), edits=list(edits))


CASES = [
    environment(
        "one",
        {
            "node_count": 3,
            "node_config": {
                "service_account": ACCOUNT,
                "zone": "us-central1-a",
                "machine_type": "n1-standard-2",
                "disk_size_gb": 50,
                "oauth_scopes": ["https://www.googleapis.com/auth/cloud-platform"],
                "tags": ["airflow"],
                "ip_allocation_policy": {
                    "use_ip_aliases": True,
                    "cluster_ipv4_cidr_block": "10.32.0.0/14",
                    "services_ipv4_cidr_block": "/20",
                },
            },
            "software_config": {"image_version": "composer-1-airflow-2", "python_version": "3", "scheduler_count": 1},
            "private_environment_config": {"web_server_ipv4_cidr_block": "172.31.240.0/24"},
            "database_config": {"machine_type": "db-n1-standard-2"},
            "web_server_config": {"machine_type": "composer-n1-webserver-2"},
        },
        updates=[
            {
                "config.node_count": 4,
                "config.software_config.scheduler_count": 2,
                "config.database_config.machine_type": "db-n1-standard-4",
                "config.web_server_config.machine_type": "composer-n1-webserver-4",
            }
        ],
        edits=[
            ("config.node_config.zone", "projects/demo/zones/us-central1-a"),
            ("config.node_config.ip_allocation_policy.cluster_ipv4_cidr_block", "/14"),
            (IMAGE, "composer-1-airflow-2"),
        ],
    ),
    environment(
        "two",
        {
            "environment_size": "ENVIRONMENT_SIZE_SMALL",
            "resilience_mode": "STANDARD_RESILIENCE",
            "node_config": {
                "network": "projects/demo/global/networks/data",
                "subnetwork": f"{SUBNETS}/airflow",
                "service_account": f"projects/demo/serviceAccounts/{ACCOUNT}",
                "enable_ip_masq_agent": True,
                "ip_allocation_policy": {
                    "cluster_secondary_range_name": "pods",
                    "services_secondary_range_name": "services",
                },
            },
            "software_config": {
                "image_version": "composer-2.11.3-airflow-2.10.2",
                "airflow_config_overrides": {"core-parallelism": "8"},
                "env_variables": {"STAGE": "test"},
                "pypi_packages": {"humanize": ">=4", "tabulate": ""},
                "cloud_data_lineage_integration": {"enabled": True},
            },
            "private_environment_config": {
                "connection_type": "PRIVATE_SERVICE_CONNECT",
                "enable_private_endpoint": False,
                "master_ipv4_cidr_block": "172.16.4.0/23",
                "cloud_sql_ipv4_cidr_block": "10.48.0.0/12",
                "cloud_composer_network_ipv4_cidr_block": "172.31.241.0/24",
                "cloud_composer_connection_subnetwork": f"{SUBNETS}/airflow",
                "enable_privately_used_public_ips": True,
            },
            "workloads_config": WORKLOADS,
            "database_config": {"zone": "us-central1-b"},
            "web_server_network_access_control": {
                "allowed_ip_range": [{"value": "192.0.2.0/24", "description": "Office"}, {"value": "2001:db8::/32"}]
            },
            "master_authorized_networks_config": {
                "enabled": True,
                "cidr_blocks": [{"cidr_block": "192.0.2.0/24", "display_name": "Office"}],
            },
            "encryption_config": {"kms_key_name": "projects/demo/locations/us-central1/keyRings/data/cryptoKeys/dags"},
            "maintenance_window": WINDOW,
            "recovery_config": {"scheduled_snapshots_config": SNAPSHOTS},
            "data_retention_config": {"task_logs_retention_config": {"storage_mode": "CLOUD_LOGGING_ONLY"}},
        },
        project="demo",
        region="us-central1",
        labels={"team": "data"},
        storage_config={"bucket": "demo-dags"},
        deletion_policy="DELETE",
        timeouts={"create": "5m", "update": "5m", "delete": "5m"},
        updates=[
            {
                "labels": {"team": "platform"},
                "config.environment_size": "ENVIRONMENT_SIZE_MEDIUM",
                "config.software_config.airflow_config_overrides": None,
                "config.software_config.env_variables": {"STAGE": "live"},
                "config.software_config.pypi_packages": {"humanize": ">=4"},
                "config.software_config.cloud_data_lineage_integration.enabled": False,
                "config.workloads_config.worker.max_count": 6,
                "config.web_server_network_access_control.allowed_ip_range": [{"value": "198.51.100.7"}],
                "config.master_authorized_networks_config": None,
                "config.maintenance_window.recurrence": "FREQ=WEEKLY;BYDAY=SA,SU",
                "config.recovery_config.scheduled_snapshots_config.time_zone": "UTC+02",
                "config.data_retention_config.task_logs_retention_config.storage_mode": (
                    "CLOUD_LOGGING_AND_CLOUD_STORAGE"
                ),
            }
        ],
        edits=[
            (IMAGE, "composer-2-airflow-2"),
            (IMAGE, "composer-latest-airflow-2.10"),
            (IMAGE, "composer-2.99.0-airflow-2.10.2"),
            (IMAGE, "composer-2.1.0-airflow-2.10.2"),
            (IMAGE, "composer-3-airflow-2"),
            ("config.node_config.service_account", ACCOUNT),
            ("config.node_config.subnetwork", f"https://www.googleapis.com/compute/v1/{SUBNETS}/airflow"),
            ("config.node_config.subnetwork", "other"),
            ("config.node_config.network", "data"),
            ("storage_config.bucket", "gs://demo-dags"),
        ],
    ),
    environment(
        "three",
        {
            "enable_private_environment": True,
            "enable_private_builds_only": True,
            "node_config": {
                "network": "default",
                "subnetwork": "default",
                "service_account": ACCOUNT,
                "composer_internal_ipv4_cidr_block": "100.64.0.0/20",
            },
            "software_config": {"image_version": "composer-3-airflow-2.10", "web_server_plugins_mode": "DISABLED"},
            "workloads_config": {**WORKLOADS, "dag_processor": {**SIZE, "count": 2}},
            "data_retention_config": {
                "airflow_metadata_retention_config": {"retention_mode": "RETENTION_MODE_ENABLED", "retention_days": 90}
            },
        },
        updates=[
            {
                IMAGE: "composer-3-airflow-2.11",
                "config.resilience_mode": "HIGH_RESILIENCE",
                "config.enable_private_environment": False,
                "config.enable_private_builds_only": False,
                "config.node_config.network": "data",
                "config.node_config.subnetwork": "airflow",
                "config.software_config.web_server_plugins_mode": "ENABLED",
                "config.data_retention_config.airflow_metadata_retention_config.retention_days": 120,
            }
        ],
    ),
    environment(
        "attached",
        {
            "node_config": {"service_account": ACCOUNT, "composer_network_attachment": f"{ATTACHMENTS}/first"},
            "software_config": {"image_version": "composer-3-airflow-2"},
        },
        updates=[{"config.node_config.composer_network_attachment": f"{ATTACHMENTS}/second"}],
    ),
    environment("public", {**NODES, "software_config": {"image_version": "composer-2-airflow-2"}}),
    environment("bare", NODES),
    Case(
        "data.google_composer_environment",
        "two",
        {"name": "${google_composer_environment.two.name}", "project": "demo", "region": "us-central1"},
    ),
    Case("data.google_composer_environment", "bare", {"name": "${google_composer_environment.bare.name}"}),
]
