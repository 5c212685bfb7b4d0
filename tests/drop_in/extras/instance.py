"""Arguments of VMs that upstream lacks."""

from tests.drop_in.cases.instance import IMAGE, REGION, vm
from tests.drop_in.extras.compute import BETA, BETA_SCHEDULING, CONFIDENTIAL, NEW_DISK, SCHEDULING, SETTINGS

DUAL = {"subnetwork": "outer", "stack_type": "IPV4_IPV6"}

CASES = [
    vm(
        "merged",
        {
            "merge_with_template": True,
            "keep_if_template_matches": True,
            "discard_local_ssd": True,
            "allow_stopping_for_update": True,
            "labels": {"app": "one", "tier": "web"},
            "metadata": {"a": "1", "b": "2"},
            "tags": ["web", "api"],
            "network_interface": [{"external_ip": True}],
        },
    ),
    vm("internal", {"external_ip": False}),
    vm(
        "settings",
        SETTINGS
        | {
            "allow_stopping_for_update": True,
            "machine_type": "n2d-standard-4",
            "scheduling": SCHEDULING,
            "confidential_instance_config": CONFIDENTIAL,
            "boot_disk": {"initialize_params": {"image": IMAGE, **NEW_DISK}},
            "network_interface": [
                DUAL
                | {
                    "security_policy": "edge",
                    "access_config": [{"name": "front", "ip_collection": "ours", "set_public_ptr": True}],
                    "ipv6_access_config": [
                        {
                            "network_tier": "PREMIUM",
                            "external_ipv6": "2001:db8:0:1:0:8:0:0",
                            "ip_collection": "six",
                            "set_public_ptr": True,
                        }
                    ],
                },
                {"subnetwork": "admin", "vlan": 2, "parent_nic_name": "nic0"},
                {
                    "network_attachment": f"{REGION}/networkAttachments/partner",
                    "enable_vpc_scoped_dns": True,
                    "service_class_id": "class",
                },
            ],
        },
    ),
    vm(
        "aliases",
        {
            "network_interface": [
                {
                    "subnetwork": "inner",
                    "stack_type": "IPV4_IPV6",
                    "ipv6_address": "fd20:1:2:3:0:8:0:0",
                    "alias_ipv6_range": [
                        {"ip_cidr_range": "fd20:1:2:3:0:7:0:0/96"},
                        {"ip_cidr_range": "/96", "subnetwork_range_name": "six"},
                    ],
                }
            ]
        },
    ),
    vm(
        "beta",
        BETA | {"allow_stopping_for_update": True, "erase_windows_vss_signature": True, "scheduling": BETA_SCHEDULING},
    ),
]
