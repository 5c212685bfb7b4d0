"""The listed differences that no case can show, because upstream refuses the input or the comparison masks it."""

import json

import pytest

from stratiform.values import UNKNOWN, dig
from tests.support.driver import problems, text_of
from tests.support.workspace import SOURCES, header

CLUSTER = "google_dataproc_cluster"
ETL = {"name": "etl", "region": "us-central1"}


def test_looser_spellings_are_accepted(driver, sandbox):
    config = {
        "preemptible_worker_config": {"num_instances": 1, "preemptibility": "spot"},
        "lifecycle_config": {"idle_delete_ttl": "10m"},
        "master_config": {},
    }
    driver.create(CLUSTER, ETL | {"cluster_config": config})
    sent = sandbox.writes()[0]["body"]["config"]
    assert sent["secondaryWorkerConfig"]["preemptibility"] == "SPOT"
    assert sent["lifecycleConfig"] == {"idleDeleteTtl": "600s"}


def test_deletion_policy_is_validated():
    assert "one of DELETE, PREVENT, ABANDON" in text_of(problems(CLUSTER, ETL | {"deletion_policy": "PREVNET"}))


def test_effective_labels_are_unknown_until_the_create(driver):
    cluster, config = driver.resource(CLUSTER), ETL | {"labels": {"team": "data"}}
    assert cluster.plan(config).planned["effective_labels"] is UNKNOWN
    assert {"team", "goog-dataproc-cluster-name"} <= cluster.apply(config).state["effective_labels"].keys()


def test_googles_spelling_arrives_with_the_next_read(driver):
    cluster = driver.resource(CLUSTER).apply(ETL | {"cluster_config": {"gce_cluster_config": {"network": "default"}}})
    network = "cluster_config.gce_cluster_config.network"
    assert dig(cluster.state, network) == "default"
    assert dig(cluster.refresh(), network).endswith("/projects/demo/global/networks/default")


def test_a_create_looks_first_and_can_be_retried(driver, sandbox):
    driver.resource(CLUSTER).apply(ETL)
    look, create = [request for request in sandbox.requests() if "/clusters" in request["path"]][:2]
    assert (look["method"], look["status"]) == ("GET", 404)
    assert create["query"]["requestId"]


def test_a_tenant_mapping_is_patched(driver, sandbox):
    def mapping(*users):
        return {f"{user}@example.com": f"{user}@demo.iam.gserviceaccount.com" for user in users}

    def config(*users):
        security = {"identity_config": {"user_service_account_mapping": mapping(*users)}}
        return ETL | {"cluster_config": {"security_config": security}}

    driver.create(CLUSTER, config("first")).converge(config("first", "second"))
    _, patch = sandbox.writes()
    assert dig(patch["body"], "config.securityConfig.identityConfig.userServiceAccountMapping") == mapping(
        "first", "second"
    )


@pytest.mark.cli
def test_flat_state_is_refused_with_the_way_to_rewrite_it(workspace):
    entry = {
        "mode": "managed",
        "type": "google_compute_network",
        "name": "old",
        "provider": f'provider["{SOURCES["stratiform"]}"]',
        "instances": [{"schema_version": 0, "attributes_flat": {"id": "old", "name": "old"}}],
    }
    state = {"version": 4, "terraform_version": "0.12.0", "serial": 1, "lineage": "old", "resources": [entry]}
    work = workspace().write(header("stratiform")).write(json.dumps(state), "terraform.tfstate")
    assert "apply -refresh-only" in work.fails("plan")
