"""Edits to a VM's lists: unchanged members stay attached, and a refused edit leaves the list as it was."""

import pytest

from tests.services.compute.instance.world import PROJECT, VM, ZONE

NINE, TEN, ELEVEN = "10.1.9.0/24", "10.1.10.0/24", "10.1.11.0/24"
POLICY = "projects/demo/regions/us-central1/resourcePolicies/"


def interface(**more):
    return {"network_interface": {"subnetwork": "front", **more}}


def aliases(*ranges):
    return interface(alias_ip_range=[{"ip_cidr_range": each} for each in ranges])


def ranges_of(interface):
    return [alias["ipCidrRange"] for alias in interface.get("aliasIpRanges", ())]


@pytest.mark.parametrize(
    ("old", "new", "sent"),
    [
        ([NINE], [NINE, TEN], [[NINE, TEN]]),
        ([NINE, TEN], [TEN], [[TEN]]),
        ([NINE, TEN], [ELEVEN, TEN], [[TEN], [ELEVEN, TEN]]),
        ([NINE, TEN], [TEN, NINE], []),
        ([NINE], ["/28", "/24"], [["/28", NINE]]),
        ([NINE], ["/24", NINE], [["/24", NINE]]),
        (["10.1.9.5"], ["10.1.9.6", "10.1.9.5"], [["10.1.9.6", "10.1.9.5/32"]]),
    ],
)
def test_an_alias_range_that_does_not_change_never_leaves_the_vm(world, driver, sandbox, old, new, sent):
    config = world.config()
    vm = driver.create(VM, config | aliases(*old))
    world.verbs()
    vm.converge(config | aliases(*new))
    assert [ranges_of(write["body"]) for write in sandbox.writes()] == sent


@pytest.mark.parametrize("new", [[NINE, TEN, "10.77.0.0/24"], [NINE, "10.77.0.0/24"]])
def test_a_refused_alias_range_leaves_the_old_ones(world, driver, new):
    config = world.config()
    vm = driver.create(VM, config | aliases(NINE, TEN))
    assert "10.77.0.0/24" in vm.apply(config | aliases(*new)).errors
    assert ranges_of(world.vm()["networkInterfaces"][0]) == [NINE, TEN]
    assert vm.action(config | aliases(NINE, TEN)) == "none"


@pytest.mark.parametrize("reserved", [True, False])
def test_a_refused_external_address_leaves_the_vm_with_one(world, driver, reserved):
    world.do("POST", f"{PROJECT}/regions/us-central1/addresses", {"name": "fixed", "address": "203.0.113.7"})
    config = world.config()
    vm = driver.create(VM, config | interface(access_config={"nat_ip": "203.0.113.7"} if reserved else {}))
    assert "was not found" in vm.apply(config | interface(access_config={"nat_ip": "203.0.113.99"})).errors
    (access,) = world.vm()["networkInterfaces"][0]["accessConfigs"]
    assert (access["natIP"] == "203.0.113.7") is reserved
    assert ("nic0 has a new external address" in vm.warnings) is not reserved
    assert vm.state["network_interface"][0]["access_config"][0]["nat_ip"] == access["natIP"]


def test_a_changed_access_config_keeps_its_name(world, driver):
    named = [{"network": "global/networks/default", "accessConfigs": [{"name": "Ours", "type": "ONE_TO_ONE_NAT"}]}]
    config = world.config(template=world.template(networkInterfaces=named), merge_with_template=True)
    driver.create(VM, config).converge(config | {"network_interface": {"access_config": {"network_tier": "STANDARD"}}})
    (access,) = world.vm()["networkInterfaces"][0]["accessConfigs"]
    assert (access["name"], access["networkTier"]) == ("Ours", "STANDARD")


def data_disks(world):
    disks = world.vm()["disks"][1:]
    return {disk["source"].rpartition("/")[2]: (disk["deviceName"], disk["mode"], disk["autoDelete"]) for disk in disks}


def test_a_refused_disk_leaves_the_old_disks_attached(world, driver):
    for name in "abc":
        world.disk(name)
    config = world.config(attached_disk=[{"source": "a"}, {"source": "b", "mode": "READ_ONLY"}])
    vm = driver.create(VM, config)
    before = data_disks(world)
    assert "missing" in vm.apply(config | {"attached_disk": [{"source": "c"}, {"source": "missing"}]}).errors
    assert data_disks(world) == before
    assert vm.action(config) == "none"


def test_a_disk_that_changes_its_mode_keeps_its_other_settings(world, driver):
    world.disk("a")
    config = world.config(attached_disk={"source": "a", "device_name": "data"})
    vm = driver.create(VM, config)
    world.do("POST", f"{ZONE}/instances/vm/setDiskAutoDelete", deviceName="data", autoDelete=True)
    vm.converge(config | {"attached_disk": {"source": "a", "mode": "READ_ONLY"}})
    assert data_disks(world) == {"a": ("data", "READ_ONLY", True)}


def policies(world):
    return [link.rpartition("/")[2] for link in world.vm().get("resourcePolicies", ())]


def test_a_refused_resource_policy_leaves_the_old_one(world, driver, sandbox):
    config = world.config(resource_policies=["nightly"])
    vm = driver.create(VM, config)
    sandbox.fault(method="POST", path="addResourcePolicies", action="error", status=400, times=1)
    assert vm.apply(config | {"resource_policies": ["weekly"]}).errors
    assert policies(world) == ["nightly"]


def test_a_resource_policy_that_does_not_change_never_leaves_the_vm(world, driver, sandbox):
    config = world.config(resource_policies=["nightly"])
    vm = driver.create(VM, config)
    world.do("POST", f"{ZONE}/instances/vm/addResourcePolicies", {"resourcePolicies": [f"{POLICY}spread"]})
    world.verbs()
    vm.converge(config)
    assert (world.verbs(), policies(world)) == (["removeResourcePolicies"], ["nightly"])


def test_a_list_that_cannot_be_put_back_is_named(world, driver, sandbox):
    config = world.config(resource_policies=["nightly"])
    vm = driver.create(VM, config)
    sandbox.fault(method="POST", path="addResourcePolicies", action="error", status=400)
    assert "could not be undone" in vm.apply(config | {"resource_policies": ["weekly"]}).warnings
    assert vm.state["resource_policies"] == []


def test_the_key_of_an_imported_vms_disk_is_only_recorded(world, driver):
    key = "SGVsbG8gZnJvbSBHb29nbGUgQ2xvdWQgUGxhdGZvcm0="
    world.disk("secret", diskEncryptionKey={"rawKey": key})
    config = world.config(attached_disk={"source": "secret", "disk_encryption_key_raw": key})
    driver.create(VM, config)
    world.verbs()
    imported = driver.resource(VM).import_("vm").converge(config)
    assert (imported.state["attached_disk"][0]["disk_encryption_key_raw"], world.verbs()) == (key, [])
