"""The private data that the first release stored keeps its meaning."""

import json

from tests.services.compute.instance.world import MERGE, VM, ZONE, subnet


def stored(**keys):
    return json.dumps({"stratiform": {"version": 1, "applied": True, **keys}}).encode()


def test_a_vm_that_an_update_left_stopped_is_started(world, driver):
    config = world.config()
    vm = driver.create(VM, config)
    world.do("POST", f"{ZONE}/instances/vm/stop")
    vm.private = stored(stopped_from="RUNNING", may_stop=True)
    vm.converge(config)
    assert world.vm()["status"] == "RUNNING"


def test_owned_keys_go_back_to_what_was_inherited(world, driver):
    config = world.config(**MERGE)
    vm = driver.create(VM, config | {"metadata": {"role": "own", "a": "1"}, "tags": ["web"]})
    inherited = {"labels": {}, "metadata": {"role": "as remembered"}, "tags": ["ssh"]}
    vm.private = stored(inherited=inherited, owned={"metadata": ["a", "role"], "tags": ["web"]}, waived={})
    vm.converge(config)
    assert (world.metadata(), world.tags()) == ({"role": "as remembered", "startup-script": "echo template"}, {"ssh"})


def test_waived_and_resolved_values_do_not_replace(world, driver):
    config = world.config(**MERGE)
    vm = driver.create(VM, config)
    edited = config | {"network_interface": [{"network_ip": "10.1.0.99"}, {"network_ip": "reserved"}]}
    assert vm.action(edited) == "replace"
    vm.private = stored(
        waived={"network_interface[0].network_ip": "10.1.0.99"},
        resolved={"network_interface[1].network_ip": "reserved"},
    )
    assert vm.action(edited) == "none"


def test_a_short_name_still_means_the_inherited_subnet_of_a_host_project(world, driver):
    world.network("shared", 9, project="host")
    template = world.template(networkInterfaces=[{"subnetwork": subnet("shared", "host")}])
    config = world.config(template=template, network_interface={"subnetwork": "shared"}, **MERGE)
    vm = driver.create(VM, config)
    vm.private = stored(inherited={"labels": {}, "metadata": {}, "tags": []}, owned={"metadata": [], "tags": []})
    assert vm.action(config) == "none" and not vm.warnings


def test_what_was_recorded_of_the_template_decides(world, driver):
    config = world.config(keep_if_template_matches=True)
    vm = driver.create(VM, config)
    vm.private = stored(template=["demo", "global", "three", "7"], digests={"machineType": "0"}, outdated=[])
    assert vm.action(config | {"source_instance_template": "7"}) == "none"
    vm.plan(config | {"source_instance_template": world.template("renamed")})
    assert "machineType" in vm.warnings
    vm.private = stored(outdated=["machineType"])
    assert vm.action(config) == "replace" and "which differs in machineType" in vm.warnings


def test_a_waived_interface_that_lacks_later_arguments_does_not_replace(world, driver):
    config = world.config(**MERGE)
    vm = driver.create(VM, config)
    edited = config | {"network_interface": [{}, {}, {}, {"subnetwork": "spare", "access_config": {}}]}
    assert vm.action(edited) == "replace"
    access = {"nat_ip": None, "network_tier": None, "public_ptr_domain_name": None}
    block = {"subnetwork": "spare", "network": None, "alias_ip_range": [], "access_config": [access]}
    vm.private = stored(waived={"network_interface[3]": block})
    assert vm.action(edited) == "none"
