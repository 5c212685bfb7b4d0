"""What a VM takes from its template, with and without merging."""

import pytest

from stratiform.engine.configuration import configuration
from stratiform.values import UNKNOWN
from tests.services.compute.instance.world import IMAGE, MERGE, STOP, VM, ZONE, subnet

ALL_THREE = ["front", "back", "admin"]


def test_with_no_override_the_vm_gets_everything_and_the_templates_labels(world, driver):
    driver.settings["default_labels"] = {"tier": "silver"}
    vm = driver.create(VM, world.config())
    assert (world.subnets(), world.external()) == (ALL_THREE, [True, False, False])
    assert world.labels() == {"team": "data", "tier": "silver"}
    assert vm.state["metadata"] == {"role": "worker", "startup-script": "echo template"}
    assert vm.state["boot_disk"][0]["initialize_params"][0]["type"] == "pd-ssd"
    assert not vm.warnings


def test_by_default_blocks_replace_and_the_plan_names_what_is_lost(world, driver):
    config = world.config(network_interface={"subnetwork": "front"}, labels={"own": "1"}, metadata={"a": "1"}, tags=[])
    vm = driver.create(VM, config)
    assert (world.subnets(), world.labels(), world.metadata(), world.tags()) == (
        ["front"],
        {"own": "1"},
        {"a": "1"},
        set(),
    )
    assert "will not have nic1 (back), nic2 (admin). Set `merge_with_template = true`" in vm.warnings
    assert "will not have team, tier" in vm.warnings


def test_an_interface_on_no_network_is_refused_at_plan_unless_it_merges(world, driver):
    vm = driver.resource(VM)
    vm.plan(world.config(network_interface={"network_ip": "10.1.0.9"}))
    assert "on no network" in vm.errors and "merge_with_template" in vm.errors


def test_block_n_overrides_interface_n_and_extra_blocks_are_added(world, driver):
    blocks = [{}, {"network_ip": "10.2.0.9"}, {"network": "", "nic_type": ""}, {"subnetwork": "spare"}]
    vm = driver.create(VM, world.config(network_interface=blocks, **MERGE))
    assert (world.subnets(), world.external()) == ([*ALL_THREE, "spare"], [True, False, False, False])
    assert vm.state["network_interface"][1]["network_ip"] == "10.2.0.9"
    assert not vm.warnings


@pytest.mark.parametrize(
    ("block", "stays"),
    [({"subnetwork": "spare"}, False), ({"network": "default"}, False), ({"subnetwork": "front"}, True)],
)
def test_another_subnet_drops_what_belonged_to_the_old_one(world, driver, block, stays):
    interface = {
        "subnetwork": subnet("front"),
        "networkIP": "10.1.0.7",
        "nicType": "GVNIC",
        "aliasIpRanges": [{"ipCidrRange": "10.1.9.0/24"}],
    }
    template = world.template(networkInterfaces=[interface, {"subnetwork": subnet("back")}])
    driver.create(VM, world.config(template=template, network_interface=block, **MERGE))
    live = world.vm()["networkInterfaces"][0]
    assert world.subnets() == [*block.values(), "back"]
    assert (live["networkIP"] == "10.1.0.7", "aliasIpRanges" in live, live["nicType"]) == (stays, stays, "GVNIC")


def test_a_bare_name_means_the_templates_subnet_in_a_host_project(world, driver):
    world.network("shared", 9, project="host")
    template = world.template(networkInterfaces=[{"subnetwork": subnet("shared", "host")}])
    vm = driver.create(VM, world.config(template=template, network_interface={"subnetwork": "shared"}, **MERGE))
    assert vm.state["network_interface"][0]["subnetwork_project"] == "host"


