"""The sandbox answers as Google did."""

import pytest

from tests.sandbox.compute.client import ZONE, boot_disk
from tests.support import recordings
from tests.support.recordings import shape

VOLATILE = {"id", "targetId", "creationTimestamp", "insertTime", "startTime", "endTime", "user", "internalIpv6Range"}


def without(document, *fields):
    return {field: value for field, value in document.items() if field not in fields}


def chosen(document, *fields):
    return {field: document[field] for field in fields}


@pytest.mark.parametrize("name", ["compute-network-custom.log", "compute-network-auto.log"])
def test_replaying_a_network(compute, name):
    operation = None
    for exchange in recordings.exchanges(name):
        path, expected = exchange.path, exchange.response
        if exchange.status >= 400:
            assert compute.refusal(exchange.method, path).error == expected["error"]
            continue
        answer = compute.call(exchange.method, operation if "/operations/" in path else path, exchange.request)
        assert shape(answer) == shape(expected)
        varying = {*VOLATILE, "selfLinkWithId", "subnetworks"}
        if answer["kind"] == "compute#operation":
            operation, varying = answer["selfLink"], {*VOLATILE, "name", "selfLink"}
        assert without(answer, *varying) == without(expected, *varying)


def test_the_default_network(compute):
    recorded, answer = recordings.body("compute-network-default.json"), compute.get("global/networks/default")
    assert shape(recorded) <= shape(answer)
    assert {link.split("/")[-3] for link in recorded["subnetworks"]} - set(compute.names("regions")) == {"us-east7"}


def test_subnetworks(compute):
    recorded = recordings.body("compute-subnetworks.json")
    automatic, custom = recorded["items"]
    request = chosen(custom, "name", "ipCidrRange", "secondaryIpRanges", "logConfig")
    compute.post("regions/europe-west4/subnetworks", {**request, "network": "global/networks/default"})
    answer = compute.get("regions/europe-west4/subnetworks")
    assert shape(answer) == shape(recorded)
    varying = {*VOLATILE, "network", "region", "selfLink", "fingerprint"}
    assert without(answer["items"][1], *varying) == without(custom, *varying)
    assert answer["items"][0]["ipCidrRange"] == automatic["ipCidrRange"]


def test_zones(compute):
    recorded, answer = recordings.body("compute-zones.json"), compute.get("zones")
    assert shape(answer) == shape(recorded)
    assert {zone["name"] for zone in recorded["items"]} <= {zone["name"] for zone in answer["items"]}


def test_a_template(compute):
    recorded = recordings.body("compute-template-get.json")["properties"]
    disk = recorded["disks"][0]
    request = {
        **chosen(recorded, "canIpForward", "machineType", "serviceAccounts"),
        "disks": [boot_disk(diskSizeGb=10, diskType="pd-standard") | chosen(disk, "deviceName")],
        "networkInterfaces": [{"accessConfigs": [{}]}],
    }
    answer = compute.template("recorded", **request)
    assert shape(recordings.body("compute-template-get.json")) <= shape(answer)
    assert without(answer["properties"]["disks"][0], "initializeParams") == without(disk, "initializeParams")
    assert recorded["scheduling"].items() <= answer["properties"]["scheduling"].items()

    operation = compute.call("DELETE", answer["selfLink"])
    assert shape(operation) == shape(recordings.body("compute-template-op-delete.json"))
    assert shape({"error": compute.refusal("GET", answer["selfLink"]).error}) == shape(
        recordings.body("compute-template-404.json")
    )


def test_a_stopped_dataproc_vm(compute):
    recorded = recordings.body("dataproc-vms.json")["items"][0]
    image = "projects/cloud-dataproc/global/images/dataproc-2-2-deb12-20241018-045100-rc01"
    created = compute.vm(
        "node",
        disks=[boot_disk(sourceImage=image)],
        networkInterfaces=[{"nicType": "GVNIC", "accessConfigs": [{"name": "External NAT"}]}],
        **chosen(recorded, "labels", "metadata", "serviceAccounts"),
    )
    answer = compute.post(created["selfLink"] + "/stop")
    assert shape(answer) - shape(recorded) == {("disks[].architecture", "str")}
    assert shape(recorded) <= shape(answer)
    defaults = ("cpuPlatform", "scheduling", "status", "deletionProtection", "shieldedInstanceIntegrityPolicy")
    assert chosen(answer, *defaults) == chosen(recorded, *defaults)
    varying = ("source", "guestOsFeatures", "architecture")
    assert without(answer["disks"][0], *varying) == without(recorded["disks"][0], *varying)
    assert answer["networkInterfaces"][0]["accessConfigs"] == recorded["networkInterfaces"][0]["accessConfigs"]


def test_a_running_vm_its_disk_and_its_operations(compute):
    recorded = recordings.body("compute-instance-get.json")
    answer = compute.vm(
        "vm",
        disks=[boot_disk(labels={"gcp_doctor_test": "gke", "goog-gke-node": ""})],
        networkInterfaces=[{"accessConfigs": [{}]}],
        **chosen(recorded, "description", "canIpForward", "tags", "serviceAccounts"),
    )
    assert shape(recorded) <= shape(answer)
    assert recordings.body("compute-instances-aggregated.json").keys() == compute.get("aggregated/instances").keys()
    disk = recordings.body("compute-disks.json")["items"][0]
    assert shape(disk) - shape(compute.get(f"{ZONE}/disks/vm")) == {("licenseCodes[]", "str")}

    operation = compute.call("POST", answer["selfLink"] + "/setMetadata", answer["metadata"])
    assert shape(operation) == shape(recordings.body("compute-op-setmetadata.json"))
    assert shape(recordings.body("compute-op-stop.json")) <= shape(compute.call("POST", answer["selfLink"] + "/stop"))
