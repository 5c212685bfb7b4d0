"""The arguments of a VM that hashicorp/google 7.33.0 lacks."""

import json

import pytest

from stratiform.values import dig
from tests.services.compute.extras import forget_extras, versions
from tests.services.compute.instance.world import IMAGE, MERGE, STOP, VM, ZONE

PUBLIC = {"subnetwork": "front", "access_config": {}}


def partner(**namespaces):
    return {"partner_metadata": {name: json.dumps({"entries": entries}) for name, entries in namespaces.items()}}


def entries(world):
    return {name: each["entries"] for name, each in world.beta_vm().get("partnerMetadata", {}).items()}


def access(world, key="accessConfigs"):
    return world.vm()["networkInterfaces"][0][key][0]


@pytest.fixture
def dual(world):
    """An interface in a subnet that has external IPv6 addresses. The subnet `dual-b` has them too."""
    for number, name in enumerate(("dual", "dual-b"), 11):
        world.subnet(name, "front", number, stackType="IPV4_IPV6", ipv6AccessType="EXTERNAL")
    return {"subnetwork": "dual", "stack_type": "IPV4_IPV6"}


def test_scheduling_changes_on_a_running_vm(world, driver):
    config = world.config(**STOP)
    vm = driver.create(VM, config)
    for name, value, key, sent in [
        ("graceful_shutdown", {"enabled": True}, "gracefulShutdown", {"enabled": True}),
        ("graceful_shutdown", {"enabled": False}, "gracefulShutdown", {"enabled": False}),
        ("preemption_notice_duration", {"seconds": 120}, "preemptionNoticeDuration", {"seconds": "120"}),
        ("preemption_notice_duration", {"seconds": 0}, "preemptionNoticeDuration", None),
        ("host_error_timeout_seconds", 120, "hostErrorTimeoutSeconds", 120),
        ("host_error_timeout_seconds", 0, "hostErrorTimeoutSeconds", None),
        ("skip_guest_os_shutdown", True, "skipGuestOsShutdown", True),
        ("maintenance_interval", "PERIODIC", "maintenanceInterval", "PERIODIC"),
    ]:
        world.verbs()
        vm.converge(config | {"scheduling": {name: value}})
        assert (world.verbs(), world.beta_vm()["scheduling"].get(key)) == (["setScheduling"], sent)


def test_settings_that_need_a_stop(world, driver):
    config = world.config()
    vm = driver.create(VM, config)
    config |= {
        "private_ipv6_google_access": "ENABLE_OUTBOUND_VM_ACCESS_TO_GOOGLE",
        "scheduling": {"expose_host_topology": True, "protection_tier": "PROTECTION_TIER_CAPACITY_OPTIMIZED"},
    }
    assert "needs the VM stopped" in vm.apply(config).errors
    vm.converge(config | STOP)
    live = world.vm()
    assert (live["status"], live["privateIpv6GoogleAccess"]) == ("RUNNING", config["private_ipv6_google_access"])
    assert live["scheduling"]["exposeHostTopology"] is True
    assert live["scheduling"]["protectionTier"] == "PROTECTION_TIER_CAPACITY_OPTIMIZED"


def test_settings_of_a_new_vm(world, driver):
    parameters = {"image": IMAGE, "description": "Root", "on_update_action": "RECREATE_DISK"}
    config = world.config(
        erase_windows_vss_signature=True,
        local_ssd_encryption_mode="EPHEMERAL_KEY_ENCRYPTION",
        workload_identity_config={"identity": "spiffe://pool/ns/a/sa/b"},
        boot_disk={"initialize_params": parameters},
    )
    world.verbs()
    vm = driver.create(VM, config)
    [insert], live = world.sandbox.writes(), world.beta_vm()
    assert insert["body"]["eraseWindowsVssSignature"] is True
    assert dig(insert["body"], "disks.initializeParams.onUpdateAction") == "RECREATE_DISK"
    assert world.sandbox.api("GET", f"{ZONE}/disks/vm")["description"] == "Root"
    assert live["localSsdEncryptionMode"] == "EPHEMERAL_KEY_ENCRYPTION"
    assert live["workloadIdentityConfig"] == {"identity": "spiffe://pool/ns/a/sa/b"}
    assert vm.state["network_interface"][0]["mac_address"] == live["networkInterfaces"][0]["macAddress"]
    assert vm.action(config | {"workload_identity_config": {"identity": "spiffe://pool/ns/a/sa/c"}}) == "replace"


def test_partner_metadata_replaces_the_templates_and_changes_in_place(world, driver):
    inherited = {"a": {"entries": {"old": 1}}, "template": {"entries": {"x": 1}}}
    config = world.config(template=world.template(version="beta", partnerMetadata=inherited))
    vm = driver.create(VM, config | partner(a={"deep": {"x": 1, "y": [2]}, "z": "é"}, b={"x": 1}))
    assert entries(world) == {"a": {"deep": {"x": 1, "y": [2]}, "z": "é"}, "b": {"x": 1}}
    world.verbs()
    vm.converge(config | partner(a={"deep": {"y": [3]}}))
    assert (world.verbs(), entries(world)) == (["patchPartnerMetadata"], {"a": {"deep": {"y": [3]}}})
    vm.converge(config)
    assert entries(world) == {"a": {"deep": {"y": [3]}}}
    vm.converge(config | partner())
    assert entries(world) == {}