def test_labels_metadata_and_tags_merge_and_removed_keys_are_restored(world, driver):
    driver.settings["default_labels"] = {"cost": "42"}
    base = world.config(**MERGE)
    own = {"labels": {"tier": "own", "app": "a"}, "metadata": {"role": "own", "a": "1"}, "tags": ["web", "ssh"]}
    vm = driver.create(VM, base | own)
    assert world.labels() == {"team": "data", "tier": "own", "app": "a", "cost": "42"}
    assert world.metadata() == {"role": "own", "a": "1", "startup-script": "echo template"}
    assert world.tags() == {"ssh", "web"}

    live = world.vm()["metadata"]
    live["items"].append({"key": "ssh-keys", "value": "someone else's"})
    world.do("POST", f"{ZONE}/instances/vm/setMetadata", live)
    world.do("DELETE", f"/compute/v1/{base['source_instance_template']}")
    vm.converge(base | {"labels": {"app": "b"}, "metadata": {"b": "2"}, "tags": ["db"]})
    inherited = {"role": "worker", "startup-script": "echo template", "ssh-keys": "someone else's"}
    assert world.labels() == {"team": "data", "tier": "gold", "app": "b", "cost": "42"}
    assert (world.metadata(), world.tags()) == (inherited | {"b": "2"}, {"ssh", "db"})

    vm.converge(base)
    assert world.labels() == {"team": "data", "tier": "gold", "cost": "42"}
    assert (world.metadata(), world.tags()) == (inherited, {"ssh"})


def test_a_key_whose_removal_failed_is_removed_by_the_next_apply(world, driver, sandbox):
    base = world.config(**MERGE)
    vm = driver.create(VM, base | {"metadata": {"a": "1"}})
    sandbox.fault(method="POST", path="setMetadata", action="fail_operation", times=1)
    assert vm.apply(base).errors
    vm.converge(base)
    assert "a" not in world.metadata()


def test_each_vm_can_have_its_own_startup_script_on_top_of_the_template(world, driver):
    base = world.config(**MERGE)
    vm = driver.create(VM, base | {"metadata_startup_script": "echo own"})
    assert world.metadata() == {"role": "worker", "startup-script": "echo own"}
    assert vm.action(base | {"metadata_startup_script": "echo other"}) == "replace"
    assert vm.action(base | {"metadata": {"startup-script": "echo own"}}) == "none"
    vm.converge(base | {"metadata": {"startup-script": "echo edited"}})
    assert world.metadata() == {"role": "worker", "startup-script": "echo edited"}
    vm.converge(base)
    assert world.metadata()["startup-script"] == "echo template"


@pytest.mark.parametrize("merge", [True, False])
def test_what_a_given_block_omits_is_inherited_only_when_merging(world, driver, merge):
    account = "worker@demo.iam.gserviceaccount.com"
    template = world.template(scheduling={"automaticRestart": True}, serviceAccounts=[{"email": account}])
    disk = {"initialize_params": {"size": 50} | ({} if merge else {"image": IMAGE})}
    blocks = {"scheduling": {"on_host_maintenance": "TERMINATE"}, "service_account": {"scopes": ["cloud-platform"]}}
    state = driver.create(
        VM, world.config(template=template, merge_with_template=merge, boot_disk=disk, **blocks)
    ).state
    (boot,) = state["boot_disk"]
    assert state["scheduling"][0]["automatic_restart"] is merge
    assert (state["service_account"][0]["email"] == account) is merge
    assert (boot["auto_delete"], boot["initialize_params"][0]["type"] == "pd-ssd") == (merge, merge)
    assert boot["initialize_params"][0]["size"] == 50


def test_false_overrides_the_templates_true(world, driver):
    driver.create(VM, world.config(template=world.template(canIpForward=True), can_ip_forward=False))
    assert not world.vm().get("canIpForward")


def test_external_ip_removes_and_adds_an_address_in_place(world, driver):
    base = world.config(**MERGE)
    vm = driver.create(VM, base | {"network_interface": {"external_ip": False}})
    made = world.vm()["id"]
    assert world.external() == [False, False, False]
    assert vm.action(base) == "none"
    vm.converge(base | {"network_interface": [{"external_ip": True}, {"access_config": {}}]})
    assert world.external() == [True, True, False]
    vm.converge(base | {"external_ip": False, "network_interface": {"external_ip": True}})
    assert (world.external(), world.vm()["id"]) == ([True, False, False], made)


def test_external_ip_true_gives_an_inherited_interface_an_address(world, driver):
    vm = driver.create(VM, world.config(network_interface=[{}, {"external_ip": True}], **MERGE))
    assert world.external() == [True, True, False]
    assert b"overrides" not in vm.private


def test_a_subnets_project_means_nothing_without_a_subnet(world, driver):
    vm = driver.create(VM, world.config(network_interface={"subnetwork_project": "host"}, **MERGE))
    assert vm.state["network_interface"][0]["subnetwork_project"] == "demo"


def test_external_ip_on_the_vm_reaches_interfaces_that_have_no_block(world, driver):
    driver.create(VM, world.config(external_ip=False))
    assert (world.subnets(), world.external()) == (ALL_THREE, [False, False, False])


