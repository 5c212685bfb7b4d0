"""What each release stored still opens, and what was written for it still works.

A release's folder holds what `record.py` saved while that release ran. Never edit it.
"""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.promises.interface import MODULES, interface, is_kept
from tests.support.workspace import header

pytestmark = pytest.mark.cli
RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/state.json"))
every_release = pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)
COLLECTIONS = {
    "/compute/v1/projects/demo/aggregated/instances": "items",
    "/compute/v1/projects/demo/aggregated/subnetworks": "items",
    "/compute/v1/projects/demo/global/instanceTemplates": "items",
    "/compute/v1/projects/demo/global/networks": "items",
    "/composer/v1/projects/demo/locations/us-central1/environments": "environments",
    "/dataproc/v1/projects/demo/regions/us-central1/autoscalingPolicies": "policies",
    "/dataproc/v1/projects/demo/regions/us-central1/clusters": "clusters",
    "/dns/v1/projects/demo/managedZones": "managedZones",
}


def names_in(sandbox, collection):
    """The names of a collection's objects, less the default network and its subnets."""
    found = sandbox.api("GET", collection).get(COLLECTIONS[collection], [])
    if isinstance(found, dict):
        found = [one for scope in found.values() for one in scope.get(collection.rpartition("/")[2], [])]
    return {one.get("name") or one["clusterName"] for one in found} - {"default"}


def lost(before, after, path):
    """The paths of the stored values that are gone or different. An attribute that had no value may gain one."""
    if isinstance(before, dict) and isinstance(after, dict):
        return [each for key, value in before.items() for each in lost(value, after.get(key), f"{path}.{key}")]
    if isinstance(before, list) and isinstance(after, list) and len(before) == len(after):
        return [each for pair in zip(before, after, strict=True) for each in lost(*pair, path)]
    return [] if before in (None, after) else [f"{path}: {before!r} became {after!r}"]


@every_release
def test_its_state_and_store_open_plan_nothing_and_are_destroyed(release, tmp_path, make_sandbox, workspace):
    with closing(sqlite3.connect(tmp_path / "sandbox.sqlite")) as store:
        store.executescript((release / "store.sql").read_text())
    sandbox = make_sandbox(data=tmp_path)
    space = workspace(on=sandbox).write((release / "main.tf").read_text())
    space.write((release / "state.json").read_text(), "terraform.tfstate")
    shutil.copytree(MODULES, space.path / "modules")
    space.run("get")
    stored = space.state()
    assert all(names_in(sandbox, collection) for collection in COLLECTIONS)

    space.assert_empty_plan("-out=saved.tfplan")
    space.apply("saved.tfplan")
    assert sandbox.writes() == []
    assert lost(stored, space.state(), "") == []

    space.destroy()
    assert space.state() == {}
    assert {name for collection in COLLECTIONS for name in names_in(sandbox, collection)} == set()


@every_release
def test_its_state_has_every_type_that_it_served(release):
    served = {line.split(".")[0] for line in (release / "interface.txt").read_text().splitlines()}
    resources = json.loads((release / "state.json").read_text())["resources"]
    stored = {f"{'data' if each['mode'] == 'data' else 'resource'} {each['type']}" for each in resources}
    assert stored == {name for name in served if name.startswith(("resource ", "data "))}


@every_release
def test_its_arguments_attributes_commands_variables_and_exports_remain(release, workspace):
    today = interface(workspace().write(header("stratiform")))
    assert [line for line in (release / "interface.txt").read_text().splitlines() if not is_kept(line, today)] == []
