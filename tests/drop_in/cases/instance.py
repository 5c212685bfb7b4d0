import base64

from tests.drop_in.harness.case import Case
from tests.services.compute.instance.world import IMAGE, PROJECT, VM, ZONE, World, subnet

TEMPLATE = "projects/demo/global/instanceTemplates/three"
REGION = "projects/demo/regions/us-central1"
RAW_KEY = base64.b64encode(bytes(range(32))).decode()
RSA_KEY = base64.b64encode(bytes(range(256))).decode()
KMS_KEY = "projects/demo/locations/us-central1/keyRings/ring/cryptoKeys/key"
ACCOUNT = "worker@demo.iam.gserviceaccount.com"
KMS = {"kms_key_self_link": KMS_KEY, "kms_key_service_account": ACCOUNT}
TAGS = {"tagKeys/1": "tagValues/2"}


def prepare(sandbox):
    world = World(sandbox)
    world.template(labels={})
    network = {"name": "inner", "autoCreateSubnetworks": False, "enableUlaInternalIpv6": True}
    world.do("POST", f"{PROJECT}/global/networks", network | {"internalIpv6Range": "fd20:1:2::/48"})
    dual = {"stackType": "IPV4_IPV6"}
    inner = {"internalIpv6Prefix": "fd20:1:2:3::/64", "secondaryIpRanges": [{"rangeName": "six", "ipVersion": "IPV6"}]}
    world.subnet("inner", "inner", 11, **dual, ipv6AccessType="INTERNAL", **inner)
    world.subnet("outer", "back", 12, **dual, ipv6AccessType="EXTERNAL", externalIpv6Prefix="2001:db8:0:1::/64")
    world.do("POST", f"/compute/v1/{REGION}/addresses", {"name": "fixed", "address": "203.0.113.7"})
    ranges = [{"rangeName": "pods", "ipCidrRange": "10.113.0.0/16"}]
    world.subnet("pods", "front", 13, secondaryIpRanges=ranges)
    world.disk("data")
    world.disk("more")
    world.disk("root", sourceImage=IMAGE)
    world.disk("raw", diskEncryptionKey={"rawKey": RAW_KEY})
    world.disk("rsa", diskEncryptionKey={"rsaEncryptedKey": RSA_KEY})
    world.disk("kms", diskEncryptionKey={"kmsKeyName": KMS_KEY})


def vm(name, config, **more):
    return Case(VM, name, {"name": name, "source_instance_template": TEMPLATE, **config}, **more)


