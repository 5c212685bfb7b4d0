"""Real clusters, served exactly as they were recorded."""

import json

import pytest
import yaml

from stratiform.services.dataproc.cluster.fields import CLUSTER
from tests.services.dataproc.clusters import TYPE
from tests.support import recordings
from tests.support.driver import Driver
from tests.support.stub import NOT_FOUND, stub
from tests.support.workspace import header

LOGS = ("cluster-autoscaling", "cluster-gcloud-resize", "cluster-secondary-standard", "job-hive")


def recorded_clusters():
    found = [yaml.safe_load(recordings.text("dataproc-cluster-gpu.yaml"))]
    for name in ("dataproc-clusters-list.json", "dataproc-cluster-image20.json"):
        found += recordings.body(name)["clusters"]
    for log in LOGS:
        for exchange in recordings.exchanges(f"dataproc-{log}.log"):
            answer = exchange.response or {}
            found += [
                each for each in (answer, *answer.get("clusters", ())) if "clusterName" in each and "config" in each
            ]
    return list({json.dumps(each, sort_keys=True): each for each in found}.values())


def serving(clusters):
    """Cluster N is in the project pN."""

    def answer(seen):
        if seen.path.endswith("/instances"):
            return recordings.body("dataproc-vms.json")
        project = seen.path.split("/")[4]
        return clusters[int(project[1:])] if "/clusters/" in seen.path else NOT_FOUND

    return stub(answer)


def endpoints(url):
    return {f"GOOGLE_{name.upper()}_CUSTOM_ENDPOINT": f"{url}/{name}/v1/" for name in ("dataproc", "compute")}


def place(index, live):
    region = live["labels"]["goog-dataproc-location"]
    return f"p{index}/{region}/{live['clusterName']}"


def test_recorded_vms_give_the_right_nodes(sandbox):
    [live] = [each for each in recorded_clusters() if each["clusterName"] == "test-best-practices-enabled"]
    with serving([live]) as (url, _):
        nodes = Driver(sandbox.environment | endpoints(url)).resource(TYPE).import_(place(0, live)).state["nodes"]
    listed = recordings.body("dataproc-vms.json")["items"]
    assert len(nodes) == len(listed) == 3
    for vm in listed:
        [role] = [item["value"] for item in vm["metadata"]["items"] if item["key"] == "dataproc-role"]
        project = vm["selfLink"].split("/")[6]
        assert nodes[vm["name"]] == {
            "role": role.lower(),
            "zone": "us-central1-b",
            "internal_ip": vm["networkInterfaces"][0]["networkIP"],
            "external_ip": None,
            "internal_dns": f"{vm['name']}.us-central1-b.c.{project}.internal",
            "self_link": vm["selfLink"],
        }


@pytest.mark.cli
@pytest.mark.parametrize("cli", ["tofu", "terraform"])
def test_every_recorded_cluster_imports_and_its_generated_configuration_plans_no_change(workspace, cli):
    clusters = recorded_clusters()
    assert len(clusters) >= 12
    imports = "".join(
        f'import {{\nprovider = stratiform\nto = {CLUSTER.name}.c{index}\nid = "{place(index, live)}"\n}}\n'
        for index, live in enumerate(clusters)
    )
    with serving(clusters) as (url, seen):
        space = workspace(cli).write(header("stratiform") + imports)
        space.environment |= endpoints(url)
        space.run("plan", "-generate-config-out=generated.tf")
        assert f"{len(clusters)} imported, 0 added, 0 changed, 0 destroyed" in space.apply()
        space.assert_empty_plan()
    assert {request.method for request in seen} == {"GET"}
    for index, live in enumerate(clusters):
        [config] = space.state()[f"{CLUSTER.name}.c{index}"]["cluster_config"]
        assert config["software_config"][0]["image_version"] == live["config"]["softwareConfig"]["imageVersion"]
        assert config["worker_config"][0]["instance_names"] == live["config"].get("workerConfig", {}).get(
            "instanceNames", []
        )
