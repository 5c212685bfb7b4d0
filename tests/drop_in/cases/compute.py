"""Networks, subnets, templates and the small data sources."""

from tests.drop_in.harness.case import Case

RANDOM = [
    r"(?<=prefixed-)\d{18}[0-9a-f]{8}",
    r"(?<=terraform-)\d{18}[0-9a-f]{8}",
    r"fd20:[0-9a-f:]+",
    r"2600:[0-9a-f:]+",
]

NETWORK, SUBNETWORK = "google_compute_network", "google_compute_subnetwork"
TEMPLATE = "google_compute_instance_template"
TAGS = {"tagKeys/1": "tagValues/2"}
KEY = "projects/demo/locations/us-central1/keyRings/ring/cryptoKeys/key"
ACCOUNT = "worker@demo.iam.gserviceaccount.com"
RAW_KEY = "SGVsbG8gZnJvbSBHb29nbGUgQ2xvdWQgUGxhdGZvcm0="
RANGES = "networkconnectivity.googleapis.com/projects/demo/locations/global/internalRanges"
MAIN = "${google_compute_network.main.id}"
TIMEOUTS = {"create": "10m", "delete": "10m"}
SMALL = {
    "machine_type": "e2-medium",
    "disk": {"source_image": "debian-cloud/debian-12"},
    "network_interface": {"network": "default"},
}


def source_key(**key):
    return {"kms_key_self_link": KEY, "kms_key_service_account": ACCOUNT, **key}


NETWORKS = [
    Case(
        NETWORK,
        "main",
        {
            "name": "main",
            "project": "demo",
            "description": "The main network",
            "auto_create_subnetworks": False,
            "delete_default_routes_on_create": False,
            "mtu": 1500,
            "enable_ula_internal_ipv6": True,
            "internal_ipv6_range": "fd20:1:2:0:0:0:0:0/48",
            "routing_mode": "REGIONAL",
            "bgp_best_path_selection_mode": "STANDARD",
            "bgp_always_compare_med": True,
            "bgp_inter_region_cost": "ADD_COST_TO_MED",
            "network_firewall_policy_enforcement_order": "BEFORE_CLASSIC_FIREWALL",
            "params": {"resource_manager_tags": TAGS},
            "deletion_policy": "DELETE",
            "timeouts": TIMEOUTS | {"update": "10m"},
        },
        updates=[
            {"mtu": 1460, "routing_mode": "GLOBAL", "network_firewall_policy_enforcement_order": None},
            {"bgp_always_compare_med": False, "delete_bgp_always_compare_med": True},
        ],
    ),
    Case(NETWORK, "plain", {"name": "plain"}, updates=[{"enable_ula_internal_ipv6": True}]),
    Case(
        NETWORK,
        "profiled",
        {
            "name": "profiled",
            "auto_create_subnetworks": False,
            "network_profile": "projects/demo/global/networkProfiles/us-central1-a-vpc-roce",
            "delete_bgp_always_compare_med": False,
        },
    ),
]

