"""What Google refuses in a VM or a template is an error at plan, and what it may refuse is a warning."""

import pytest

from stratiform.values import UNKNOWN
from tests.services.compute.instance.world import MERGE, VM
from tests.support.driver import problems, text_of

TEMPLATE = "google_compute_instance_template"
BOOT = {"source_image": "debian-12"}
WEB = {"name": "web", "machine_type": "e2-small", "disk": [BOOT], "network_interface": {"network": "default"}}
PLAIN = {"name": "vm", "source_instance_template": "elsewhere"}
ACTION = {"instance_termination_action": "STOP"}
RESERVED = {"type": "SPECIFIC_RESERVATION", "specific_reservation": {"key": "k", "values": ["v"]}}
AFFINITY = {"key": "pool", "operator": "IN", "values": ["a"]}
IPV6 = {"network": "default", "stack_type": "IPV4_ONLY", "ipv6_access_config": {"network_tier": "PREMIUM"}}


def boot(**parameters):
    return {"boot_disk": {"initialize_params": parameters}}


SHARED = [
    ({"metadata": {"a b": "c"}}, 'unlike "a b"'),
    ({"metadata_startup_script": "é" * 140_000}, "startup-script has 280000 bytes"),
    ({"metadata": dict.fromkeys("abc", "x" * 200_000)}, "under 512 KB"),
    ({"machine_type": "n2-custom-3-4096"}, "an even number of vCPUs"),
    ({"machine_type": "custom-2-4000"}, "a multiple of 256 MB"),
    ({"scheduling": {"local_ssd_recovery_timeout": {"seconds": 90}}}, "whole number of hours"),
    ({"scheduling": {"node_affinities": AFFINITY}, "reservation_affinity": RESERVED}, "override a reservation"),
    ({"network_interface": IPV6}, "has no IPv6 address"),
    ({"metadata": {"a": UNKNOWN}, "machine_type": UNKNOWN, "scheduling": UNKNOWN}, None),
    ({"metadata": {"a_b-C": "x" * 262_144}, "machine_type": "custom-1-1024"}, None),
]
OF_A_VM = [
    (boot(size=5), "at least 10 GB"),
    (boot(size=5, type="hyperdisk-balanced"), None),
    (boot(image="a", snapshot="b"), "not both"),
    (boot(replica_zones=["us-central1-b", "us-central1-c"]), "one of which is the VM's"),
    (boot(replica_zones=["us-central1-a", "us-central1-c"]), None),
    (boot(source_image_encryption_key={"rsa_encrypted_key": "secret"}), "deprecated"),
    ({"boot_disk": {"disk_encryption_key_raw": "secret"}}, "deprecated"),
    ({"attached_disk": {"source": "a", "disk_encryption_key_rsa": "secret"}}, "deprecated"),
]
OF_A_TEMPLATE = [
    ({"disk": [{}]}, "a boot disk needs"),
    ({"disk": [BOOT, {"disk_size_gb": 5}]}, "at least 10 GB"),
    ({"disk": [BOOT | {"source_image_encryption_key": {"raw_key": "secret"}}]}, "deprecated"),
]


@pytest.mark.parametrize(("kind", "base", "own"), [(VM, PLAIN, OF_A_VM), (TEMPLATE, WEB, OF_A_TEMPLATE)])
def test_what_only_the_api_reference_forbids_is_a_warning(driver, kind, base, own):
    driver.settings["preflight"] = False
    for edit, warning in (*SHARED, *own):
        resource = driver.resource(kind)
        assert resource.action(base | edit) == "create"
        assert warning in resource.warnings if warning else not resource.warnings, list(edit)
        assert "secret" not in resource.warnings


@pytest.mark.parametrize(
    ("scheduling", "refused"),
    [
        ({}, True),
        ({"provisioning_model": "standard"}, True),
        ({"provisioning_model": "SPOT", "preemptible": True, "automatic_restart": False}, False),
        ({"provisioning_model": UNKNOWN}, False),
        ({"max_run_duration": {"seconds": 3600}}, False),
        ({"termination_time": "2040-01-01T00:00:00Z"}, False),
    ],
)
def test_a_templates_termination_action_needs_a_cause(scheduling, refused):
    found = text_of(problems(TEMPLATE, WEB | {"scheduling": ACTION | scheduling}))
    assert ("Nothing would terminate" in found) is refused


def test_a_vms_termination_action_may_have_its_cause_in_the_template(world, driver):
    config, timed = world.config(**MERGE), world.template("timed", scheduling={"maxRunDuration": {"seconds": "3600"}})
    assert "Nothing would terminate" in driver.resource(VM).apply(config | {"scheduling": ACTION}).errors
    vm = driver.create(VM, config)
    world.verbs()
    assert "Nothing would terminate" in vm.apply(config | {"scheduling": ACTION}).errors
    assert world.verbs() == []
    driver.create(VM, world.config(name="timed", template=timed, scheduling=ACTION, **MERGE))
    assert world.vm("timed")["scheduling"]["instanceTerminationAction"] == "STOP"


@pytest.mark.parametrize("block", ["boot_disk", "attached_disk"])
@pytest.mark.parametrize(("source", "refused"), [("a", True), ("regions/us-central1/disks/a", False), (UNKNOWN, False)])
def test_only_a_regional_disk_is_force_attached(block, source, refused):
    assert problems(VM, PLAIN | {block: {"source": source, "force_attach": True}}).failed is refused


def test_rdma_interfaces_may_share_a_subnet(world, driver):
    interfaces = [{"subnetwork": "front"}, *[{"subnetwork": "back", "nic_type": "MRDMA"}] * 3]
    driver.create(VM, world.config(network_interface=interfaces))
    assert world.subnets() == ["front", "back", "back", "back"]
    assert len({each["networkIP"] for each in world.vm()["networkInterfaces"]}) == 4


def test_removing_every_resource_manager_tag_warns_that_they_stay(world, driver):
    config = world.config(params={"resource_manager_tags": {"tagKeys/1": "tagValues/2"}})
    vm = driver.create(VM, config)
    vm.plan(config | {"params": {"resource_manager_tags": {}}})
    assert "keeps its Resource Manager tags" in vm.warnings
