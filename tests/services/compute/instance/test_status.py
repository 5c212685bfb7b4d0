"""A VM's status across updates: it ends as it began, and local SSD data is discarded only on request."""

import pytest

from stratiform.engine.reconcile import transition
from stratiform.engine.steps import actions
from stratiform.plugin.private import dump
from tests.services.compute.instance.world import STOP, VM, ZONE

BIGGER = {"machine_type": "n2-standard-8"}
LOCAL_SSD = {"scratch_disk": {"interface": "NVME"}}


def plan_while_starting(world, vm, config):
    world.do("POST", f"{ZONE}/instances/vm/stop")
    world.sandbox.fault(method="POST", path="/start", action="stall_operation", times=1)
    operation = world.sandbox.api("POST", f"{ZONE}/instances/vm/start")
    plan = vm.plan(config)
    assert vm.state["current_status"] == "STAGING"
    world.sandbox.clear_faults()
    world.sandbox.api("POST", f"{ZONE}/operations/{operation['name']}/wait")
    world.verbs()
    return plan


@pytest.mark.parametrize("earlier", ["RUNNING", "TERMINATED"])
def test_an_update_planned_while_the_vm_starts_leaves_it_running(world, driver, earlier):
    config = world.config(**STOP)
    vm = driver.create(VM, config | {"desired_status": earlier})
    plan = plan_while_starting(world, vm, config | BIGGER)
    vm._apply(plan.planned, dump(plan.private))
    assert not vm.errors
    assert (world.verbs(), world.vm()["status"]) == (["stop", "setMachineType", "start"], "RUNNING")


@pytest.mark.parametrize("changed", [False, True])
def test_a_vm_that_a_killed_run_left_stopped_is_named_in_every_plan(world, driver, changed):
    config = world.config()
    vm = driver.create(VM, config)
    # These are the writes of an apply that is killed before the start, and so saves no state.
    world.do("POST", f"{ZONE}/instances/vm/stop")
    if changed:
        machine = {"machineType": "zones/us-central1-a/machineTypes/n2-standard-8"}
        world.do("POST", f"{ZONE}/instances/vm/setMachineType", machine)
    config |= STOP | BIGGER
    assert "vm is stopped: It was RUNNING" in vm.apply(config).warnings
    assert vm.action(config) == "none" and 'Set `desired_status = "RUNNING"`' in vm.warnings
    assert vm.action(config | {"desired_status": "TERMINATED"}) == "none" and not vm.warnings
    vm.converge(config | {"desired_status": "RUNNING"})
    assert world.vm()["status"] == "RUNNING"
    assert vm.action(config) == "none" and not vm.warnings


def test_a_vm_that_no_apply_may_stop_is_stopped_by_others_without_a_warning(world, driver):
    config = world.config()
    vm = driver.create(VM, config)
    world.do("POST", f"{ZONE}/instances/vm/stop")
    assert vm.action(config) == "none" and not vm.warnings


def discards(sandbox):
    halts = [write for write in sandbox.writes() if write["path"].endswith(("/stop", "/suspend"))]
    return [write["query"].get("discardLocalSsd") for write in halts]


@pytest.mark.parametrize("edit", [STOP | BIGGER, {"desired_status": "TERMINATED"}, {"desired_status": "SUSPENDED"}])
@pytest.mark.parametrize(("discard", "warning"), [(None, "asks Google to keep their data"), (True, "loses the data")])
def test_local_ssd_data_is_discarded_only_on_request(world, driver, sandbox, edit, discard, warning):
    config = world.config(**LOCAL_SSD, discard_local_ssd=discard)
    vm = driver.create(VM, config)
    assert not vm.warnings
    vm.converge(config | edit)
    assert discards(sandbox) == ["true" if discard else "false"]
    assert warning in vm.warnings
    assert world.vm()["status"] == edit.get("desired_status", "RUNNING")


def test_the_choice_for_a_timed_stop_does_not_discard_in_an_apply(world, driver, sandbox):
    scheduling = {"max_run_duration": {"seconds": 3600}, "on_instance_stop_action": {"discard_local_ssd": True}}
    vm = driver.create(VM, world.config(**LOCAL_SSD, scheduling=scheduling, desired_status="TERMINATED"))
    assert (discards(sandbox), world.vm()["status"]) == (["false"], "TERMINATED")
    assert "The VM has local SSDs" in vm.warnings


def test_a_new_vm_that_cannot_be_stopped_is_kept_and_stopped_by_the_next_apply(world, driver, sandbox):
    config = world.config(desired_status="TERMINATED")
    sandbox.fault(method="POST", path="/stop", action="fail_operation", times=1)
    vm = driver.resource(VM).apply(config)
    assert "The new VM is not TERMINATED" in vm.warnings and not vm.errors
    assert vm.action(config) == "update"
    vm.converge(config)
    assert world.vm()["status"] == "TERMINATED"


def test_a_new_vm_that_is_found_stopped_can_be_suspended_while_its_disks_are_unknown(world, driver):
    vm = driver.resource(VM)
    plan = vm.plan(world.config(desired_status="SUSPENDED"))
    create = transition(vm.handler, plan.settings, None, plan.planned, plan.private)
    live = {"status": "TERMINATED", "disks": [{"boot": True, "source": "vm"}]}
    assert list(actions(vm.handler.status_steps(create, live, "SUSPENDED"))) == ["start it", "suspend it"]


def test_a_suspended_vm_is_suspended_again_after_an_update_that_needs_it_stopped(world, driver):
    config = world.config(**STOP)
    vm = driver.create(VM, config)
    world.do("POST", f"{ZONE}/instances/vm/suspend")
    world.verbs()
    vm.converge(config | BIGGER)
    assert world.verbs() == ["stop", "setMachineType", "start", "suspend"]