def test_a_namespace_is_removed_only_after_a_plan_has_shown_it(world, driver):
    config = world.config(template=world.template(version="beta", partnerMetadata={"theirs": {"entries": {"x": 1}}}))
    vm = driver.create(VM, config)
    config |= partner(ours={"y": 2})
    assert not vm.apply(config).errors
    assert entries(world).keys() == {"theirs", "ours"}
    assert "theirs" in vm.plan(config).changes[0].old


@pytest.mark.parametrize("merge", [{}, MERGE], ids=["plain", "merged"])
def test_the_security_policy_is_set_at_create_and_outlives_the_address(world, driver, merge):
    config = world.config(**merge)
    vm = driver.create(VM, config | {"network_interface": PUBLIC | {"security_policy": "edge"}})
    assert access(world)["securityPolicy"].endswith("projects/demo/regions/us-central1/securityPolicies/edge")
    vm.converge(config | {"network_interface": PUBLIC | {"security_policy": "strict"}})
    assert dig(vm.state, "network_interface.access_config.security_policy").endswith("/strict")
    vm.converge(config | {"network_interface": PUBLIC | {"access_config": {"network_tier": "STANDARD"}}})
    assert (access(world)["networkTier"], access(world)["securityPolicy"][-7:]) == ("STANDARD", "/strict")


def test_a_security_policy_needs_an_external_address(world, driver):
    config = world.config(network_interface={"subnetwork": "front"})
    vm = driver.create(VM, config)
    guarded = {"subnetwork": "front", "security_policy": "edge"}
    world.verbs()
    assert "no address for its security_policy" in vm.apply(config | {"network_interface": guarded}).errors
    assert not world.verbs()
    vm.converge(config | {"network_interface": guarded | {"access_config": {}}})
    assert access(world)["securityPolicy"].endswith("/edge")


def test_the_reverse_record_comes_and_goes_with_the_address_kept(world, driver):
    config = world.config()
    vm = driver.create(VM, config | {"network_interface": PUBLIC})
    address = access(world)["natIP"]
    for given, record in [
        ({"public_ptr_domain_name": "a.example."}, (True, "a.example.")),
        ({"set_public_ptr": False}, (False, None)),
    ]:
        vm.converge(config | {"network_interface": PUBLIC | {"access_config": given}})
        live = access(world)
        assert (live["natIP"], live.get("setPublicPtr", False), live.get("publicPtrDomainName")) == (address, *record)
    vm.converge(config | {"network_interface": PUBLIC | {"access_config": {"name": "mine", "ip_collection": "ours"}}})
    assert (access(world)["name"], access(world)["ipCollection"][-5:]) == ("mine", "/ours")


def test_ipv6_alias_ranges_change_in_place_and_follow_a_move(world, driver, dual):
    def ranges():
        return [each["ipCidrRange"] for each in world.vm()["networkInterfaces"][0].get("aliasIpv6Ranges", ())]

    def config(*sizes, **more):
        return base | {"network_interface": dual | more | {"alias_ipv6_range": [{"ip_cidr_range": s} for s in sizes]}}

    base = world.config(**STOP)
    vm = driver.create(VM, config("/96", "/100", security_policy="edge"))
    kept = ranges()[0]
    world.verbs()
    vm.converge(config("/104", "/96"))
    assert world.verbs() == ["updateNetworkInterface"] * 2
    assert kept in ranges() and sorted(each.partition("/")[2] for each in ranges()) == ["104", "96"]
    vm.converge(config("/96", subnetwork="dual-b"))
    assert len(ranges()) == 1 and kept not in ranges()
    assert access(world, "ipv6AccessConfigs")["securityPolicy"].endswith("/edge")


def test_state_from_before_these_arguments_plans_nothing(world, driver, dual):
    scheduling = {"automatic_restart": True}
    before = world.config(
        scheduling=scheduling,
        boot_disk={"initialize_params": {"image": IMAGE}},
        network_interface=dual | {"access_config": {}},
    )
    made = before | {
        **partner(a={"x": 1}),
        "local_ssd_encryption_mode": "EPHEMERAL_KEY_ENCRYPTION",
        "private_ipv6_google_access": "ENABLE_OUTBOUND_VM_ACCESS_TO_GOOGLE",
        "workload_identity_config": {"identity": "spiffe://pool/ns/a/sa/b"},
        "scheduling": scheduling | {"graceful_shutdown": {"enabled": True}, "maintenance_interval": "PERIODIC"},
        "boot_disk": {"initialize_params": {"image": IMAGE, "description": "Root"}},
        "network_interface": dual
        | {"access_config": {"name": "mine"}, "security_policy": "edge", "alias_ipv6_range": {"ip_cidr_range": "/96"}},
    }
    vm = forget_extras(driver.create(VM, made))
    world.verbs()
    assert (vm.action(before), vm.warnings, versions(world.sandbox)) == ("none", "", {"v1"})
    assert vm.state["workload_identity_config"][0]["identity"] == "spiffe://pool/ns/a/sa/b"
    assert driver.resource(VM).import_("vm").converge(made).state["partner_metadata"]
    assert not world.verbs()
