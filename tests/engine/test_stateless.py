"""Making an object match a configuration from plain Python."""

import pytest

from stratiform.catalog import RESOURCES
from stratiform.engine import Provider, ensure, preview, remove
from stratiform.engine.steps import actions
from stratiform.values import Problem
from tests.services.dataproc.clusters import PATH, TYPE, cluster
from tests.support.driver import SETTINGS

CLUSTER = RESOURCES[TYPE]


@pytest.fixture
def provider(sandbox):
    return Provider(SETTINGS, sandbox.environment)


def test_create_update_and_remove_with_no_stored_state(provider, sandbox):
    small = cluster(labels={"team": "data"}, worker_config={"num_instances": 2})
    assert actions(preview(CLUSTER, provider, small).steps) == ["create it"]
    assert not sandbox.writes()
    assert len(ensure(CLUSTER, provider, small).state["nodes"]) == 3
    assert actions(preview(CLUSTER, provider, small).steps) == []

    big = cluster(labels={"team": "ml"}, worker_config={"num_instances": 3}, desired_state="STOPPED")
    assert actions(preview(CLUSTER, provider, big).steps) == [
        "change cluster_config[0].worker_config[0].num_instances",
        "wait for the secondary workers",
        "change effective_labels",
        "make it STOPPED",
    ]
    ensure(CLUSTER, provider, big)
    live = sandbox.api("GET", PATH)
    assert (live["config"]["workerConfig"]["numInstances"], live["labels"]["team"]) == (3, "ml")
    assert live["status"]["state"] == "STOPPED"
    assert actions(preview(CLUSTER, provider, big).steps) == []
    assert [remove(CLUSTER, provider, "us-central1/etl") for _ in range(2)] == [True, False]


def test_a_replacement_must_be_allowed(provider, sandbox):
    ensure(CLUSTER, provider, cluster())
    bigger = cluster(master_config={"machine_type": "n1-standard-8"})
    assert actions(preview(CLUSTER, provider, bigger).steps) == ["delete it", "create it"]
    with pytest.raises(Problem, match="allow_replace=True"):
        ensure(CLUSTER, provider, bigger)
    assert len(sandbox.writes()) == 1
    ensure(CLUSTER, provider, bigger, allow_replace=True)
    assert sandbox.api("GET", PATH)["config"]["masterConfig"]["machineTypeUri"].endswith("/n1-standard-8")


@pytest.mark.parametrize(
    ("wanted", "message"),
    [
        (cluster(master_confg={}), "no argument master_confg"),
        ({"region": "us-central1"}, "`name`"),
        (cluster(worker_config={"num_instances": "many"}), "whole number"),
        (cluster(worker_config="big"), "worker_config"),
        (cluster(labels=["a"]), "labels"),
    ],
)
def test_a_wrong_configuration_is_named(provider, wanted, message):
    with pytest.raises(Problem, match=message):
        preview(CLUSTER, provider, wanted)