def test_a_merged_interface_changes_in_place_and_removing_the_override_keeps_it(world, driver):
    base = world.config(**MERGE, **STOP)
    vm = driver.create(VM, base)
    made = world.vm()["id"]
    vm.converge(base | {"network_interface": [{}, {"subnetwork": "spare"}]})
    assert (world.subnets(), world.vm()["id"]) == (["front", "spare", "admin"], made)
    assert vm.action(base) == vm.action(base | {"network_interface": [{}] * 5}) == "none"
    assert vm.action(base | {"network_interface": [{}, {}, {}, {"network": "default"}]}) == "replace"


def test_turning_merging_on_changes_nothing_and_says_what_differs(world, driver):
    config = world.config(network_interface={"subnetwork": "front"}, tags=["web"], metadata={"a": "1"})
    vm = driver.create(VM, config)
    world.verbs()
    vm.converge(config | MERGE)
    assert world.verbs() == []
    for lack in ("an external address on nic0", "the interface nic2 (admin)", "the tag ssh", "the metadata key role"):
        assert lack in vm.warnings
    vm.converge(config | MERGE | {"metadata": None, "tags": None})
    assert (world.metadata(), world.tags(), world.subnets()) == ({}, set(), ["front"])


def test_overrides_that_come_with_turning_merging_on_never_replace_until_they_are_edited(world, driver):
    config = world.config(network_interface={"subnetwork": "front"})
    vm = driver.create(VM, config)
    world.verbs()
    merged = config | MERGE | {"network_interface": [{"network_ip": "10.1.0.99"}, {"subnetwork": "back"}]}
    vm.converge(merged)
    assert world.verbs() == []
    assert vm.action(merged) == "none"
    assert "`network_interface[0].network_ip`, `network_interface[1]`" in vm.warnings
    assert vm.action(merged | {"network_interface": {"network_ip": "10.1.0.98"}}) == "replace"


def test_turning_merging_off_needs_every_interface_listed(world, driver):
    config = world.config(network_interface={"subnetwork": "front"})
    vm = driver.create(VM, config | MERGE)
    assert vm.action(config) == "replace"
    assert "It has nic1, nic2 from its template" in vm.warnings
    world.verbs()
    vm.converge(config | {"network_interface": [{"subnetwork": name} for name in ALL_THREE]})
    assert world.verbs() == []


@pytest.mark.parametrize(
    "unknown",
    [
        {"merge_with_template": UNKNOWN},
        {"metadata": UNKNOWN, "labels": {"a": UNKNOWN}},
        {"tags": [UNKNOWN]},
        {"network_interface": UNKNOWN},
        {"network_interface": {"access_config": [UNKNOWN], "alias_ip_range": [UNKNOWN]}},
        {"network_interface": {"subnetwork": UNKNOWN, "external_ip": UNKNOWN}},
        {"external_ip": UNKNOWN, "attached_disk": {"source": UNKNOWN}, "desired_status": UNKNOWN},
    ],
)
def test_unknown_overrides_do_not_replace(world, driver, unknown):
    config = world.config(network_interface={}, **MERGE)
    assert driver.resource(VM).action(config | unknown) == "create"
    assert driver.create(VM, config).action(config | unknown) == "update"


@pytest.mark.parametrize(
    ("edit", "warning"), [({"merge_with_template": False}, "Without merging"), ({"external_ip": None}, "address back")]
)
def test_a_stored_interface_with_no_name_does_not_fail_a_plan(world, driver, edit, warning):
    config = world.config(network_interface={"subnetwork": "front"}, external_ip=False, **MERGE)
    vm = driver.create(VM, config)
    vm.state["network_interface"][1]["name"] = None
    vm._plan(vm._lifecycle(), configuration(vm.handler.resource.fields, config | edit), vm.state, vm.private)
    assert warning in vm.warnings and not vm.errors


def test_an_address_that_comes_with_turning_merging_on_is_warned_of(world, driver):
    config = world.config()
    vm = driver.create(VM, config)
    vm.plan(config | MERGE | {"network_interface": [{"access_config": [{}]}]})
    assert "gains an external address" not in vm.warnings
    vm.plan(config | MERGE | {"network_interface": [{}, {"access_config": [{}]}]})
    assert "asks for it on nic1" in vm.warnings
