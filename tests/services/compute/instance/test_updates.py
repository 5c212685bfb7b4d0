"""Changes in place, and when they stop the VM."""

import base64

import pytest

from stratiform.values import UNKNOWN
from tests.services.compute.instance.world import IMAGE, STOP, VM, ZONE

KEY = base64.b64encode(bytes(range(32))).decode()
FRONT = {"subnetwork": "front"}
AFFINITY = {"key": "pool", "operator": "IN", "values": ["a"]}

LIVE = [
    ({"description": "New"}, ["PUT"]),
    ({"can_ip_forward": True}, ["PUT"]),
    ({"params": {"resource_manager_tags": {"tagKeys/1": "tagValues/2"}}}, ["PUT"]),
    ({"labels": {"a": "b"}}, ["setLabels"]),
    ({"metadata": {"a": "b"}}, ["setMetadata"]),
    ({"metadata": {}}, ["setMetadata"]),
    ({"tags": []}, ["setTags"]),
    ({"resource_policies": ["nightly"]}, ["addResourcePolicies"]),
    ({"resource_policies": ["weekly"]}, ["removeResourcePolicies", "addResourcePolicies"]),
    ({"resource_policies": []}, ["removeResourcePolicies"]),
    ({"scheduling": {"on_host_maintenance": "terminate", "automatic_restart": False}}, ["setScheduling"]),
    ({"boot_disk": {"auto_delete": False}}, ["setDiskAutoDelete"]),
    ({"boot_disk": {"initialize_params": {"size": 30, "labels": {"a": "b"}}}}, ["resize", "setLabels"]),
    ({"network_interface": FRONT | {"alias_ip_range": {"ip_cidr_range": "/28"}}}, ["updateNetworkInterface"]),
    ({"network_interface": FRONT | {"alias_ip_range": {"ip_cidr_range": "/27"}}}, ["updateNetworkInterface"] * 2),
    ({"network_interface": FRONT | {"igmp_query": "IGMP_QUERY_V2"}}, ["updateNetworkInterface"]),
    ({"network_interface": FRONT | {"access_config": {}}}, ["addAccessConfig"]),
    (
        {"network_interface": FRONT | {"access_config": {"public_ptr_domain_name": "a.example."}}},
        ["updateAccessConfig"],
    ),
    (
        {"network_interface": FRONT | {"access_config": {"network_tier": "STANDARD"}}},
        ["deleteAccessConfig", "addAccessConfig"],
    ),
    ({"deletion_protection": True}, ["setDeletionProtection"]),
]
STOPPED = [
    ({"machine_type": "n2-standard-8"}, "setMachineType"),
    ({"min_cpu_platform": "Intel Ice Lake"}, "setMinCpuPlatform"),
    ({"enable_display": True}, "updateDisplayDevice"),
    ({"service_account": {"scopes": ["storage-ro"]}}, "setServiceAccount"),
    ({"shielded_instance_config": {"enable_secure_boot": True}}, "updateShieldedInstanceConfig"),
    ({"advanced_machine_features": {"threads_per_core": 1}}, "PUT"),
    ({"scheduling": {"node_affinities": AFFINITY}}, "setScheduling"),
    ({"network_interface": {"subnetwork": "back", "network_ip": "10.2.0.9"}}, "updateNetworkInterface"),
    ({"network_interface": {"network": "default"}}, "updateNetworkInterface"),
]


@pytest.fixture
def config(world):
    return world.config(network_interface=FRONT)


@pytest.fixture
def vm(world, driver, config):
    made = driver.create(VM, config)
    world.verbs()
    return made


def test_changes_that_leave_the_vm_running(world, vm, config):
    for edit, verbs in LIVE:
        vm.converge(config | edit)
        assert world.verbs() == verbs, edit


def test_changes_that_stop_the_vm_do_so_only_when_allowed(world, vm, config):
    for edit, verb in STOPPED:
        vm.apply(config | edit | {"labels": {"not": "sent"}})
        assert "allow_stopping_for_update" in vm.errors and "The apply will refuse it" in vm.warnings
        assert world.verbs() == [], edit
        config |= edit
        vm.converge(config | STOP)
        assert world.verbs() == ["stop", verb, "start"], edit


