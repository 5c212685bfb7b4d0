"""Naming the template, and what naming another one does."""

import pytest

from stratiform.values import UNKNOWN
from tests.services.compute.instance.world import VM
from tests.support.driver import problems

URL = "https://www.googleapis.com/compute/v1/"
KEEP = {"keep_if_template_matches": True}


def source(text):
    return {"source_instance_template": text}


@pytest.mark.parametrize("scope", ["global", "regions/us-central1"])
def test_every_spelling_finds_the_template_and_equals_every_other(world, driver, sandbox, scope):
    path = world.template(scope=scope)
    number = sandbox.api("GET", f"/compute/v1/{path}")["id"]
    spellings = ["three", f"{scope}/instanceTemplates/three", path, f" {URL}{path}/", f"{URL}{path}?uniqueId={number}"]
    for index, spelling in enumerate([*spellings, path.replace("three", number)]):
        config = world.config(name=f"vm{index}", template=spelling)
        vm = driver.create(VM, config)
        assert len(world.subnets(f"vm{index}")) == 3
        assert vm.action(config | source(spellings[index - 1 if index < 5 else 0])) == "none"
    others = ["other", path.replace("demo", "other"), f"{path}?uniqueId=1", "regions/us-east1/instanceTemplates/three"]
    assert {vm.action(config | source(other)) for other in [*others, UNKNOWN]} == {"replace"}


def test_spellings_are_equal_in_state_that_upstream_wrote(world, driver):
    config = world.config()
    vm = driver.create(VM, config)
    vm.private = b""
    assert vm.action(config | source(f"{URL}{config['source_instance_template']}?uniqueId=7")) == "none"
    assert vm.action(config | source("projects/other/global/instanceTemplates/three")) == "replace"


def test_a_template_in_another_project_is_read_there(world, driver):
    world.template(machineType="n2-standard-16")
    vm = driver.create(VM, world.config(template=world.template(project="images", machineType="n2-standard-8")))
    assert (vm.state["project"], vm.state["machine_type"]) == ("demo", "n2-standard-8")


def test_a_missing_template_is_named_at_plan_and_at_apply(driver, sandbox):
    vm = driver.resource(VM).apply({"name": "vm", **source("global/instanceTemplates/nope")})
    assert "There is no projects/demo/global/instanceTemplates/nope" in vm.errors
    assert "Unless it is made first" in vm.warnings
    assert vm.state is None and not sandbox.writes()


@pytest.mark.parametrize("text", ["", "a/b", "../x", "projects/p/zones/z/instances/vm", "t?x=1"])
def test_what_is_no_template_is_refused_at_validate(text):
    assert problems(VM, {"name": "vm", **source(text)}).failed


def test_neither_a_refresh_nor_an_update_reads_the_template(world, driver, sandbox):
    config = world.config(merge_with_template=True)
    vm = driver.create(VM, config)
    sandbox.clear_requests()
    vm.converge(config | {"tags": ["web"]})
    assert not [request for request in sandbox.requests() if "instanceTemplates" in request["path"]]


@pytest.mark.parametrize("adopted", [False, True])
def test_a_new_template_with_the_same_contents_keeps_the_vm_on_request(world, driver, adopted):
    config = world.config(machine_type="n2-standard-4")
    vm = driver.create(VM, config)
    if adopted:
        vm.private = b""
    renamed = config | source(world.template("renamed", machineType="n2-standard-8"))
    assert vm.action(renamed) == "replace"
    assert vm.action(config | KEEP | source(UNKNOWN)) == "update"
    world.verbs()
    vm.converge(renamed | KEEP)
    assert world.verbs() == [] and not vm.warnings
    assert vm.action(renamed | KEEP | source("renamed")) == "none"


def test_a_real_difference_is_named_and_then_replaces(world, driver):
    config = world.config(**KEEP)
    vm = driver.create(VM, config)
    bigger = config | source(world.template("bigger", machineType="n2-standard-8"))
    vm.apply(bigger)
    assert "It differs in machineType" in vm.warnings and not vm.errors
    assert vm.action(bigger) == "replace"
    vm.converge(config)
    vm.apply(bigger).converge(bigger)
    assert vm.state["machine_type"] == "n2-standard-8"
