"""Mistakes in interfaces and machines, found at validate, at plan and at last by Google."""

import pytest

from stratiform.services.compute.interface_rules import count_problems
from stratiform.values import UNKNOWN
from tests.services.compute.instance.world import MERGE, VM, subnet
from tests.support.driver import problems, text_of


def on(network, subnetwork, **more):
    return {"network": network, "subnetwork": subnetwork, **more}


@pytest.mark.parametrize(
    ("interfaces", "complaint"),
    [
        ([{"subnetwork": "a"}, {"subnetwork": subnet("a")}], "both on the subnet a"),
        ([{"subnetwork": "a"}, {"subnetwork": subnet("a", "host")}], None),
        ([{"subnetwork": UNKNOWN}, {"subnetwork": UNKNOWN}], None),
        ([{"network": "a"}, {"network": "a"}], "the same subnet of a"),
        ([on("a", "a1"), on("a", "a2")], None),
        ([on("a", "a1"), on("b", "b1"), on("b", "b2")], "only if interface 0 is in it too"),
        ([on(UNKNOWN, "a1"), on("b", "b1"), on("b", "b2")], None),
        ([on("a", "a1"), on("b", "b1", nic_type="MRDMA"), on("b", "b2", nic_type="MRDMA")], None),
        ([on("a", "a1"), on("b", "b1"), on("b", "b2", vlan=2)], None),
        ([on("a", "a1"), on("b", "b1"), on("a", "a2", vlan=2)], "only if interface 1 is in it too"),
        ([on("a", "a1"), on("b", "b1", vlan=2), on("c", "c1", vlan=2)], "both have VLAN 2"),
        ([on("a", "a1", vlan=2)], "cannot be a dynamic one"),
        ([{"network_attachment": "p"}, {"network_attachment": "p"}], "a network to itself"),
        ([{"subnetwork": f"s{index}"} for index in range(17)], "There are 17"),
        ([{"external_ip": False, "access_config": {}}], "Keep only one"),
        ([{"access_config": [{}, {}]}], "takes one `access_config`"),
        ([{"subnetwork": subnet("a"), "subnetwork_project": "host"}], "in the project demo, not in host"),
    ],
)
def test_at_validate(interfaces, complaint):
    config = {"name": "vm", "project": "demo", "source_instance_template": "t", "network_interface": interfaces}
    found = text_of(problems(VM, config))
    assert complaint in found if complaint else not found


@pytest.mark.parametrize(
    ("machine", "cpus", "vnics", "dynamic", "fits"),
    [
        ("e2-micro", 1, 2, 0, True),
        ("e2-small", 2, 3, 0, False),
        ("n2-standard-4", 4, 2, 3, False),
        ("n2-standard-16", 16, 11, 0, False),
        ("n2-standard-16", 16, 10, 3, True),
        ("n2-standard-16", 16, 10, 4, False),
        ("a3-ultragpu-8g", 2, 10, 0, True),
    ],
)
def test_the_limit_for_a_machine(machine, cpus, vnics, dynamic, fits):
    assert (not list(count_problems([{}] * vnics + [{"vlan": 2}] * dynamic, machine, cpus))) is fits


@pytest.mark.parametrize(
    ("overrides", "complaint"),
    [
        ({"machine_type": "e2-small"}, "would have 3, and e2-small, with 2 vCPUs, takes at most 2"),
        ({"network_interface": {"subnetwork": "back"}, **MERGE}, "0 and 1 are both on the subnet back"),
        ({"network_interface": [{}, {}, {"subnetwork": "back2"}], **MERGE}, "share the network back"),
        ({"network_interface": {"subnetwork": "regions/us-east1/subnetworks/default"}}, "in another region"),
        ({"machine_type": "n2-imaginary-4"}, "does not have n2-imaginary-4"),
        ({"guest_accelerator": {"type": "nvidia-tesla-t4", "count": 1}}, "n2-standard-4"),
    ],
)
def test_at_plan_with_what_is_inherited(world, driver, overrides, complaint):
    world.subnet("back2", "back", 7)
    config, vm = world.config(**overrides), driver.resource(VM)
    vm.plan(config)
    assert complaint in vm.errors
    driver.settings["preflight"] = False
    assert vm.action(config) == "create"


def test_a_template_given_by_name_may_yet_be_replaced_so_it_only_warns(world, driver):
    world.template(machineType="e2-small")
    vm = driver.resource(VM)
    assert vm.action(world.config(template="three")) == "create"
    assert "takes at most 2" in vm.warnings


def test_lookups_that_are_refused_do_not_block_the_plan(world, driver, sandbox):
    config = world.config(machine_type="e2-small")
    sandbox.fault(path="instanceTemplates|machineTypes|subnetworks|OrgPolicy", action="error", status=403)
    assert driver.resource(VM).action(config) == "create"


def test_a_forbidden_external_address_warns_at_plan_and_its_error_names_the_fix(world, driver):
    world.forbid_external_addresses()
    config = world.config(network_interface=[{"external_ip": False}, {"access_config": {}}], **MERGE)
    vm = driver.resource(VM).apply(config)
    assert "It would be on nic1" in vm.warnings
    assert "forbids an external address on nic1" in vm.errors
    assert "`external_ip = false`, and no `access_config`, in `network_interface[1]`" in vm.errors
    assert vm.state is None

    vm.converge(config | {"network_interface": {"external_ip": False}})
    assert not vm.warnings
    assert "forbids an external address on nic1" in vm.apply(config).errors