def test_a_permission_that_has_left_the_configuration_no_longer_counts(world, vm, config):
    vm.converge(config | STOP)
    assert vm.action(config) == "none"
    # The plan at apply may turn out empty, and must then agree with this one.
    assert vm.plan(config | {"description": UNKNOWN}).planned["allow_stopping_for_update"] is True
    assert "allow_stopping_for_update" in vm.apply(config | {"enable_display": True}).errors
    assert world.verbs() == []


def test_several_changes_share_one_stop_and_the_new_address_reaches_state(world, driver):
    config = world.config(**STOP)
    vm = driver.create(VM, config)
    world.verbs()
    edited = config | {"machine_type": "n2-standard-8", "enable_display": True, "tags": ["a"]}
    planned = vm.plan(edited).planned["network_interface"][0]
    assert planned["access_config"][0]["nat_ip"] is UNKNOWN and planned["network_ip"] is not UNKNOWN
    vm.apply(edited)
    assert world.verbs() == ["setTags", "stop", "setMachineType", "updateDisplayDevice", "start"]
    address = world.vm()["networkInterfaces"][0]["accessConfigs"][0]["natIP"]
    assert vm.state["network_interface"][0]["access_config"][0]["nat_ip"] == address


def test_a_stopped_vm_is_changed_without_permission_and_stays_stopped(world, vm, config):
    world.do("POST", f"{ZONE}/instances/vm/stop")
    world.verbs()
    vm.converge(config | {"machine_type": "n2-standard-8"})
    assert world.verbs() == ["setMachineType"]


def test_desired_status_is_reached_from_any_other_and_at_create(world, driver, config):
    vm = driver.create(VM, config | {"desired_status": "TERMINATED"})
    assert world.verbs()[-1] == "stop"
    for status, verbs in [("SUSPENDED", ["start", "suspend"]), ("RUNNING", ["resume"])]:
        vm.converge(config | {"desired_status": status})
        assert (world.verbs(), vm.state["current_status"]) == (verbs, status)
    vm.converge(config | {"desired_status": "TERMINATED", "machine_type": "n2-standard-8"})
    assert world.verbs() == ["stop", "setMachineType"]


def test_a_failed_change_starts_the_vm_again(world, vm, config, sandbox):
    sandbox.fault(method="POST", path="setMachineType", action="fail_operation", times=1)
    assert vm.apply(config | STOP | {"machine_type": "n2-standard-8"}).errors
    assert (world.vm()["status"], vm.state["machine_type"]) == ("RUNNING", "n2-standard-4")


def test_a_failed_start_shows_in_the_next_plan(world, vm, config, sandbox):
    edited = config | STOP | {"machine_type": "n2-standard-8"}
    sandbox.fault(method="POST", path="/start", action="fail_operation", times=1)
    assert vm.apply(edited).errors
    vm.converge(edited)
    assert world.vm()["status"] == "RUNNING"
    world.do("POST", f"{ZONE}/instances/vm/stop")
    assert vm.action(edited) == "none"


def test_every_verb_ends_well_when_its_operation_cannot_be_polled(world, vm, config, sandbox):
    world.disk("data")
    for edit, _ in (*LIVE[:5], *STOPPED[:7]):
        config |= edit
    config["network_interface"] = {"subnetwork": "back", "access_config": {}}
    config |= {"attached_disk": {"source": "data"}, "boot_disk": {"initialize_params": {"size": 30}}}
    sandbox.fault(path="/operations/", action="error", status=403)
    vm.converge(config | STOP | {"timeouts": {"update": "2m"}})
    assert (world.vm()["status"], world.subnets(), world.external()) == ("RUNNING", ["back"], [True])


def test_a_stale_fingerprint_is_read_again(world, vm, config, sandbox):
    sandbox.fault(method="POST", path="setMetadata", action="error", status=412, message="Stale fingerprint", times=1)
    vm.converge(config | {"metadata": {"a": "b"}})
    assert world.metadata() == {"a": "b"}


