from ipaddress import ip_address, ip_network

import pytest

from stratiform.sandbox.compute.interface_rules import total_limit, vnic_limit
from tests.sandbox.compute.client import REGION, ZONE, nic

PUBLIC = [{"accessConfigs": [{}]}]
CONSTRAINT = "constraints/compute.vmExternalIpAccess"


def first(instance):
    return instance["networkInterfaces"][0]


def external(instance):
    return first(instance)["accessConfigs"][0].get("natIP")


@pytest.mark.parametrize(
    ("cpus", "vnics", "total"),
    [(1, 2, 2), (2, 2, 2), (4, 4, 4), (10, 10, 10), (12, 10, 11), (16, 10, 13), (96, 10, 16)],
)
def test_interface_limits(cpus, vnics, total):
    assert (vnic_limit(cpus), total_limit(cpus)) == (vnics, total)


def test_which_interfaces_may_go_together(compute):
    compute.separate_subnets("a", "b", "c")
    compute.subnet("b2", "b", "10.9.0.0/24")
    three = [nic("a"), nic("b"), nic("c")]
    assert "Too many" in compute.refused_vm(machine="n1-standard-2", networkInterfaces=three).message
    assert "distinct" in compute.failed_vm(networkInterfaces=[nic("a"), nic("a")])["message"]
    assert "only if nic0" in compute.failed_vm(networkInterfaces=[nic("a"), nic("b"), nic("b2")])["message"]
    assert "custom subnetmode" in compute.refused_vm(networkInterfaces=[{"network": "global/networks/a"}]).message
    assert "not in the network" in compute.refused_vm(networkInterfaces=[nic("a", network="global/networks/b")]).message
    elsewhere = {"subnetwork": "regions/us-east1/subnetworks/default"}
    assert "region us-central1" in compute.refused_vm(networkInterfaces=[elsewhere]).message
    assert compute.names(f"{ZONE}/instances") == compute.names(f"{ZONE}/disks") == []

    shared = compute.vm("shared", networkInterfaces=[nic("b"), nic("b2")])
    assert [one["networkIP"] for one in shared["networkInterfaces"]] == ["10.2.0.2", "10.9.0.2"]
    dynamic = compute.vm("dynamic", networkInterfaces=[nic("a"), nic("b"), nic("b2", vlan=7)])
    assert [one["name"] for one in dynamic["networkInterfaces"]] == ["nic0", "nic1", "nic1.7"]


def test_dynamic_interfaces_are_added_and_deleted_live(compute):
    compute.separate_subnets("a")
    path = compute.vm("live")["selfLink"]
    assert "dynamic" in compute.refusal("POST", f"{path}/addNetworkInterface", nic("a")).message
    assert compute.post(f"{path}/addNetworkInterface", nic("a", vlan=2))["networkInterfaces"][1]["name"] == "nic0.2"
    assert compute.refusal("POST", f"{path}/deleteNetworkInterface", networkInterfaceName="nic0").status == 400
    assert len(compute.post(f"{path}/deleteNetworkInterface", networkInterfaceName="nic0.2")["networkInterfaces"]) == 1


def test_a_subnet_fills_up_and_frees_again(compute):
    compute.network("tiny")
    compute.subnet("tiny", "tiny", "10.0.0.0/29")
    static = {"name": "kept", "addressType": "INTERNAL", "address": "10.0.0.3", **nic("tiny")}
    compute.post(f"{REGION}/addresses", static)
    taken = [first(compute.vm(name, networkInterfaces=[nic("tiny")]))["networkIP"] for name in "abc"]
    assert taken == ["10.0.0.2", "10.0.0.4", "10.0.0.5"]
    assert compute.failed_vm(networkInterfaces=[nic("tiny")])["code"] == "IP_SPACE_EXHAUSTED"
    clash = compute.failed_vm(networkInterfaces=[nic("tiny", networkIP="10.0.0.4")])
    assert clash["code"] == "IP_IN_USE_BY_ANOTHER_RESOURCE"
    for address in ("10.0.0.1", "10.0.0.6", "10.0.1.2", "ten"):
        assert address in compute.refused_vm(networkInterfaces=[nic("tiny", networkIP=address)]).message

    compute.write("DELETE", f"{ZONE}/instances/b")
    assert first(compute.vm("d", networkInterfaces=[nic("tiny")]))["networkIP"] == "10.0.0.4"
    user = compute.vm("e", networkInterfaces=[nic("tiny", networkIP="10.0.0.3")])
    assert compute.get(f"{REGION}/addresses/kept")["users"] == [user["selfLink"]]


