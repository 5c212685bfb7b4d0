"""examples/data-platform, which mixes both providers."""

import shutil

import pytest

from tests.sandbox.composer.calls import ENVIRONMENTS
from tests.sandbox.dataproc.calls import CLUSTERS, machines
from tests.support.workspace import ROOT

pytestmark = pytest.mark.cli
PROJECT = "/compute/v1/projects/demo"
DATASETS = "/bigquery/v2/projects/demo/datasets"


@pytest.fixture
def example(workspace):
    directory = workspace()
    ignored = shutil.ignore_patterns(".terraform*", ".stratiform", "terraform.tfstate*")
    shutil.copytree(ROOT / "examples" / "data-platform", directory.path, ignore=ignored, dirs_exist_ok=True)
    return directory


def test_it_applies_plans_empty_and_is_destroyed(sandbox, example):
    example.apply()
    example.assert_empty_plan()
    records = sandbox.api("GET", "/dns/v1/projects/demo/managedZones/platform/rrsets")["rrsets"]
    published = {record["name"]: record["rrdatas"] for record in records if record["type"] == "A"}
    vms = machines(sandbox)
    assert len(vms) == 4
    assert published == {
        f"{name}.data.internal.": [vm["networkInterfaces"][0]["networkIP"]] for name, vm in vms.items()
    }
    bucket = sandbox.api("GET", f"{ENVIRONMENTS}/platform")["storageConfig"]["bucket"]
    key = sandbox.api("GET", f"{DATASETS}/warehouse")["defaultEncryptionConfiguration"]["kmsKeyName"]
    assert sandbox.api("GET", f"/kms/v1/{key}")["primary"]["state"] == "ENABLED"
    metastore = sandbox.api("GET", f"{CLUSTERS}/platform")["config"]["metastoreConfig"]["dataprocMetastoreService"]
    assert sandbox.api("GET", f"/metastore/v1/{metastore}")["state"] == "ACTIVE"

    example.destroy()
    assert (sandbox.api("GET", CLUSTERS), sandbox.api("GET", ENVIRONMENTS), machines(sandbox)) == ({}, {}, {})
    assert [network["name"] for network in sandbox.api("GET", f"{PROJECT}/global/networks")["items"]] == ["default"]
    assert [one["name"] for one in sandbox.api("GET", "/storage/v1/b", project="demo")["items"]] == [bucket]
    assert "datasets" not in sandbox.api("GET", DATASETS)
    assert sandbox.refusal("GET", f"/metastore/v1/{metastore}").status == 404


def test_its_own_test_file_passes(example):
    assert "2 passed, 0 failed" in example.run("test").stdout
