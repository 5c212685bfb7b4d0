"""The arguments of a template that hashicorp/google 7.33.0 lacks."""

import json

import pytest

from stratiform.values import UNKNOWN, dig
from tests.services.compute.extras import forget_extras, versions
from tests.support.driver import problems, text_of

TYPE = "google_compute_instance_template"
PATH = "projects/demo/global/instanceTemplates/web"
REGION = "projects/demo/regions/us-central1"
BOOT = {"source_image": "debian-cloud/debian-12"}
WEB = {"name": "web", "machine_type": "n2d-standard-4", "disk": [BOOT], "network_interface": [{"network": "default"}]}
PARTNER = {"a.example.com": '{"entries": {"size": 2, "name": "x"}}'}


def nic(**settings):
    return {"network_interface": [{"network": "default", **settings}]}


def scheduling(**settings):
    return {"scheduling": settings}


IN_V1 = WEB | {
    "local_ssd_encryption_mode": "ephemeral_key_encryption",
    "private_ipv6_google_access": "ENABLE_OUTBOUND_VM_ACCESS_TO_GOOGLE",
    "workload_identity_config": {
        "identity": "spiffe://pool/ns/a/sa/b",
        "identity_certificate_enabled": True,
        "identity_type": "AGENT_IDENTITY",
    },
    "confidential_instance_config": {
        "confidential_instance_type": "SEV_SNP",
        "confidential_paravisor_config": {"confidential_tpm_type": "EPHEMERAL", "sev_snp_irq_mode": "RESTRICTED"},
    },
    "scheduling": {
        "on_host_maintenance": "TERMINATE",
        "graceful_shutdown": {"enabled": True, "max_duration": {"seconds": 300}},
        "preemption_notice_duration": {"seconds": 120},
        "skip_guest_os_shutdown": True,
        "host_error_timeout_seconds": 120,
        "expose_host_topology": True,
        "protection_tier": "PROTECTION_TIER_CAPACITY_OPTIMIZED",
    },
    "disk": [
        BOOT
        | {
            "description": "Root",
            "enable_confidential_compute": True,
            "on_update_action": "RECREATE_DISK",
            "replica_zones": ["us-central1-a", "us-central1-b"],
        }
    ],
    "network_interface": [
        {
            "network": "default",
            "alias_ipv6_range": [{"ip_cidr_range": "/96", "subnetwork_range_name": "pods"}],
            "access_config": {
                "name": "front",
                "ip_collection": "ours",
                "public_ptr_domain_name": "a.example.",
                "security_policy": "edge",
            },
            "ipv6_access_config": {
                "network_tier": "PREMIUM",
                "name": "front6",
                "external_ipv6": "2001:db8::",
                "external_ipv6_prefix_length": "96",
                "set_public_ptr": True,
            },
        },
        {
            "network_attachment": f"{REGION}/networkAttachments/partner",
            "enable_vpc_scoped_dns": True,
            "service_class_id": "class",
        },
        {"network": "default", "subnetwork": "default", "vlan": 5, "parent_nic_name": "nic0"},
    ],
}
WITHOUT_THEM = WEB | {
    "confidential_instance_config": {"confidential_instance_type": "SEV_SNP"},
    "scheduling": {"on_host_maintenance": "TERMINATE"},
    "network_interface": [
        {"network": "default", "access_config": {}, "ipv6_access_config": {"network_tier": "PREMIUM"}},
        {"network_attachment": f"{REGION}/networkAttachments/partner"},
        {"network": "default", "subnetwork": "default", "vlan": 5},
    ],
}
IN_BETA = WEB | {
    "enable_display": True,
    "partner_metadata": PARTNER,
    "post_key_revocation_action_type": "SHUTDOWN",
    **scheduling(maintenance_interval="periodic", maintenance_freeze_duration_hours=8),
}


