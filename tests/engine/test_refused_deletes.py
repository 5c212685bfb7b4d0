"""A delete that does not happen leaves the object, and what we remember of it, as they were."""

import pytest

from stratiform.plugin.lifecycle import Lifecycle
from tests.support.driver import expand, text_of

CLUSTER, NETWORK = "google_dataproc_cluster", "google_compute_network"
PATH = "projects/demo/regions/us-central1/clusters/etl"


def cluster(deletion_policy="PREVENT", **shared):
    config = {"name": "etl", "region": "us-central1", "cluster_config": {"gce_cluster_config": shared}}
    return config | {"deletion_policy": deletion_policy}


def adopted(driver):
    """A protected cluster whose tags the configuration omits."""
    made = driver.create(CLUSTER, cluster(tags=["old"]))
    made.private = b""
    return made


def test_an_omitted_argument_still_stands_after_a_refused_destroy(driver):
    made = adopted(driver)
    assert "deletion_policy is PREVENT" in made.destroy().errors
    assert made.action(cluster()) == "none"


@pytest.mark.parametrize("updated", [False, True])
def test_taking_back_an_edit_whose_replacement_was_refused_keeps_the_object(driver, updated):
    made, labels = adopted(driver), {"labels": {"team": "data"}} if updated else {}
    made.converge(cluster() | labels)
    assert "deletion_policy is PREVENT" in made.apply(cluster(tags=["new"]) | labels).errors
    assert made.action(cluster() | labels) == "none"


def test_a_refused_replacement_with_no_refresh_remembers_nothing_of_the_new_object(driver):
    made = adopted(driver)
    wanted = cluster()
    wanted["cluster_config"]["software_config"] = {"image_version": "2.1"}
    config, lifecycle = expand(made.handler.resource.fields, wanted), Lifecycle(driver.provider(), {})
    _, private = lifecycle.plan(made.handler, config, made.state, made.private)
    _, private = lifecycle.plan(made.handler, config, None, private)
    made.private = lifecycle.apply(made.handler, made.state, None, private).private
    assert made.action(wanted) == "replace"


@pytest.mark.parametrize(("edit", "replace"), [({"description": "new"}, False), ({}, True)])
def test_an_abandoned_object_is_not_replaced_under_its_own_name(driver, sandbox, edit, replace):
    config = {"name": "main", "auto_create_subnetworks": False, "deletion_policy": "ABANDON"}
    network = driver.create(NETWORK, config)
    assert "keeps its name" in network.apply(config | edit, replace=replace).errors
    assert network.action(config) == "none"
    network.converge(config | edit | {"name": "next"})
    assert sandbox.api("GET", "/compute/v1/projects/demo/global/networks/main")


def test_an_object_that_is_gone_is_created_and_not_replaced(driver):
    made = driver.create(CLUSTER, cluster("ABANDON"))
    assert not driver.resource(CLUSTER).import_(PATH).destroy().errors
    lifecycle = Lifecycle(driver.provider(), {})
    lifecycle.note_stored(made.handler, made.state)
    assert lifecycle.read(made.handler, made.state, made.private).state is None
    plan, _ = lifecycle.plan(made.handler, expand(made.handler.resource.fields, cluster("ABANDON")), None, b"")
    assert plan.replaced is None and not text_of(plan.diagnostics)
