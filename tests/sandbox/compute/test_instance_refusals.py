"""Requests about a VM that Google is known to refuse."""

import pytest

from tests.sandbox.compute.client import ZONE, boot_disk, nic

VM = f"{ZONE}/instances/vm"


@pytest.mark.parametrize("verb", ["stop", "suspend"])
def test_a_vm_with_a_local_ssd_halts_only_with_a_choice_about_its_data(compute, verb):
    compute.vm("vm", disks=[boot_disk(), {"type": "SCRATCH"}])
    assert "discard-local-ssd" in compute.refusal("POST", f"{VM}/{verb}").message
    assert compute.post(f"{VM}/{verb}", discardLocalSsd=False)["status"] != "RUNNING"


def test_a_zonal_disk_is_not_force_attached(compute):
    disk = {"source": compute.post(f"{ZONE}/disks", {"name": "data"})["selfLink"]}
    assert "zonal" in compute.refused_vm(disks=[boot_disk(), disk | {"forceAttach": True}]).message
    compute.vm("vm")
    assert "zonal" in compute.refusal("POST", f"{VM}/attachDisk", disk, forceAttach=True).message


def test_a_standard_vm_with_no_time_limit_takes_no_termination_action(compute):
    action = {"instanceTerminationAction": "STOP"}
    assert "termination action" in compute.refused_vm(scheduling=action).message
    compute.vm("vm", scheduling=action | {"maxRunDuration": {"seconds": "3600"}})


def test_alias_ranges_are_not_added_and_removed_at_once(compute):
    compute.separate_subnets("a")
    (interface,) = compute.vm("vm", networkInterfaces=[nic("a", aliasIpRanges=[{"ipCidrRange": "10.1.0.16/28"}])])[
        "networkInterfaces"
    ]
    body = {"fingerprint": interface["fingerprint"], "aliasIpRanges": [{"ipCidrRange": "10.1.0.32/28"}]}
    refusal = compute.refusal("PATCH", f"{VM}/updateNetworkInterface", body, networkInterface="nic0")
    assert "add and remove" in refusal.message
