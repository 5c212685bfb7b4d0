import base64
import hashlib

from tests.sandbox.compute.client import REGION, ZONE, boot_disk


def cards(model, count=1):
    return [{"acceleratorType": f"{ZONE}/acceleratorTypes/nvidia-{model}", "acceleratorCount": count}]


def test_bad_inserts_are_refused_and_leave_nothing(compute):
    cases = [
        ("malformed", {"machineType": "n1-standard-4"}),
        ("malformed", {"disks": [boot_disk(diskType="pd-ssd")]}),
        ("does not exist in zone", {"machine": "n9-standard-4"}),
        ("not found", {"guestAccelerators": cards("tesla-p100")}),
        ("not compatible", {"machine": "e2-standard-4", "guestAccelerators": cards("tesla-t4")}),
        ("from 1 to 4", {"guestAccelerators": cards("tesla-t4", 8)}),
        ("live migration", {"guestAccelerators": cards("tesla-t4"), "scheduling": {"onHostMaintenance": "MIGRATE"}}),
        ("automaticRestart", {"scheduling": {"preemptible": True, "automaticRestart": True}}),
        ("smaller than its image", {"disks": [boot_disk(diskSizeGb=5)]}),
        ("boot disk", {"disks": []}),
        ("not found", {"disks": [boot_disk(), {"source": f"{ZONE}/disks/absent"}]}),
        ("lowercase", {"labels": {"Team": "a"}}),
        ("unique", {"metadata": {"items": [{"key": "a"}, {"key": "a"}]}}),
    ]
    for expected, fields in cases:
        assert expected in compute.refused_vm(**fields).message, fields
    assert compute.names(f"{ZONE}/instances") == compute.names(f"{ZONE}/disks") == []


def test_a_machine_with_its_own_gpus_lists_them(compute):
    instance = compute.vm("gpu", machine="g2-standard-24")
    assert [card["acceleratorCount"] for card in instance["guestAccelerators"]] == [2]
    assert instance["scheduling"]["onHostMaintenance"] == "TERMINATE"


def test_a_fingerprint_works_once(compute):
    instance = compute.vm("vm")
    changes = {
        "setLabels": {"labels": {"a": ""}, "labelFingerprint": instance["labelFingerprint"]},
        "setTags": {"items": ["a"], "fingerprint": instance["tags"]["fingerprint"]},
        "setMetadata": {"items": [{"key": "a", "value": ""}], "fingerprint": instance["metadata"]["fingerprint"]},
    }
    for method, body in changes.items():
        after = compute.post(f"{instance['selfLink']}/{method}", body)
        assert compute.refusal("POST", f"{instance['selfLink']}/{method}", body).reason == "conditionNotMet"
    assert (after["labels"], after["tags"]["items"]) == ({"a": ""}, ["a"])
    assert after["metadata"]["items"] == [{"key": "a", "value": ""}]
    assert compute.refusal("PUT", instance["selfLink"], instance).status == 412


def test_changes_that_need_a_stop(compute):
    path = compute.vm("vm")["selfLink"]
    affinity = [{"key": "group", "operator": "IN", "values": ["a"]}]
    changes = [
        ("POST", "setMachineType", {"machineType": f"{ZONE}/machineTypes/n1-standard-8"}, "n1-standard-8"),
        ("POST", "setMinCpuPlatform", {"minCpuPlatform": "Intel Skylake"}, "Intel Skylake"),
        ("POST", "setServiceAccount", {"email": "default"}, "-compute@developer"),
        ("POST", "setScheduling", {"nodeAffinities": affinity, "onHostMaintenance": "TERMINATE"}, "nodeAffinities"),
        ("POST", "setMachineResources", {"guestAccelerators": cards("tesla-t4")}, "nvidia-tesla-t4"),
        ("PATCH", "updateDisplayDevice", {"enableDisplay": True}, "'enableDisplay': True"),
        ("PATCH", "updateShieldedInstanceConfig", {"enableSecureBoot": True}, "'enableSecureBoot': True"),
    ]
    for verb, method, body, _ in changes:
        assert "must be TERMINATED" in compute.refusal(verb, f"{path}/{method}", body).message
    compute.post(f"{path}/stop")
    for verb, method, body, trace in changes:
        assert trace in str(compute.write(verb, f"{path}/{method}", body))