SUBNETWORKS = [
    Case(
        SUBNETWORK,
        "main",
        {
            "name": "main",
            "project": "demo",
            "region": "us-central1",
            "network": MAIN,
            "description": "The main subnet",
            "ip_cidr_range": "10.0.0.0/24",
            "secondary_ip_range": [
                {"range_name": "pods", "ip_cidr_range": "10.4.0.0/16"},
                {"range_name": "services", "ip_cidr_range": "10.5.0.0/20"},
            ],
            "send_secondary_ip_range_if_empty": True,
            "private_ip_google_access": True,
            "private_ipv6_google_access": "DISABLE_GOOGLE_ACCESS",
            "stack_type": "IPV4_ONLY",
            "allow_subnet_cidr_routes_overlap": True,
            "resolve_subnet_mask": "ARP_PRIMARY_RANGE",
            "log_config": {
                "aggregation_interval": "INTERVAL_30_SEC",
                "flow_sampling": 0.25,
                "filter_expr": "connection.dest_port == 443",
                "metadata": "CUSTOM_METADATA",
                "metadata_fields": ["src_instance", "dest_vpc"],
            },
            "params": {"resource_manager_tags": TAGS},
            "deletion_policy": "DELETE",
            "timeouts": TIMEOUTS | {"update": "10m"},
        },
        updates=[
            {
                "ip_cidr_range": "10.0.0.0/20",
                "private_ip_google_access": False,
                "secondary_ip_range.1.ip_cidr_range": "10.6.0.0/20",
                "log_config.metadata": "INCLUDE_ALL_METADATA",
                "log_config.metadata_fields": None,
            },
            {"secondary_ip_range": None, "log_config": None, "allow_subnet_cidr_routes_overlap": False},
        ],
        edits=[("ip_cidr_range", "10.0.0.0/25"), ("ip_cidr_range", "10.0.0.0/23"), ("network", "main")],
    ),
    Case(
        SUBNETWORK,
        "grows_ipv6",
        {"name": "grows-ipv6", "network": MAIN, "ip_cidr_range": "10.1.0.0/24"},
        updates=[{"stack_type": "IPV4_IPV6", "ipv6_access_type": "EXTERNAL", "log_config": {"flow_sampling": 1}}],
    ),
    Case(
        SUBNETWORK,
        "internal",
        {
            "name": "internal",
            "network": MAIN,
            "ip_cidr_range": "10.2.0.0/24",
            "stack_type": "IPV4_IPV6",
            "ipv6_access_type": "INTERNAL",
            "internal_ipv6_prefix": "fd20:1:2:7:0:0:0:0/64",
        },
        edits={"internal_ipv6_prefix": "fd20:1:2:7::/64"},
    ),
    Case(
        SUBNETWORK,
        "external",
        {
            "name": "external",
            "network": MAIN,
            "stack_type": "IPV6_ONLY",
            "ipv6_access_type": "EXTERNAL",
            "external_ipv6_prefix": "2001:db8:0:1:0:0:0:0/64",
            "ip_collection": "projects/demo/regions/us-central1/publicDelegatedPrefixes/ours",
        },
    ),
    Case(
        SUBNETWORK,
        "proxy",
        {
            "name": "proxy",
            "network": MAIN,
            "ip_cidr_range": "10.3.0.0/24",
            "purpose": "REGIONAL_MANAGED_PROXY",
            "role": "BACKUP",
        },
        updates=[{"role": "ACTIVE"}],
    ),
    Case(
        SUBNETWORK,
        "reserved",
        {
            "name": "reserved",
            "network": MAIN,
            "ip_cidr_range": "10.7.0.0/24",
            "reserved_internal_range": f"{RANGES}/primary",
            "secondary_ip_range": {
                "range_name": "pods",
                "ip_cidr_range": "10.8.0.0/24",
                "reserved_internal_range": f"{RANGES}/pods",
            },
        },
    ),
]

