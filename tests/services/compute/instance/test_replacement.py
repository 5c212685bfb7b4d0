"""What does and does not replace a VM."""

import pytest

from stratiform.values import UNKNOWN
from tests.services.compute.instance.world import MERGE, PROJECT, STOP, VM, subnet

FRONT = {"subnetwork": "front"}
BLOCKS = (
    *("boot_disk", "attached_disk", "scratch_disk", "network_interface", "guest_accelerator", "scheduling", "params"),
    *("service_account", "shielded_instance_config", "advanced_machine_features", "confidential_instance_config"),
    *("reservation_affinity", "network_performance_config", "instance_encryption_key"),
)


def test_an_unknown_block_never_replaces(world, driver):
    config = world.config(network_interface=FRONT)
    vm = driver.create(VM, config)
    for edit in (*({name: UNKNOWN} for name in BLOCKS), {"boot_disk": {"initialize_params": UNKNOWN}}):
        assert vm.action(config | edit) == "update", edit
    assert "An unknown block may need a replacement" in vm.warnings
    assert vm.action(config | {"hostname": UNKNOWN}) == "replace"


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("scratch_disk", {"interface": "NVME"}),
        ("boot_disk", {"initialize_params": {"image": "debian-11"}}),
        ("network_interface", [FRONT, {"subnetwork": "back"}]),
        ("merge_with_template", False),
    ],
)
def test_an_unknown_that_turns_out_to_need_a_replacement_stops_the_apply(world, driver, name, value):
    config = world.config(network_interface=FRONT, merge_with_template=name == "merge_with_template")
    vm = driver.create(VM, config)
    world.verbs()
    edited = config | {"description": "edited", name: value}
    vm.apply(edited, planned_with=edited | {name: UNKNOWN})
    assert "needs a replacement that the plan did not show" in vm.errors
    assert world.verbs() == []
    assert vm.action(edited) == "replace"


def test_an_unknown_block_that_can_change_in_place_is_applied(world, driver):
    config = world.config(network_interface=FRONT)
    vm, made = driver.create(VM, config), world.vm()["id"]
    edited = config | {"network_interface": FRONT | {"access_config": {}}}
    assert not vm.apply(edited, planned_with=config | {"network_interface": UNKNOWN}).errors
    assert (world.external(), world.vm()["id"]) == ([True], made)


@pytest.mark.parametrize("how", ["imported", "adopted"])
def test_an_omitted_argument_never_replaces_a_vm_that_someone_else_made(world, driver, how):
    config = world.config(network_interface=FRONT)
    fixed = {
        "hostname": "db.example.com",
        "key_revocation_action_type": "STOP",
        "metadata_startup_script": "echo own",
        "scratch_disk": {"interface": "NVME"},
        "boot_disk": {"device_name": "root", "initialize_params": {"image": "debian-11", "type": "pd-balanced"}},
        "network_interface": FRONT | {"network_ip": "10.1.0.9", "nic_type": "GVNIC"},
        "scheduling": {"preemptible": True, "automatic_restart": False, "on_host_maintenance": "TERMINATE"},
        "reservation_affinity": {"type": "NO_RESERVATION"},
    }
    vm = driver.create(VM, config | fixed)
    vm.private = b""
    vm = driver.resource(VM).import_("vm") if how == "imported" else vm
    world.verbs()
    vm.converge(config).converge(config | {"description": "edited"})
    assert world.verbs() == ["PUT"]


@pytest.mark.parametrize("merge", [{}, MERGE])
@pytest.mark.parametrize("host", [{"subnetwork": subnet("front", "host")}, FRONT | {"subnetwork_project": "host"}])
def test_a_short_subnet_name_is_not_another_projects(world, driver, host, merge):
    world.network("front", 9, project="host")
    config = world.config(**STOP, **merge)
    vm = driver.create(VM, config | {"network_interface": host})
    assert vm.action(config | {"network_interface": host | {"network": "front"}}) == "none"
    vm.converge(config | {"network_interface": FRONT})
    assert world.vm()["networkInterfaces"][0]["subnetwork"].endswith(subnet("front"))
    vm.converge(config | {"network_interface": host})
    assert world.vm()["networkInterfaces"][0]["subnetwork"].endswith(subnet("front", "host"))


def test_a_short_network_name_is_not_another_projects(world, driver):
    world.do("POST", "/compute/v1/projects/host/global/networks", {"name": "auto", "autoCreateSubnetworks": True})
    world.do("POST", f"{PROJECT}/global/networks", {"name": "auto", "autoCreateSubnetworks": True})
    config = world.config(**STOP)
    vm = driver.create(VM, config | {"network_interface": {"network": "projects/host/global/networks/auto"}})
    vm.converge(config | {"network_interface": {"network": "auto"}})
    assert world.vm()["networkInterfaces"][0]["network"].endswith("projects/demo/global/networks/auto")


def test_a_reserved_address_matches_by_name_only_if_it_is_the_vms(world, driver):
    for name, address in (("ours", "10.1.0.9"), ("other", "10.1.0.10")):
        body = {"name": name, "address": address, "addressType": "INTERNAL", "subnetwork": subnet("front")}
        world.do("POST", f"{PROJECT}/regions/us-central1/addresses", body)
    config = world.config()
    vm = driver.create(VM, config | {"network_interface": FRONT | {"network_ip": "10.1.0.9"}})
    edits = [{"network_interface": FRONT | {"network_ip": name}} for name in ("ours", "other", "missing")]
    assert [vm.action(config | edit) for edit in edits] == ["none", "replace", "replace"]


def test_changing_force_attach_on_a_disk_that_stays_replaces(world, driver):
    world.disk("a")
    config = world.config(attached_disk={"source": "a"})
    vm = driver.create(VM, config)
    vm.state["attached_disk"][0]["force_attach"] = True
    assert vm.action(config | {"attached_disk": {"source": "a", "force_attach": False}}) == "replace"


def test_a_protected_vm_is_warned_of_even_while_its_replacement_is_unknown(world, driver):
    config = world.config(deletion_protection=True)
    vm = driver.create(VM, config)
    for template in ("other", UNKNOWN):
        assert vm.action(config | {"source_instance_template": template}) == "replace"
        assert "The VM is protected from deletion" in vm.warnings
