import pytest

from stratiform.services.dataproc.cluster import steps
from stratiform.values import UNKNOWN, Problem
from tests.services.dataproc.clusters import TYPE, addresses, cluster, inner, resize_behind_our_back, vms

DRIVERS = {"node_group": {"roles": ["DRIVER"], "node_group_config": {"num_instances": 1}}}
REFUSED = {"method": "GET", "path": "/compute/v1/.*/instances", "action": "error", "status": 403}


def test_every_kind_of_node_has_its_vms_address_in_an_automatic_zone(driver, sandbox):
    config = cluster(preemptible_worker_config={"num_instances": 2}, auxiliary_node_groups=DRIVERS)
    made = driver.resource(TYPE).apply(config)
    nodes = made.state["nodes"]
    assert not made.diagnostics
    assert {name: node["internal_ip"] for name, node in nodes.items()} == addresses(sandbox)
    assert sorted(node["role"] for node in nodes.values()) == [
        "driver",
        "master",
        *["secondary_worker"] * 2,
        *["worker"] * 2,
    ]
    zone = inner(made.state, "gce_cluster_config.zone")
    assert nodes["etl-m"]["internal_dns"] == f"etl-m.{zone}.c.demo.internal"
    assert nodes["etl-m"]["self_link"] == vms(sandbox)["etl-m"]["selfLink"]
    for group in ("worker_config", "secondary_worker_config", "auxiliary_node_groups.node_group.node_group_config"):
        expected = [nodes[name]["internal_ip"] for name in inner(made.state, f"{group}.instance_names")]
        assert inner(made.state, f"{group}.internal_ips") == expected


@pytest.mark.parametrize("internal_only", [True, False])
def test_external_address_is_null_when_there_is_none(driver, sandbox, internal_only):
    state = driver.create(TYPE, cluster(gce_cluster_config={"internal_ip_only": internal_only})).state
    access = vms(sandbox)["etl-m"]["networkInterfaces"][0].get("accessConfigs")
    expected = None if internal_only else access[0]["natIP"]
    assert state["nodes"]["etl-m"]["external_ip"] == expected
    assert inner(state, "master_config.external_ips") == [expected]


def test_a_read_costs_one_filtered_list(driver, sandbox):
    made = driver.create(
        TYPE, cluster(worker_config={"num_instances": 8}, preemptible_worker_config={"num_instances": 2})
    )
    sandbox.clear_requests()
    made.refresh()
    [listing] = [request for request in sandbox.requests() if request["path"].startswith("/compute")]
    assert made.state["cluster_uuid"] in listing["query"]["filter"]


def test_vms_without_the_label_are_found_by_name(driver, sandbox):
    made = driver.create(TYPE, cluster(preemptible_worker_config={"num_instances": 1}))
    [name] = inner(made.state, "preemptible_worker_config.instance_names")
    vm = vms(sandbox)[name]
    path = "/compute/v1/" + vm["selfLink"].partition("/v1/")[2]
    operation = sandbox.api("POST", f"{path}/setLabels", {"labels": {}, "labelFingerprint": vm["labelFingerprint"]})
    sandbox.api("POST", f"/compute/v1/{operation['selfLink'].partition('/v1/')[2]}/wait")
    assert "labels" not in vms(sandbox)[name]
    assert made.refresh()["nodes"][name]["internal_ip"] == addresses(sandbox)[name]


def test_a_worker_resize_leaves_the_masters_known(driver):
    planned = driver.create(TYPE, cluster()).plan(cluster(worker_config={"num_instances": 3})).planned
    assert planned["nodes"] is UNKNOWN
    assert inner(planned, "worker_config.internal_ips") is UNKNOWN
    assert isinstance(inner(planned, "master_config.internal_ips")[0], str)


def test_a_label_change_leaves_all_addresses_known(driver):
    made = driver.create(TYPE, cluster())
    plan = made.plan(cluster(labels={"team": "data"}))
    assert not plan.empty
    assert (plan.planned["nodes"], plan.planned["cluster_config"]) == (
        made.state["nodes"],
        made.state["cluster_config"],
    )


def test_previous_addresses_are_kept_by_name_when_compute_refuses(driver, sandbox):
    made = driver.create(TYPE, cluster())
    before = made.state["nodes"]
    resize_behind_our_back(sandbox, 3)
    sandbox.fault(**REFUSED)
    assert made.refresh()["nodes"] == before
    assert inner(made.state, "worker_config.internal_ips") == [
        before["etl-w-0"]["internal_ip"],
        before["etl-w-1"]["internal_ip"],
        None,
    ]
    assert "compute.instances.list" in made.warnings
    assert not made.errors


def test_addresses_are_null_not_empty_when_there_never_were_any(driver, sandbox):
    sandbox.fault(**REFUSED)
    made = driver.create(TYPE, cluster())
    assert made.state["nodes"] is None
    assert inner(made.state, "master_config.internal_ips") is None
    with pytest.raises(Problem, match=r"compute\.instances\.list"):
        driver.read(TYPE, cluster())
    sandbox.clear_faults()
    assert driver.read(TYPE, cluster())[0]["nodes"] == made.refresh()["nodes"] != {}


def test_waiting_for_secondary_workers_is_bounded(driver, monkeypatch):
    monkeypatch.setattr(steps, "_SECONDS_FOR_NAMES", 0)
    real = steps.dig
    never_listed = lambda live, path: {**real(live, path), "instanceNames": []}  # noqa: E731
    monkeypatch.setattr(steps, "dig", never_listed)
    made = driver.resource(TYPE).apply(cluster(preemptible_worker_config={"num_instances": 2}))
    assert "Dataproc lists 0 of 2" in made.warnings
    assert not made.errors
    assert "etl-m" in made.state["nodes"]