def test_an_update_of_the_whole_instance(compute):
    instance = compute.vm("vm")
    path = instance["selfLink"]
    assert "hostname" in compute.refusal("PUT", path, {**instance, "hostname": "a.example"}).message
    threads = {"advancedMachineFeatures": {"threadsPerCore": 1}}
    assert "must be TERMINATED" in compute.refusal("PUT", path, instance | threads).message
    assert compute.write("PUT", path, {**instance, "canIpForward": True})["canIpForward"] is True


def test_suspend_and_resume(compute):
    path = compute.vm("vm")["selfLink"]
    assert compute.refusal("POST", f"{path}/resume").status == 400
    assert compute.post(f"{path}/suspend")["status"] == "SUSPENDED"
    assert compute.refusal("POST", f"{path}/start").status == 400
    assert compute.post(f"{path}/resume")["status"] == "RUNNING"


def test_deletion_protection(compute):
    path = compute.vm("vm", deletionProtection=True)["selfLink"]
    assert "protected" in compute.refusal("DELETE", path).message
    compute.post(f"{path}/setDeletionProtection", deletionProtection=False)
    compute.write("DELETE", path)


def test_disks_attach_grow_and_outlive_their_instance(compute):
    disk = compute.post(f"{ZONE}/disks", {"name": "data", "sizeGb": 20})["selfLink"]
    one, two = (compute.vm(name)["selfLink"] for name in ("one", "two"))
    compute.post(f"{one}/attachDisk", {"source": disk, "deviceName": "data"})
    assert "instances/one" in compute.refusal("POST", f"{two}/attachDisk", {"source": disk}).message
    assert "larger" in compute.refusal("POST", f"{disk}/resize", {"sizeGb": 10}).message
    assert compute.post(f"{disk}/resize", {"sizeGb": 30})["users"] == [one]
    assert compute.get(one)["disks"][1]["diskSizeGb"] == "30"

    compute.post(f"{one}/detachDisk", deviceName="data")
    compute.post(f"{one}/setDiskAutoDelete", deviceName="persistent-disk-0", autoDelete=False)
    for path in (one, two):
        compute.post(f"{path}/attachDisk", {"source": disk, "mode": "READ_ONLY"})
    for path in (one, two):
        compute.write("DELETE", path)
    assert compute.names(f"{ZONE}/disks") == ["data", "one"]


def test_a_regional_boot_disk(compute):
    instance = compute.vm("vm", disks=[boot_disk(replicaZones=[ZONE, "zones/us-central1-b"])])
    assert compute.get(f"{REGION}/disks/vm")["users"] == [instance["selfLink"]]
    compute.write("DELETE", instance["selfLink"])
    assert compute.names(f"{REGION}/disks") == []


def test_a_supplied_key_is_kept_only_as_a_hash_and_is_needed_to_start(compute):
    key = {"rawKey": base64.b64encode(bytes(32)).decode()}
    instance = compute.vm("vm", disks=[boot_disk() | {"diskEncryptionKey": key}])
    path, disk = instance["selfLink"], instance["disks"][0]
    hashed = {"sha256": base64.b64encode(hashlib.sha256(bytes(32)).digest()).decode()}
    assert disk["diskEncryptionKey"] == compute.get(disk["source"])["diskEncryptionKey"] == hashed
    compute.post(f"{path}/stop")
    assert "encryption key" in compute.refusal("POST", f"{path}/start").message
    keys = {"disks": [{"source": disk["source"], "diskEncryptionKey": key}]}
    assert compute.post(f"{path}/startWithEncryptionKey", keys)["status"] == "RUNNING"
