"""Arguments of subnets and templates that upstream lacks. VMs share some of the settings."""

from tests.drop_in.cases.compute import MAIN, SMALL, SUBNETWORK, TEMPLATE
from tests.drop_in.harness.case import Case

REGION = "projects/demo/regions/us-central1"
SETTINGS = {
    "local_ssd_encryption_mode": "EPHEMERAL_KEY_ENCRYPTION",
    "private_ipv6_google_access": "ENABLE_OUTBOUND_VM_ACCESS_TO_GOOGLE",
    "workload_identity_config": {
        "identity": "spiffe://pool/ns/data/sa/etl",
        "identity_certificate_enabled": True,
        "identity_type": "AGENT_IDENTITY",
    },
}
SCHEDULING = {
    "on_host_maintenance": "TERMINATE",
    "graceful_shutdown": {"enabled": True, "max_duration": {"seconds": 300, "nanos": 5}},
    "preemption_notice_duration": {"seconds": 120, "nanos": 5},
    "skip_guest_os_shutdown": True,
    "host_error_timeout_seconds": 120,
    "expose_host_topology": True,
    "protection_tier": "PROTECTION_TIER_CAPACITY_OPTIMIZED",
}
CONFIDENTIAL = {
    "confidential_instance_type": "SEV_SNP",
    "confidential_paravisor_config": {"confidential_tpm_type": "EPHEMERAL", "sev_snp_irq_mode": "RESTRICTED"},
}
NEW_DISK = {"description": "Root", "on_update_action": "RECREATE_DISK"}
BETA = {
    "partner_metadata": {"a.example.com": '{"entries":{"size":2}}', "b.example.com": '{"entries":{"size":3}}'},
    "post_key_revocation_action_type": "SHUTDOWN",
}
BETA_SCHEDULING = {"maintenance_interval": "PERIODIC", "maintenance_freeze_duration_hours": 8}
_ACCESS = {
    "name": "front",
    "ip_collection": "ours",
    "public_ptr_domain_name": "a.example.",
    "security_policy": "edge",
    "set_public_ptr": True,
}

CASES = [
    Case(
        SUBNETWORK,
        "six",
        {
            "name": "six",
            "network": MAIN,
            "ip_cidr_range": "10.20.0.0/24",
            "secondary_ip_range": [
                {"range_name": "four", "ip_version": "IPV4", "ip_cidr_range": "10.21.0.0/24"},
                {
                    "range_name": "own",
                    "ip_version": "IPV6",
                    "ip_cidr_range": "2001:db8:0:9::/64",
                    "ip_collection": "ours",
                },
            ],
        },
    ),
    Case(
        TEMPLATE,
        "settings",
        SMALL
        | SETTINGS
        | {
            "name": "settings",
            "scheduling": SCHEDULING,
            "confidential_instance_config": CONFIDENTIAL,
            "disk": [
                SMALL["disk"]
                | NEW_DISK
                | {"enable_confidential_compute": True, "replica_zones": ["us-central1-a", "us-central1-b"]},
                {"source": f"{REGION}/disks/shared", "force_attach": True},
            ],
            "network_interface": [
                {
                    "network": "default",
                    "alias_ipv6_range": [{"ip_cidr_range": "/96", "subnetwork_range_name": "pods"}],
                    "access_config": _ACCESS,
                    "ipv6_access_config": _ACCESS
                    | {"network_tier": "PREMIUM", "external_ipv6": "2001:db8::", "external_ipv6_prefix_length": "96"},
                },
                {"network": MAIN, "vlan": 5, "parent_nic_name": "nic0"},
                {
                    "network_attachment": f"{REGION}/networkAttachments/partner",
                    "enable_vpc_scoped_dns": True,
                    "service_class_id": "class",
                },
            ],
        },
    ),
    Case(TEMPLATE, "beta", SMALL | BETA | {"name": "beta", "enable_display": True, "scheduling": BETA_SCHEDULING}),
]