TEMPLATES = [
    Case(
        TEMPLATE,
        "full",
        {
            "name": "full",
            "project": "demo",
            "region": "us-central1",
            "description": "A template",
            "instance_description": "A VM",
            "machine_type": "n1-standard-8",
            "min_cpu_platform": "Intel Skylake",
            "can_ip_forward": True,
            "key_revocation_action_type": "STOP",
            "labels": {"team": "data"},
            "tags": ["web", "ssh"],
            "metadata": {"colour": "blue"},
            "metadata_startup_script": "echo hello",
            "resource_manager_tags": TAGS,
            "resource_policies": ["projects/demo/regions/us-central1/resourcePolicies/spread"],
            "disk": [
                {
                    "boot": True,
                    "auto_delete": False,
                    "architecture": "X86_64",
                    "device_name": "root",
                    "disk_name": "root",
                    "disk_size_gb": 20,
                    "disk_type": "hyperdisk-balanced",
                    "guest_os_features": ["GVNIC", "UEFI_COMPATIBLE"],
                    "interface": "NVME",
                    "labels": {"use": "boot"},
                    "mode": "READ_WRITE",
                    "type": "PERSISTENT",
                    "provisioned_iops": 3000,
                    "provisioned_throughput": 140,
                    "resource_manager_tags": TAGS,
                    "resource_policies": ["daily"],
                    "source_image": "debian-12",
                    "storage_pool": "projects/demo/zones/us-central1-a/storagePools/pool",
                    "disk_encryption_key": source_key(),
                    "source_image_encryption_key": source_key(raw_key=RAW_KEY, rsa_encrypted_key=RAW_KEY),
                },
                {
                    "device_name": "restored",
                    "source_snapshot": "projects/demo/global/snapshots/nightly",
                    "source_snapshot_encryption_key": source_key(raw_key=RAW_KEY, rsa_encrypted_key=RAW_KEY),
                },
                {"type": "SCRATCH", "disk_type": "local-ssd", "disk_size_gb": 375, "interface": "SCSI"},
                {"source": "shared", "mode": "READ_ONLY", "auto_delete": False},
            ],
            "network_interface": [
                {
                    "network": MAIN,
                    "subnetwork": "${google_compute_subnetwork.internal.name}",
                    "subnetwork_project": "demo",
                    "network_ip": "10.2.0.10",
                    "nic_type": "GVNIC",
                    "queue_count": 2,
                    "stack_type": "IPV4_IPV6",
                    "ipv6_address": "fd20:1:2:7:0:1:0:0",
                    "internal_ipv6_prefix_length": 96,
                    "igmp_query": "IGMP_QUERY_V2",
                    "access_config": {"nat_ip": "203.0.113.7", "network_tier": "STANDARD"},
                    "alias_ip_range": {"ip_cidr_range": "/28", "subnetwork_range_name": "pods"},
                },
                {"network": "default", "vlan": 10, "ipv6_access_config": {"network_tier": "PREMIUM"}},
                {"network_attachment": "projects/demo/regions/us-central1/networkAttachments/partner"},
            ],
            "network_performance_config": {"total_egress_bandwidth_tier": "TIER_1"},
            "scheduling": {
                "automatic_restart": False,
                "on_host_maintenance": "TERMINATE",
                "preemptible": True,
                "provisioning_model": "SPOT",
                "instance_termination_action": "STOP",
                "availability_domain": 2,
                "min_node_cpus": 4,
                "max_run_duration": {"seconds": 3600, "nanos": 5},
                "local_ssd_recovery_timeout": {"seconds": 7200, "nanos": 5},
                "on_instance_stop_action": {"discard_local_ssd": True},
                "node_affinities": {"key": "pool", "operator": "IN", "values": ["a", "b"]},
            },
            "service_account": {"email": ACCOUNT, "scopes": ["cloud-platform", "storage-ro"]},
            "guest_accelerator": {"type": "nvidia-tesla-t4", "count": 1},
            "shielded_instance_config": {
                "enable_secure_boot": True,
                "enable_vtpm": True,
                "enable_integrity_monitoring": False,
            },
            "advanced_machine_features": {
                "enable_nested_virtualization": True,
                "enable_uefi_networking": True,
                "threads_per_core": 1,
                "visible_core_count": 2,
                "performance_monitoring_unit": "STANDARD",
                "turbo_mode": "ALL_CORE_MAX",
            },
            "reservation_affinity": {
                "type": "SPECIFIC_RESERVATION",
                "specific_reservation": {"key": "compute.googleapis.com/reservation-name", "values": ["ours"]},
            },
            "timeouts": TIMEOUTS,
        },
        edits=[
            ("disk.source_image", "debian-cloud/debian-12"),
            ("disk.source_image", "debian-cloud/debian-11"),
            ("resource_policies", ["spread"]),
            ("network_interface.network", "main"),
        ],
    ),
    Case(
        TEMPLATE,
        "prefixed",
        SMALL
        | {
            "name_prefix": "prefixed-",
            "machine_type": "n2d-standard-2",
            "confidential_instance_config": {"enable_confidential_compute": True, "confidential_instance_type": "SEV"},
            "scheduling": {
                "on_host_maintenance": "TERMINATE",
                "instance_termination_action": "DELETE",
                "termination_time": "2099-01-01T00:00:00Z",
            },
            "service_account": {"scopes": ["cloud-platform"]},
            "guest_accelerator": {"type": "nvidia-tesla-t4", "count": 0},
        },
    ),
    Case(TEMPLATE, "small", SMALL | {"name": "small"}),
]

LOOKUPS = [
    Case("data.google_compute_zones", "default", {}),
    Case("data.google_compute_zones", "up", {"project": "demo", "region": "europe-west4", "status": "UP"}),
    Case("data.google_compute_image", "by_family", {"project": "debian-cloud", "family": "debian-12"}),
    Case("data.google_compute_image", "by_name", {"project": "debian-cloud", "name": "debian-12-bookworm-v20260101"}),
    Case(
        "data.google_compute_image",
        "by_filter",
        {"project": "debian-cloud", "filter": 'family = "debian-11"', "most_recent": True},
    ),
    Case("data.google_client_config", "current", {}),
]

CASES = [*NETWORKS, *SUBNETWORKS, *TEMPLATES, *LOOKUPS]
