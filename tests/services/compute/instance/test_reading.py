"""Refreshes, imports and the data source."""

import pytest

from stratiform.catalog import RESOURCES
from stratiform.engine import PrivateState, Purpose, Reading
from stratiform.engine.reconcile.transitions import state_of
from stratiform.services.compute.instance.reading import boot_parameters
from stratiform.values import Problem, clone, known
from tests.services.compute.instance.world import MERGE, VM, ZONE
from tests.support import recordings

LOOKUP = "google_compute_instance"
PATH = "projects/demo/zones/us-central1-a/instances/vm"


@pytest.mark.parametrize("target", [PATH, "demo/us-central1-a/vm", "vm"])
@pytest.mark.parametrize("merge", [MERGE, {"network_interface": None}])
def test_after_an_import_a_matching_configuration_writes_nothing(world, driver, target, merge):
    own = {
        "metadata_startup_script": "echo own",
        "labels": {"a": "b"},
        "desired_status": "RUNNING",
        "network_interface": [{"network_ip": "10.1.0.9"}],
        "params": {"resource_manager_tags": {"tagKeys/1": "tagValues/2"}},
        "boot_disk": {"initialize_params": {"image": "debian-cloud/debian-12", "resource_manager_tags": {"a": "b"}}},
    }
    config = {name: value for name, value in (world.config(**own) | merge).items() if value}
    driver.create(VM, config)
    world.verbs()
    driver.resource(VM).import_(target).converge(config)
    assert world.verbs() == []


def test_a_vm_deleted_behind_our_back_is_made_again(world, driver):
    config = world.config()
    vm = driver.create(VM, config)
    world.do("DELETE", f"{ZONE}/instances/vm")
    assert vm.action(config) == "create"


def test_a_boot_disk_that_cannot_be_read_keeps_its_values(world, driver, sandbox):
    config = world.config(boot_disk={"initialize_params": {"size": 30}}, **MERGE)
    vm = driver.create(VM, config)
    before = clone(vm.state)
    sandbox.fault(path="/disks/", action="error", status=403)
    assert vm.action(config) == "none"
    assert vm.state == before and "compute.disks.get" in vm.warnings


def test_an_import_that_cannot_read_the_boot_disk_does_not_replace(world, driver, sandbox):
    config = world.config(boot_disk={"initialize_params": {"image": "debian-12", "type": "pd-ssd"}})
    driver.create(VM, config)
    sandbox.fault(method="GET", path="/disks", action="error", status=403)
    sandbox.clear_requests()
    driver.resource(VM).import_("vm").converge(config)
    assert not sandbox.writes()


def test_an_imported_vm_may_ignore_changes_to_its_template(world, driver):
    config = world.config(merge_with_template=True)
    driver.create(VM, config)
    vm = driver.resource(VM).import_("vm")
    vm.converge(config | {"source_instance_template": None})
    assert vm.action(config) == "update"


def test_a_refresh_of_many_vms_shares_two_lists(world, driver, sandbox):
    template, vms = world.template(), []
    for index in range(20):
        vms.append(driver.resource(VM).apply(world.config(name=f"vm{index}", template=template)))
    sandbox.clear_requests()
    lifecycle = vms[0]._lifecycle()
    for vm in vms:
        assert lifecycle.read(vm.handler, clone(vm.state), vm.private).state == vm.state
    assert len(sandbox.requests()) <= 12


@pytest.mark.parametrize(
    "where", [{"name": "vm"}, {"name": "vm", "zone": "US-central1-a"}, {"self_link": f"https://x.example/v1/{PATH}"}]
)
def test_the_data_source_gives_what_the_resource_has(world, driver, where):
    state = driver.create(VM, world.config()).state
    found, _ = driver.read(LOOKUP, where)
    for name in ("id", "self_link", "machine_type", "metadata", "tags", "boot_disk", "scheduling", "effective_labels"):
        assert found[name] == state[name]
    assert (found["labels"]["team"], found["zone"], found["deletion_policy"]) == ("data", "us-central1-a", None)
    assert [each["network_ip"] for each in found["network_interface"]] == ["10.1.0.2", "10.2.0.2", "10.3.0.2"]


def test_the_data_source_names_a_vm_that_does_not_exist(driver):
    with pytest.raises(Problem, match=f"{PATH} does not exist"):
        driver.read(LOOKUP, {"name": "vm"})


def recorded_vms():
    zones = recordings.body("compute-instances-aggregated.json")["items"].values()
    listed = [vm for zone in zones for vm in zone.get("instances", ())]
    return [recordings.body("compute-instance-get.json"), *recordings.body("dataproc-vms.json")["items"], *listed]


def test_recorded_vms_decode():
    for live in recorded_vms():
        state = state_of(RESOURCES[VM], Reading(live, None, None, PrivateState(), Purpose.REFRESH))
        interface, recorded = state["network_interface"][0], live["networkInterfaces"][0]
        assert known(state) and "/" not in state["machine_type"]
        assert (state["instance_id"], state["current_status"]) == (live["id"], live["status"])
        assert state["boot_disk"][0]["source"] == live["disks"][0]["source"]
        assert interface["network_ip"] == recorded["networkIP"]
        assert f"/{interface['subnetwork_project']}/" in recorded["subnetwork"]
        assert len(interface["access_config"]) == len(recorded.get("accessConfigs", ()))
        assert len(state["metadata"]) == len(live["metadata"].get("items", ()))
        assert state["service_account"][0]["email"] == live["serviceAccounts"][0]["email"]


def test_recorded_boot_disks_decode():
    for disk in recordings.body("compute-disks.json")["items"]:
        parameters = boot_parameters(disk, None)
        assert (parameters["size"], parameters["image"]) == (int(disk["sizeGb"]), disk.get("sourceImage", ""))
        assert disk["type"].endswith(f"/diskTypes/{parameters['type']}")
