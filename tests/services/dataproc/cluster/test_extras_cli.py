"""The arguments that hashicorp/google 7.33.0 lacks, through real CLIs."""

import json

import pytest

from stratiform.values import dig
from tests.services.dataproc.clusters import PATH, POLICY, TYPE, cluster
from tests.services.dataproc.extras import CLUSTERS
from tests.support.workspace import header

pytestmark = pytest.mark.cli
POLICY_TYPE = "google_dataproc_autoscaling_policy"
POLICY_PATH = "/dataproc/v1/projects/demo/locations/us-central1/autoscalingPolicies/steady"
STANDALONE = {"spark_standalone_config": POLICY["basic_algorithm"]["yarn_config"]}


def write(space, provider, clusters, policy):
    resources = {
        TYPE: {name: cluster(name=name, **config) | {"provider": provider} for name, config in clusters.items()},
        POLICY_TYPE: {"steady": policy | {"provider": provider}},
    }
    return space.write(json.dumps({"resource": resources}), "main.tf.json")


def values(sandbox, name):
    live = sandbox.api("GET", PATH.replace("etl", name))
    return {path: dig(live, f"config.{path}") for path in CLUSTERS[name].live}


@pytest.mark.parametrize("cli", ["tofu", "terraform"])
def test_they_are_created_updated_and_imported_with_generated_configuration(workspace, sandbox, cli):
    clusters = {name: example.new for name, example in CLUSTERS.items()}
    space = write(workspace(cli).write(header("stratiform")), "stratiform", clusters, POLICY)
    space.apply()
    assert {name: values(sandbox, name) for name in CLUSTERS} == {name: each.live for name, each in CLUSTERS.items()}

    clusters["flexible"] = clusters["flexible"] | {"worker_flexible_config": {"num_instances": 4}}
    write(space, "stratiform", clusters, POLICY | {"basic_algorithm": STANDALONE, "labels": {"team": "data"}})
    assert "0 added, 2 changed, 0 destroyed" in space.apply()
    assert len(space.state()[f"{TYPE}.flexible"]["nodes"]) == 6
    policy = sandbox.api("GET", POLICY_PATH)
    assert (policy["labels"], "sparkStandaloneConfig" in policy["basicAlgorithm"]) == ({"team": "data"}, True)
    space.assert_empty_plan()

    imports = "".join(
        f'import {{\nprovider = stratiform\nto = {kind}.{name}\nid = "us-central1/{name}"\n}}\n'
        for kind, name in [*((TYPE, name) for name in CLUSTERS), (POLICY_TYPE, "steady")]
    )
    plan = workspace(cli).write(header("stratiform") + imports).run("plan", "-generate-config-out=generated.tf")
    assert "4 to import, 0 to add, 0 to change, 0 to destroy" in plan.stdout


def test_upstreams_state_is_adopted_with_no_change_although_the_objects_have_them(workspace, driver, sandbox):
    clusters = {name: example.old for name, example in CLUSTERS.items()}
    space = write(workspace().write(header("google", "stratiform")), "google", clusters, POLICY)
    space.apply()
    # Upstream cannot import a cluster, so each is swapped for one that has the values.
    for name, example in CLUSTERS.items():
        driver.resource(TYPE).import_(f"us-central1/{name}").destroy()
        driver.create(TYPE, cluster(name=name, **example.new))
    sandbox.api("PUT", POLICY_PATH, sandbox.api("GET", POLICY_PATH) | {"labels": {"team": "data"}})
    space.apply("-refresh-only")
    sandbox.clear_requests()

    assert "0 added, 0 changed, 0 destroyed" in write(space, "stratiform", clusters, POLICY).apply()
    space.assert_empty_plan()
    assert not sandbox.writes()
    assert dig(space.state()[f"{TYPE}.settings"], "cluster_config.diagnostic_bucket") == "diagnoses"