def test_what_v1_has_is_sent_to_v1(driver, sandbox):
    template = driver.create(TYPE, IN_V1)
    assert (versions(sandbox), template.warnings) == ({"v1"}, "")
    live = sandbox.api("GET", f"/compute/v1/{PATH}")["properties"]
    expected = {
        "localSsdEncryptionMode": "EPHEMERAL_KEY_ENCRYPTION",
        "privateIpv6GoogleAccess": "ENABLE_OUTBOUND_VM_ACCESS_TO_GOOGLE",
        "workloadIdentityConfig.identity": "spiffe://pool/ns/a/sa/b",
        "workloadIdentityConfig.identityCertificateEnabled": True,
        "workloadIdentityConfig.identityType": "AGENT_IDENTITY",
        "confidentialInstanceConfig.confidentialParavisorConfig.confidentialTpmType": "EPHEMERAL",
        "confidentialInstanceConfig.confidentialParavisorConfig.sevSnpIrqMode": "RESTRICTED",
        "scheduling.gracefulShutdown": {"enabled": True, "maxDuration": {"seconds": "300"}},
        "scheduling.preemptionNoticeDuration": {"seconds": "120"},
        "scheduling.skipGuestOsShutdown": True,
        "scheduling.hostErrorTimeoutSeconds": 120,
        "scheduling.exposeHostTopology": True,
        "scheduling.protectionTier": "PROTECTION_TIER_CAPACITY_OPTIMIZED",
        "disks.initializeParams.description": "Root",
        "disks.initializeParams.enableConfidentialCompute": True,
        "disks.initializeParams.onUpdateAction": "RECREATE_DISK",
        "disks.initializeParams.replicaZones": [f"projects/demo/zones/us-central1-{zone}" for zone in "ab"],
        "networkInterfaces.aliasIpv6Ranges": [{"ipCidrRange": "/96", "subnetworkRangeName": "pods"}],
        "networkInterfaces.accessConfigs.name": "front",
        "networkInterfaces.accessConfigs.ipCollection": f"{REGION}/publicDelegatedPrefixes/ours",
        "networkInterfaces.accessConfigs.publicPtrDomainName": "a.example.",
        "networkInterfaces.accessConfigs.setPublicPtr": True,
        "networkInterfaces.accessConfigs.securityPolicy": f"{REGION}/securityPolicies/edge",
        "networkInterfaces.ipv6AccessConfigs.name": "front6",
        "networkInterfaces.ipv6AccessConfigs.externalIpv6": "2001:db8::",
        "networkInterfaces.ipv6AccessConfigs.externalIpv6PrefixLength": 96,
        "networkInterfaces.ipv6AccessConfigs.setPublicPtr": True,
    }
    assert {path: dig(live, path) for path in expected} == expected
    _, attached, dynamic = live["networkInterfaces"]
    assert (attached["enableVpcScopedDns"], attached["serviceClassId"], dynamic["name"]) == (True, "class", "nic0.5")


def test_a_beta_argument_selects_the_beta_api(driver, sandbox):
    template = driver.create(TYPE, IN_BETA)
    assert [write["path"].split("/")[2] for write in sandbox.writes()] == ["beta"]
    live = sandbox.api("GET", f"/compute/beta/{PATH}", view="FULL")["properties"]
    assert live["displayDevice"] == {"enableDisplay": True}
    assert live["partnerMetadata"] == {"a.example.com": {"entries": {"name": "x", "size": 2}}}
    assert live["postKeyRevocationActionType"] == "SHUTDOWN"
    assert (
        live["scheduling"].items() >= {"maintenanceInterval": "PERIODIC", "maintenanceFreezeDurationHours": 8}.items()
    )
    assert "/compute/v1/" in template.state["self_link_unique"]
    respelled = {name: json.dumps(json.loads(text), indent=2) for name, text in PARTNER.items()}
    assert template.action(IN_BETA | {"partner_metadata": respelled}) == "none"


def test_beta_arguments_that_are_blank_leave_it_on_v1(driver, sandbox):
    driver.create(TYPE, WEB | {"enable_display": False, "partner_metadata": {}} | scheduling(maintenance_interval=""))
    assert versions(sandbox) == {"v1"}


@pytest.mark.parametrize(("made", "config"), [(IN_V1, WITHOUT_THEM), (IN_BETA, WEB | scheduling())], ids=["v1", "beta"])
def test_state_from_before_these_arguments_plans_nothing(driver, sandbox, made, config):
    template = forget_extras(driver.create(TYPE, made))
    sandbox.clear_requests()
    assert template.action(config) == "none"
    template.converge(config | {"timeouts": {"delete": "9m"}})
    assert not sandbox.writes()