def test_aliases_never_overlap(compute):
    compute.separate_subnets("a")

    def aliased(cidr):
        return [nic("a", aliasIpRanges=[{"ipCidrRange": cidr}])]

    blocks = [first(compute.vm(name, networkInterfaces=aliased("/30")))["aliasIpRanges"][0] for name in "ab"]
    assert blocks == [{"ipCidrRange": "10.1.0.4/30"}, {"ipCidrRange": "10.1.0.8/30"}]
    assert first(compute.vm("c", networkInterfaces=[nic("a")]))["networkIP"] == "10.1.0.12"
    assert "unused" in compute.refused_vm(networkInterfaces=aliased("10.1.0.9")).message
    assert "free" in compute.refused_vm(networkInterfaces=aliased("/25")).message


def test_a_stop_drops_an_ephemeral_address_and_keeps_a_static_one(compute):
    address = compute.post(f"{REGION}/addresses", {"name": "fixed"})
    pinned = [{"accessConfigs": [{"natIP": address["address"]}]}]
    static, ephemeral = compute.vm("static", networkInterfaces=pinned), compute.vm("roams", networkInterfaces=PUBLIC)
    assert external(compute.post(static["selfLink"] + "/stop")) == address["address"]
    assert external(compute.post(ephemeral["selfLink"] + "/stop")) is None
    restarted = compute.post(ephemeral["selfLink"] + "/start")
    assert external(restarted) not in (None, external(ephemeral), address["address"])
    assert first(restarted)["networkIP"] == first(ephemeral)["networkIP"]

    assert "in use" in compute.refused_vm(networkInterfaces=pinned).message
    assert "not found" in compute.refused_vm(networkInterfaces=[{"accessConfigs": [{"natIP": "192.0.2.1"}]}]).message
    assert compute.refusal("DELETE", address["selfLink"]).reason == "resourceInUseByAnotherResource"
    compute.post(static["selfLink"] + "/deleteAccessConfig", networkInterface="nic0", accessConfig="external-nat")
    assert compute.get(address["selfLink"])["status"] == "RESERVED"


def test_a_pointer_record_changes_without_the_address(compute):
    before = compute.vm("mail", networkInterfaces=PUBLIC)
    pointer = {"setPublicPtr": True, "publicPtrDomainName": "mail.example.com."}
    after = compute.post(before["selfLink"] + "/updateAccessConfig", pointer, networkInterface="nic0")
    assert first(after)["accessConfigs"] == [first(before)["accessConfigs"][0] | pointer]


def test_the_external_address_constraint(compute, sandbox):
    def set_policy(**rule):
        policy = {"constraint": CONSTRAINT, "listPolicy": rule}
        sandbox.api("POST", "/crm/v1/projects/demo:setOrgPolicy", {"policy": policy})

    set_policy(allowedValues=[f"projects/demo/{ZONE}/instances/bastion"])
    bastion = compute.vm("bastion", networkInterfaces=PUBLIC)
    refusal = compute.refused_vm(networkInterfaces=PUBLIC)
    assert (refusal.status, CONSTRAINT in refusal.message) == (412, True)

    set_policy(allValues="DENY")
    private = compute.vm("private")
    assert compute.refusal("POST", private["selfLink"] + "/addAccessConfig", {}, networkInterface="nic0").status == 412
    assert external(compute.post(bastion["selfLink"] + "/reset")) == external(bastion)


def test_an_interface_moves_only_while_stopped(compute):
    compute.separate_subnets("a")
    instance = compute.vm("mover")
    path, move = instance["selfLink"], nic("a", fingerprint=first(instance)["fingerprint"])
    assert (
        "TERMINATED"
        in compute.refusal("PATCH", f"{path}/updateNetworkInterface", move, networkInterface="nic0").message
    )
    compute.post(f"{path}/stop")
    moved = compute.write("PATCH", f"{path}/updateNetworkInterface", move, networkInterface="nic0")
    assert first(moved)["networkIP"] == "10.1.0.2"
    assert compute.refusal("PATCH", f"{path}/updateNetworkInterface", move, networkInterface="nic0").status == 412


def test_dual_stack(compute):
    compute.network("six", enableUlaInternalIpv6=True)
    inner = compute.subnet("inner", "six", "10.1.0.0/24", stackType="IPV4_IPV6", ipv6AccessType="INTERNAL")
    outer = compute.subnet("outer", "six", "10.2.0.0/24", stackType="IPV4_IPV6", ipv6AccessType="EXTERNAL")
    both = [nic(name, stackType="IPV4_IPV6") for name in ("inner", "outer")]
    private, public = compute.vm("both", networkInterfaces=both)["networkInterfaces"]
    assert ip_address(private["ipv6Address"]) in ip_network(inner["internalIpv6Prefix"])
    assert ip_address(public["ipv6AccessConfigs"][0]["externalIpv6"]) in ip_network(outer["externalIpv6Prefix"])
    assert "IPV4_ONLY" in compute.refused_vm(networkInterfaces=[{"stackType": "IPV4_IPV6"}]).message