CASES = [
    vm(
        "plain",
        {},
        edits={"source_instance_template": f"https://www.googleapis.com/compute/v1/{TEMPLATE}"},
        also=[f"{ZONE}/disks/plain"],
    ),
    vm(
        "running",
        {
            "project": "demo",
            "zone": "us-central1-a",
            "description": "First",
            "hostname": "running.example.com",
            "can_ip_forward": False,
            "deletion_protection": True,
            "deletion_policy": "DELETE",
            "desired_status": "RUNNING",
            "key_revocation_action_type": "STOP",
            "labels": {"app": "one"},
            "metadata": {"a": "1"},
            "metadata_startup_script": "echo one",
            "tags": ["web"],
            "resource_policies": [f"{REGION}/resourcePolicies/nightly"],
            "params": {"resource_manager_tags": TAGS},
            "boot_disk": {
                "auto_delete": False,
                "device_name": "root",
                "mode": "READ_WRITE",
                "interface": "NVME",
                "force_attach": False,
                "initialize_params": {
                    "image": "debian-cloud/debian-12",
                    "size": 20,
                    "type": "pd-balanced",
                    "labels": {"disk": "one"},
                    "architecture": "X86_64",
                    "resource_manager_tags": TAGS,
                    "resource_policies": [f"{REGION}/resourcePolicies/snapshots"],
                },
            },
            "attached_disk": [{"source": "data", "device_name": "data", "mode": "READ_WRITE", "force_attach": False}],
            "network_interface": [
                {
                    "network": "front",
                    "subnetwork": "pods",
                    "subnetwork_project": "demo",
                    "network_ip": "10.13.0.9",
                    "nic_type": "GVNIC",
                    "queue_count": 2,
                    "stack_type": "IPV4_ONLY",
                    "igmp_query": "IGMP_QUERY_DISABLED",
                    "alias_ip_range": [{"ip_cidr_range": "10.113.1.0/24", "subnetwork_range_name": "pods"}],
                }
            ],
            "scheduling": {"automatic_restart": True, "on_host_maintenance": "MIGRATE", "availability_domain": 1},
            "timeouts": {"create": "5m", "update": "5m", "delete": "5m"},
        },
        updates=[
            {
                "description": "Second",
                "deletion_protection": False,
                "labels": {"app": "two"},
                "metadata": {"b": "2"},
                "tags": ["db"],
                "resource_policies": [f"{REGION}/resourcePolicies/weekly"],
                "boot_disk.auto_delete": True,
                "boot_disk.initialize_params.size": 30,
                "attached_disk.source": "more",
                "network_interface.alias_ip_range.ip_cidr_range": "10.113.2.0/24",
                "network_interface.access_config": [{"network_tier": "STANDARD"}],
                "scheduling.on_host_maintenance": "TERMINATE",
            }
        ],
        also=[f"{ZONE}/disks/running"],
    ),
    vm(
        "stopping",
        {
            "allow_stopping_for_update": True,
            "machine_type": "n2-standard-4",
            "min_cpu_platform": "Intel Cascade Lake",
            "enable_display": True,
            "service_account": {"email": ACCOUNT, "scopes": ["storage-ro"]},
            "shielded_instance_config": {
                "enable_secure_boot": False,
                "enable_vtpm": True,
                "enable_integrity_monitoring": True,
            },
            "advanced_machine_features": {
                "enable_nested_virtualization": True,
                "enable_uefi_networking": True,
                "performance_monitoring_unit": "STANDARD",
                "threads_per_core": 2,
                "turbo_mode": "ALL_CORE_MAX",
                "visible_core_count": 2,
            },
            "scheduling": {
                "min_node_cpus": 2,
                "node_affinities": [{"key": "pool", "operator": "IN", "values": ["a"]}],
            },
            "network_interface": [{"subnetwork": subnet("front")}],
        },
        updates=[
            {
                "machine_type": "n2-standard-8",
                "min_cpu_platform": "Intel Ice Lake",
                "enable_display": False,
                "service_account.scopes": ["cloud-platform"],
                "shielded_instance_config.enable_secure_boot": True,
                "advanced_machine_features.threads_per_core": 1,
                "scheduling.node_affinities.values": ["b"],
                "network_interface.subnetwork": subnet("spare"),
            }
        ],
    ),
    vm(
        "spot",
        {
            "machine_type": "n1-standard-4",
            "guest_accelerator": [{"type": "nvidia-tesla-t4", "count": 1}],
            "scratch_disk": [{"interface": "NVME", "device_name": "fast", "size": 375}],
            "scheduling": {
                "preemptible": True,
                "on_host_maintenance": "TERMINATE",
                "provisioning_model": "SPOT",
                "instance_termination_action": "STOP",
                "max_run_duration": {"seconds": 3600, "nanos": 5},
                "local_ssd_recovery_timeout": {"seconds": 3600, "nanos": 5},
                "on_instance_stop_action": {"discard_local_ssd": True},
            },
            "reservation_affinity": {
                "type": "SPECIFIC_RESERVATION",
                "specific_reservation": {"key": "compute.googleapis.com/reservation-name", "values": ["ours"]},
            },
            "network_performance_config": {"total_egress_bandwidth_tier": "DEFAULT"},
            "boot_disk": {"source": "root"},
        },
    ),
    vm(
        "interfaces",
        {
            "machine_type": "n2-standard-8",
            "network_interface": [
                {
                    "subnetwork": "outer",
                    "stack_type": "IPV4_IPV6",
                    "access_config": [
                        {"nat_ip": "203.0.113.7", "network_tier": "PREMIUM", "public_ptr_domain_name": "a.example."}
                    ],
                    "ipv6_access_config": [
                        {
                            "network_tier": "PREMIUM",
                            "name": "outside",
                            "external_ipv6": "2001:db8:0:1:0:9:0:0",
                            "external_ipv6_prefix_length": "96",
                            "public_ptr_domain_name": "b.example.",
                        }
                    ],
                },
                {
                    "subnetwork": "inner",
                    "stack_type": "IPV4_IPV6",
                    "ipv6_address": "fd20:1:2:3:0:9:0:0",
                    "internal_ipv6_prefix_length": 96,
                },
                {"subnetwork": "admin", "vlan": 2},
                {"network_attachment": f"{REGION}/networkAttachments/partner"},
            ],
        },
    ),
    vm(
        "confidential",
        {
            "machine_type": "n2d-standard-4",
            "confidential_instance_config": {"enable_confidential_compute": True, "confidential_instance_type": "SEV"},
            "instance_encryption_key": KMS,
            "scheduling": {
                "on_host_maintenance": "TERMINATE",
                "instance_termination_action": "DELETE",
                "termination_time": "2040-01-01T00:00:00Z",
            },
            "boot_disk": {
                "kms_key_self_link": KMS_KEY,
                "disk_encryption_service_account": ACCOUNT,
                "initialize_params": {
                    "image": IMAGE,
                    "type": "hyperdisk-balanced",
                    "enable_confidential_compute": True,
                    "provisioned_iops": 3000,
                    "provisioned_throughput": 140,
                    "storage_pool": "projects/demo/zones/us-central1-a/storagePools/pool",
                    "source_image_encryption_key": KMS,
                },
            },
            "attached_disk": [
                {"source": "kms", "kms_key_self_link": KMS_KEY, "disk_encryption_service_account": ACCOUNT},
                {"source": "raw", "disk_encryption_key_raw": RAW_KEY},
                {"source": "rsa", "disk_encryption_key_rsa": RSA_KEY},
            ],
        },
        # Not along with a resize: upstream would then send the size to setLabels, which has no such field.
        updates=[{"boot_disk.initialize_params.labels": {"disk": "two"}}],
        also=[f"{ZONE}/disks/confidential"],
    ),
    *(
        vm(
            f"{kind}-{source}",
            {
                "boot_disk": {
                    **own,
                    "initialize_params": {source: link, f"source_{source}_encryption_key": key},
                }
            },
        )
        for kind, own, key in [
            ("raw", {"disk_encryption_key_raw": RAW_KEY}, {"raw_key": RAW_KEY}),
            ("rsa", {"disk_encryption_key_rsa": RSA_KEY}, {"rsa_encrypted_key": RSA_KEY}),
        ]
        for source, link in [("image", IMAGE), ("snapshot", "projects/demo/global/snapshots/nightly")]
    ),
    vm(
        "regional",
        {
            "boot_disk": {
                "guest_os_features": ["GVNIC"],
                "initialize_params": {
                    "snapshot": "projects/demo/global/snapshots/nightly",
                    "source_snapshot_encryption_key": KMS,
                    "replica_zones": ["us-central1-a", "us-central1-b"],
                },
            }
        },
    ),
    Case("data.google_compute_instance", "by_link", {"self_link": f"${{{VM}.spot.self_link}}"}),
    Case(
        "data.google_compute_instance",
        "by_name",
        {"name": f"${{{VM}.plain.name}}", "project": "demo", "zone": "us-central1-a", "depends_on": [f"{VM}.plain"]},
    ),
]