@pytest.mark.parametrize("config", [IN_V1, IN_BETA], ids=["v1", "beta"])
def test_an_import_misses_no_value_of_either_api(driver, config):
    driver.create(TYPE, config)
    imported = driver.resource(TYPE).import_("web")
    assert (imported.action(config), imported.warnings) == ("none", "")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({"partner_metadata": PARTNER}, {"partner_metadata": {"a.example.com": '{"entries": {"size": 3}}'}}),
        (scheduling(skip_guest_os_shutdown=True), scheduling()),
        (scheduling(), scheduling(preemption_notice_duration={"seconds": 120})),
    ],
)
def test_an_edit_that_google_beta_ignores_replaces(driver, before, after):
    template = driver.create(TYPE, WEB | before)
    assert template.action(WEB | after) == "replace"
    assert "accepts edits to it and sends nothing" in template.warnings


def test_spelling_out_a_default_or_reordering_ranges_is_no_change(driver):
    ranges = [{"ip_cidr_range": "fd20:0:0:1:0:0:0:0/96"}, {"ip_cidr_range": "/100"}]
    template = driver.create(TYPE, WEB | nic(alias_ipv6_range=ranges))
    spelled = {
        "advanced_machine_features": {"performance_monitoring_unit": "STANDARD"},
        "private_ipv6_google_access": "INHERIT_FROM_SUBNETWORK",
        "local_ssd_encryption_mode": "STANDARD_ENCRYPTION",
        **scheduling(skip_guest_os_shutdown=False, host_error_timeout_seconds=0, graceful_shutdown={"enabled": False}),
        **nic(alias_ipv6_range=[ranges[1], {"ip_cidr_range": "fd20:0:0:1::/96"}]),
    }
    assert template.action(WEB | spelled) == "none"


@pytest.mark.parametrize(
    ("change", "severity", "message"),
    [
        ({"partner_metadata": {"a.example.com": "{"}}, "error", "JSON such as"),
        ({"partner_metadata": {"a.example.com": '{"size": 2}'}}, "error", "JSON such as"),
        ({"partner_metadata": {"A B": '{"entries": {}}'}}, "error", "domain name"),
        ({"disk": [BOOT, {"source": "zonal", "force_attach": True}]}, "error", "Only a regional disk"),
        ({"disk": [BOOT, {"source": "old", "description": "New"}]}, "error", "`description` describes a new one"),
        (nic(alias_ipv6_range={"ip_cidr_range": "10.0.0.0/24"}), "error", "an IPv6 range"),
        (nic(access_config={"public_ptr_domain_name": "a.", "set_public_ptr": False}), "error", "turns off"),
        (nic(parent_nic_name="eth0"), "error", "such as nic0"),
        (nic(service_class_id="class"), "warning", "needs a `network_attachment`"),
        (scheduling(host_error_timeout_seconds=100), "warning", "in steps of 30"),
        (scheduling(graceful_shutdown={"enabled": True, "max_duration": {"seconds": 4000}}), "warning", "1 to 3600"),
        (scheduling(provisioning_model="STANDARD", preemption_notice_duration={"seconds": 120}), "warning", "SPOT"),
        ({"enable_display": True, **nic(access_config={"ip_collection": "ours"})}, "warning", "beta API, which lacks"),
    ],
)
def test_validation(change, severity, message):
    assert message in text_of(problems(TYPE, WEB | change), severity)


@pytest.mark.parametrize("parent", ["nic0", UNKNOWN])
def test_two_parents_may_each_carry_the_same_vlan(parent):
    interfaces = [{"network": "a"}, {"network": "b"}, {"network": "c", "vlan": 5}]
    assert "Two interfaces on one VLAN" in text_of(
        problems(TYPE, WEB | {"network_interface": [*interfaces, {"network": "d", "vlan": 5}]})
    )
    named = {"network": "d", "vlan": 5, "parent_nic_name": parent}
    assert not problems(TYPE, WEB | {"network_interface": [*interfaces, named]})
