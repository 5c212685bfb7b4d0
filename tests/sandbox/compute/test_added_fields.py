"""Fields of VMs and subnetworks that hashicorp/google 7.33.0 has no argument for."""

from ipaddress import ip_network

import pytest

from tests.sandbox.compute.client import REGION, ROOT, ZONE, nic

VM = f"{ZONE}/instances/vm"
DUAL = {"stackType": "IPV4_IPV6"}
PODS = {"rangeName": "pods", "ipVersion": "IPV6"}


def test_ipv6_aliases_come_from_an_ipv6_secondary_range_and_do_not_overlap(compute):
    compute.network("net", enableUlaInternalIpv6=True)
    subnet = compute.subnet("sub", "net", "10.0.0.0/24", **DUAL, ipv6AccessType="INTERNAL", secondaryIpRanges=[PODS])
    pods = ip_network(subnet["secondaryIpRanges"][0]["ipCidrRange"])
    assert pods.prefixlen == 64 and pods != ip_network(subnet["ipv6CidrRange"])
    interface = nic("sub", **DUAL, aliasIpv6Ranges=[{"ipCidrRange": "/96", "subnetworkRangeName": "pods"}])
    made = [compute.vm(name, networkInterfaces=[interface])["networkInterfaces"][0] for name in ("one", "two")]
    one, two = (ip_network(each["aliasIpv6Ranges"][0]["ipCidrRange"]) for each in made)
    assert one.subnet_of(pods) and two.subnet_of(pods) and not one.overlaps(two)


def test_an_internal_ipv6_secondary_range_needs_a_network_with_ipv6(compute):
    compute.network("net")
    body = {"name": "sub", "network": "global/networks/net", "ipCidrRange": "10.0.0.0/24", "secondaryIpRanges": [PODS]}
    assert "enableUlaInternalIpv6" in compute.refusal("POST", f"{REGION}/subnetworks", body).message


def test_a_security_policy_is_set_and_removed(compute):
    compute.vm("vm", networkInterfaces=[{"accessConfigs": [{}]}])
    policy = f"{ROOT}{REGION}/securityPolicies/edge"
    for body, expected in [({"securityPolicy": policy}, policy), ({}, None)]:
        vm = compute.post(f"{VM}/setSecurityPolicy", {"networkInterfaces": ["nic0"], **body})
        assert vm["networkInterfaces"][0]["accessConfigs"][0].get("securityPolicy") == expected


def test_a_patch_of_partner_metadata_merges_and_a_null_removes(beta):
    beta.vm("vm", partnerMetadata={"a.example": {"entries": {"x": 1}}, "b.example": {"entries": {"y": 2}}})
    beta.post(
        f"{VM}/patchPartnerMetadata", {"partnerMetadata": {"a.example": {"entries": {"z": 3}}, "b.example": None}}
    )
    assert beta.get(f"{VM}/getPartnerMetadata")["partnerMetadata"] == {"a.example": {"entries": {"x": 1, "z": 3}}}


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"scheduling": {"hostErrorTimeoutSeconds": 100}}, "steps of 30"),
        ({"networkInterfaces": [{"enableVpcScopedDns": True}]}, "needs a networkAttachment"),
        ({"networkInterfaces": [{"accessConfigs": [{"publicPtrDomainName": "a.example."}]}]}, "setPublicPtr"),
    ],
)
def test_refusals(compute, fields, message):
    assert message in compute.refused_vm(**fields).message