def test_a_moved_interface_gets_addresses_of_its_new_subnet(world, driver):
    world.network("front", 9, project="host")
    interface = {"subnetwork": "front", "alias_ip_range": {"ip_cidr_range": "/28"}}
    config = world.config(network_interface=interface, **STOP)
    vm = driver.create(VM, config)
    assert vm.action(config | {"network_interface": interface | {"network_ip": "10.1.0.99"}}) == "replace"
    vm.converge(config | {"network_interface": interface | {"subnetwork_project": "host"}})
    (moved,) = vm.state["network_interface"]
    assert moved["network"].endswith("/host/global/networks/front")
    assert moved["network_ip"].startswith("10.9.") and moved["alias_ip_range"][0]["ip_cidr_range"].startswith("10.9.")


def test_an_interface_gains_ipv6_in_place(world, driver):
    world.subnet("dual", "front", 8, stackType="IPV4_IPV6", ipv6AccessType="EXTERNAL")
    config = world.config(network_interface={"subnetwork": "dual"})
    vm = driver.create(VM, config)
    made = world.vm()["id"]
    dual = {"subnetwork": "dual", "stack_type": "IPV4_IPV6", "ipv6_access_config": {"network_tier": "PREMIUM"}}
    vm.converge(config | {"network_interface": dual})
    assert vm.state["network_interface"][0]["ipv6_access_config"][0]["external_ipv6"]
    assert world.vm()["id"] == made


def test_only_the_disk_that_changed_is_detached(world, driver, config):
    for name in "abc":
        world.disk(name)
    a, b, c = ({"source": name} for name in "abc")
    vm = driver.create(VM, config | {"attached_disk": [a | {"device_name": "first"}, b]})
    world.verbs()
    for disks, verbs in [
        ([b, a], []),
        ([c, b, a], ["attachDisk"]),
        ([b, a], ["detachDisk"]),
        ([b | {"mode": "READ_ONLY"}, a], ["detachDisk", "attachDisk"]),
    ]:
        vm.converge(config | {"attached_disk": disks})
        assert world.verbs() == verbs, disks
    assert [disk["device_name"] for disk in vm.state["attached_disk"]][1] == "first"


def test_a_vm_with_its_own_disk_key_is_started_with_it(world, driver, config):
    config |= STOP | {"boot_disk": {"disk_encryption_key_raw": KEY, "initialize_params": {"image": IMAGE}}}
    vm = driver.create(VM, config)
    vm.converge(config | {"machine_type": "n2-standard-8"})
    assert (world.verbs()[-1], world.vm()["status"]) == ("startWithEncryptionKey", "RUNNING")


def test_a_disk_that_would_shrink_fails_only_the_apply_so_that_a_destroy_can_plan(world, vm, config):
    smaller = config | {"boot_disk": {"initialize_params": {"size": 10}}, "description": "edited"}
    assert vm.action(smaller) == "update" and "It has 20 GB" in vm.warnings
    assert "It has 20 GB" in vm.apply(smaller).errors
    assert world.verbs() == []


def test_spelling_out_what_google_leaves_unsaid_is_no_change(vm, config):
    spelled = {
        "reservation_affinity": {"type": "ANY_RESERVATION"},
        "network_performance_config": {"total_egress_bandwidth_tier": "DEFAULT"},
    }
    assert vm.action(config | spelled) == "none"
    vm.converge(config | spelled | {"description": "edited"})
    assert vm.action(config | {"reservation_affinity": {"type": "NO_RESERVATION"}}) == "replace"


def test_no_cards_keeps_the_gpus_and_says_so(world, driver):
    t4 = {"type": "nvidia-tesla-t4", "count": 1}
    config = world.config(machine_type="n1-standard-4", scheduling={"on_host_maintenance": "TERMINATE"})
    undecided = driver.resource(VM).plan(config | {"guest_accelerator": t4 | {"count": UNKNOWN}})
    assert undecided.planned["guest_accelerator"] is UNKNOWN
    vm = driver.create(VM, config | {"guest_accelerator": t4})
    assert vm.action(config | {"guest_accelerator": t4 | {"count": 0}}) == "none"
    assert "keeps its GPUs" in vm.warnings


def test_a_protected_vm_is_not_deleted(world, vm, config):
    vm.converge(config | {"deletion_protection": True})
    world.verbs()
    assert "set `deletion_protection` to false" in vm.destroy().errors
    assert world.verbs() == []
    vm.converge(config | {"deletion_protection": False})
    assert vm.destroy().state is None
