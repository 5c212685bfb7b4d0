"""Fields of clusters that hashicorp/google 7.33.0 has no argument for."""

import pytest

from tests.sandbox.dataproc.calls import CLUSTERS, create, machines, patch

FLEXIBLE = {"masterFlexibleConfig": {"coreCount": 2}, "workerFlexibleConfig": {"coreCount": 8, "numInstances": 2}}


def selecting(*selections):
    return {"instanceFlexibilityPolicy": {"instanceSelectionList": list(selections)}}


def test_flexible_configs_make_machines_and_are_resized(sandbox):
    create(sandbox, **FLEXIBLE)
    patch(sandbox, "config.worker_flexible_config.num_instances", workerFlexibleConfig={"numInstances": 3})
    types = sorted(vm["machineType"].rpartition("/")[2] for vm in machines(sandbox).values())
    assert types == ["n4-standard-2", *["n4-standard-8"] * 3]


def test_a_selection_gives_its_machines_their_disks(sandbox):
    disks = {"bootDiskSizeGb": 70, "attachedDiskConfigs": [{"diskType": "HYPERDISK_BALANCED", "diskSizeGb": 30}]}
    create(sandbox, workerConfig=selecting({"machineTypes": ["n4-standard-4"], "diskConfig": disks}))
    assert [disk["diskSizeGb"] for disk in machines(sandbox)["etl-w-0"]["disks"]] == ["70", "30"]


@pytest.mark.parametrize(
    ("config", "message"),
    [
        (FLEXIBLE | {"workerConfig": {"numInstances": 2}}, "cannot also have a workerConfig"),
        ({"diagnosticBucket": "gs://logs"}, "not a gs:// URI"),
        ({"gceClusterConfig": {"zoneUri": "us-central1-a", "autoZoneExcludeZoneUris": ["us-central1-b"]}}, "Only one"),
    ],
)
def test_refusals(sandbox, config, message):
    assert message in sandbox.refusal("POST", CLUSTERS, {"clusterName": "etl", "config": config}).message
