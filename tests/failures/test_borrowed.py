"""Compute or GKE fails while we read attributes that we borrow from them."""

import pytest

FAULTS = [{"status": 403}, {"status": 404}, {"status": 503}, {"action": "garble", "reply": "html"}]


def records(cluster):
    nodes = cluster.state["nodes"]
    names = nodes and {f"{name}.base.example.": [node["internal_ip"]] for name, node in nodes.items()}
    return {"managed_zone": "base", "type": "A", "records": names}


@pytest.mark.parametrize("life", ["google_dataproc_cluster"], indirect=True)
def test_no_record_is_touched_when_compute_fails(life, driver, sandbox):
    cluster = life.do("create")
    nodes, published = cluster.state["nodes"], driver.create("stratiform_dns_records", records(cluster))
    assert len(nodes) == 3
    for fault in FAULTS:
        sandbox.fault(path="^/compute/", **fault)
        sandbox.clear_requests()
        assert cluster.action(life.config("create")) == "none"
        assert "compute.instances.list" in cluster.warnings
        assert cluster.state["nodes"] == nodes
        published.converge(records(cluster))
        assert not sandbox.writes()
        life.calm()

    sandbox.fault(path="^/compute/", status=403)
    imported = driver.resource(life.subject.type).import_(cluster.state["id"])
    assert imported.state["nodes"] is None
    published.converge(records(imported))
    assert not sandbox.writes()


@pytest.mark.parametrize("life", ["google_composer_environment"], indirect=True)
def test_gke_details_are_kept_when_gke_fails(life, sandbox):
    environment = life.do("create")
    stored = environment.refresh()
    for fault in FAULTS:
        sandbox.fault(path="^/container/", **fault)
        assert environment.refresh() == stored
        assert "container.clusters.get" in environment.warnings
        assert not environment.errors
        life.calm()
