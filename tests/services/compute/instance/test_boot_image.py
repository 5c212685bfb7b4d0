"""Two names of a boot image are equal only if Google says that they are."""

import pytest

from tests.services.compute.instance.world import PROJECT, VM, ZONE


def booting(image):
    return {"boot_disk": {"auto_delete": True, "initialize_params": {"image": image}}}


def image(world, name, project="demo", **more):
    world.do("POST", f"/compute/v1/projects/{project}/global/images", {"name": name, **more})


@pytest.fixture(params=["created", "adopted", "imported"])
def vm_from(request, world, driver):
    """Makes a VM from an image, and returns it with a function that gives the action for another image."""

    def make(name, then=lambda: None):
        config = world.config()
        vm = driver.create(VM, config | booting(name))
        then()
        if request.param == "adopted":
            vm.private = b""
        elif request.param == "imported":
            vm = driver.resource(VM).import_("vm")
            vm.converge(config | booting(name))
        return vm, lambda other: vm.action(config | booting(other))

    return make


def test_an_image_whose_name_is_part_of_the_old_name_replaces(world, vm_from):
    image(world, "app-v12")
    image(world, "app-v1")
    _, action = vm_from("app-v12")
    assert [action(name) for name in ("app-v1", "demo/app-v12", "global/images/app-v12")] == ["replace", "none", "none"]


def test_a_public_family_accepts_only_its_own_images(vm_from):
    _, action = vm_from("rocky-linux-9-optimized-gcp")
    assert action("rocky-linux-9") == "replace"
    assert action("rocky-linux-cloud/rocky-linux-9-optimized-gcp") == "none"


def test_a_newer_image_in_the_family_is_no_change_and_another_family_replaces(world, vm_from):
    image(world, "build-1", family="app")
    image(world, "other-1", family="build")
    vm, action = vm_from("app", then=lambda: image(world, "build-2", family="app"))
    assert [action(name) for name in ("app", "family/app", "projects/demo/global/images/family/app")] == ["none"] * 3
    assert not vm.warnings
    assert [action(name) for name in ("build", "build-2")] == ["replace"] * 2


def test_a_bare_name_is_not_another_projects_image(world, vm_from):
    image(world, "app", project="shared")
    image(world, "app")
    _, action = vm_from("shared/app")
    assert action("app") == "replace"


def test_an_own_image_with_a_public_familys_name_is_not_of_that_family(world, vm_from):
    image(world, "debian-12")
    _, action = vm_from("debian-12")
    assert [action(name) for name in ("debian-cloud/debian-12", "demo/debian-12")] == ["replace", "none"]


def test_a_deleted_image_never_replaces_the_vm(world, vm_from):
    image(world, "build-1", family="app")
    _, action = vm_from("app", then=lambda: world.do("DELETE", f"{PROJECT}/global/images/build-1"))
    assert (action("app"), action("debian-cloud/debian-12")) == ("none", "replace")


def test_a_family_that_cannot_be_read_keeps_the_vm_and_says_so(world, driver, sandbox):
    config = world.config(**booting("debian-12"))
    vm = driver.create(VM, config)
    vm.private = b""
    sandbox.fault(path="/images/", action="error", status=403)
    assert vm.action(config) == "none" and "`image` cannot be checked" in vm.warnings


def test_the_family_is_read_once(world, driver, sandbox):
    vm = driver.create(VM, world.config())
    sandbox.clear_requests()
    vm.refresh()
    assert not [request for request in sandbox.requests() if "/images/" in request["path"]]


def test_a_boot_disk_from_another_image_shows_in_the_plan(world, driver):
    config = world.config(**booting("debian-12"))
    vm = driver.create(VM, config)
    world.do("POST", f"{ZONE}/instances/vm/stop")
    world.do("POST", f"{ZONE}/instances/vm/detachDisk", deviceName="persistent-disk-0")
    world.disk("other", sourceImage="projects/debian-cloud/global/images/family/debian-11")
    disk = {"source": "zones/us-central1-a/disks/other", "boot": True, "autoDelete": True}
    world.do("POST", f"{ZONE}/instances/vm/attachDisk", disk)
    assert (vm.action(config), vm.action(config | booting("debian-11"))) == ("replace", "none")


def test_a_replacement_warns_of_an_image_that_does_not_exist(vm_from):
    vm, action = vm_from("debian-12")
    assert action("debain-13") == "replace" and 'No image or family matches "debain-13"' in vm.warnings


def test_fedora_coreos_is_found_by_its_bare_name(world, driver):
    driver.create(VM, world.config(**booting("fedora-coreos-stable")))
    assert "/fedora-coreos-cloud/" in world.sandbox.api("GET", f"{ZONE}/disks/vm")["sourceImage"]
