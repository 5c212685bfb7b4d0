import pytest

from tests.services.dataproc.clusters import (
    PATH,
    POLICY,
    TYPE,
    cluster,
    inner,
    masks,
    resize_behind_our_back,
    vms,
    wait_until_idle,
)

WORKERS, AUTOSCALING = "config.worker_config.num_instances", "config.autoscaling_config.policy_uri"


@pytest.fixture
def policy(driver):
    return {"policy_uri": driver.create("google_dataproc_autoscaling_policy", POLICY).state["name"]}


def everything(policy):
    return cluster(
        labels={"team": "data"},
        worker_config={"num_instances": 3},
        secondary_worker_config={"num_instances": 1},
        autoscaling_config=policy,
        lifecycle_config={"idle_delete_ttl": "1h", "idle_stop_ttl": "600s"},
    )


def test_each_kind_of_change_is_its_own_patch_in_a_safe_order(driver, sandbox, policy):
    made = driver.create(TYPE, cluster())
    sandbox.clear_requests()
    made.converge(everything(policy))
    assert masks(sandbox) == [
        "config.lifecycle_config.idle_delete_ttl,config.lifecycle_config.idle_stop_ttl",
        f"{WORKERS},config.secondary_worker_config.num_instances",
        AUTOSCALING,
        "labels",
    ]
    assert sandbox.writes()[0]["body"]["config"] == {
        "lifecycleConfig": {"idleDeleteTtl": "3600s", "idleStopTtl": "600s"}
    }
    sandbox.clear_requests()
    made.converge(cluster(worker_config={"num_instances": 2}))
    assert masks(sandbox)[1:] == [AUTOSCALING, WORKERS, "labels"]


def test_state_holds_the_patches_before_one_that_fails(driver, sandbox, policy):
    made = driver.create(TYPE, cluster())
    made.apply(everything({"policy_uri": "no-such-policy"}))
    assert "no-such-policy" in made.errors
    assert (inner(made.state, "worker_config.num_instances"), len(made.state["nodes"])) == (3, 5)
    assert not made.state["labels"]
    sandbox.clear_requests()
    made.converge(everything(policy))
    assert masks(sandbox) == [AUTOSCALING, "labels"]


def test_a_policy_is_attached_changed_and_detached_in_place(driver, sandbox, policy):
    driver.create("google_dataproc_autoscaling_policy", POLICY | {"policy_id": "other"})
    made = driver.create(TYPE, cluster())
    for uri in (policy["policy_uri"].replace("/regions/", "/locations/"), "other", ""):
        sandbox.clear_requests()
        made.converge(cluster(autoscaling_config={"policy_uri": uri}))
        assert masks(sandbox) == [AUTOSCALING]
    assert made.action(cluster()) == "none"


def test_the_autoscaler_causes_no_diff_but_an_edit_does(driver, sandbox, policy):
    def config(workers):
        return cluster(worker_config={"num_instances": workers}, autoscaling_config=policy)

    made = driver.create(TYPE, config(2))
    resize_behind_our_back(sandbox, 5)
    assert made.action(config(2)) == "none"
    assert (inner(made.state, "worker_config.num_instances"), len(made.state["nodes"])) == (2, 6)
    made.converge(config(2) | {"labels": {"a": "b"}})
    assert len(vms(sandbox)) == 6
    made.converge(config(3))
    assert len(vms(sandbox)) == 4


def test_detaching_the_policy_restores_the_configured_size(driver, sandbox, policy):
    made = driver.create(TYPE, cluster(worker_config={"num_instances": 2}, autoscaling_config=policy))
    resize_behind_our_back(sandbox, 5)
    made.apply(cluster(worker_config={"num_instances": 2}))
    assert made.state["nodes"].keys() == vms(sandbox).keys() == {"etl-m", "etl-w-0", "etl-w-1"}
    assert made.action(cluster(worker_config={"num_instances": 2})) == "none"


def test_without_a_policy_drift_is_corrected(driver, sandbox):
    config = cluster(worker_config={"num_instances": 2})
    made = driver.create(TYPE, config)
    resize_behind_our_back(sandbox, 4)
    made.converge(config)
    assert len(vms(sandbox)) == 3


def test_drains_are_sent_and_outlast_a_shorter_timeout(driver, sandbox):
    drains = {"graceful_decommission_timeout": "10m", "graceful_termination_timeout": "120s"}
    drains |= {"timeouts": {"update": "1ms", "delete": "1ms"}}
    made = driver.create(TYPE, cluster(worker_config={"num_instances": 3}, **drains))
    uuid = made.state["cluster_uuid"]
    made.converge(cluster(worker_config={"num_instances": 2}, **drains))
    assert made.destroy().state is None
    resize, delete = (write["query"] for write in sandbox.writes()[1:])
    assert resize["gracefulDecommissionTimeout"] == "600s"
    assert (delete["gracefulTerminationTimeout"], delete["clusterUuid"]) == ("120s", uuid)


def test_labels_of_others_are_kept_and_cause_no_diff(driver, sandbox):
    made = driver.create(TYPE, cluster(labels={"team": "data", "old": "x"}))
    theirs = sandbox.api("GET", PATH)["labels"] | {"cost-centre": "7"}
    sandbox.api("PATCH", PATH, {"labels": theirs}, updateMask="labels")
    wait_until_idle(sandbox)
    assert made.action(cluster(labels={"team": "data", "old": "x"})) == "none"
    made.converge(cluster(labels={"team": "ml"}))
    del theirs["old"]
    assert sandbox.api("GET", PATH)["labels"] == theirs | {"team": "ml"}


def test_stopping_and_starting(driver, sandbox):
    def config(state, **more):
        return cluster(desired_state=state, gce_cluster_config={"internal_ip_only": False}, **more)

    made = driver.create(TYPE, config("STOPPED"))
    assert (made.state["status"], made.state["nodes"]["etl-m"]["external_ip"]) == ("STOPPED", None)
    sandbox.clear_requests()
    made.converge(config("STOPPED", labels={"a": "b"}))
    assert masks(sandbox) == ["start", "labels", "stop"]
    made.converge(config(None, labels={"a": "b"}))
    assert made.state["status"] == "STOPPED"
    assert "A stopped cluster cannot be updated" in made.apply(config(None)).errors
    made.apply(config("running"))
    assert made.state["status"] == "RUNNING"
    assert made.state["nodes"]["etl-m"]["external_ip"]
    sandbox.api("POST", f"{PATH}:stop", {})
    wait_until_idle(sandbox)
    assert made.action(config("RUNNING")) == "update"


@pytest.mark.parametrize("verb", ["delete", "stop"])
def test_a_lifetime_stays_in_state_as_configured(driver, sandbox, verb):
    def end():
        return sandbox.api("GET", PATH)["config"].get("lifecycleConfig", {}).get(f"auto{verb.title()}Time")

    made = driver.create(TYPE, cluster(lifecycle_config={f"auto_{verb}_ttl": "3600s"}))
    assert inner(made.state, f"lifecycle_config.auto_{verb}_ttl") == "3600s"
    first = end()
    assert inner(made.state, f"lifecycle_config.auto_{verb}_time") == first
    longer = cluster(lifecycle_config={f"auto_{verb}_ttl": "2h"})
    made.converge(longer)
    assert end() > first
    sandbox.clear_requests()
    driver.resource(TYPE).import_("us-central1/etl").converge(longer)
    assert not sandbox.writes()
    fixed = end()[:13] + ":59:59Z"
    made.converge(cluster(lifecycle_config={f"auto_{verb}_time": fixed}))
    assert end().startswith(fixed[:-1])
    made.converge(cluster(lifecycle_config={f"auto_{verb}_ttl": "10d"}))
    assert end()[:10] > fixed[:10]
    made.converge(cluster(lifecycle_config=[]))
    assert end() is None


def test_a_cluster_in_error_warns_with_googles_detail(driver, sandbox):
    sandbox.fault(method="POST", path="/clusters$", action="fail_operation", times=1)
    assert driver.resource(TYPE).apply(cluster()).errors
    found = driver.resource(TYPE).import_("demo/us-central1/etl")
    assert found.action(cluster()) == "none"
    assert "is in state ERROR" in found.warnings
    assert sandbox.api("GET", PATH)["status"]["detail"] in found.warnings


def test_a_new_lifetime_is_sent_even_to_an_imported_cluster(driver, sandbox):
    driver.create(TYPE, cluster(lifecycle_config={"auto_delete_ttl": "1h"}))
    imported = driver.resource(TYPE).import_("us-central1/etl")
    imported.converge(cluster(lifecycle_config={"auto_delete_ttl": "10d"}))
    assert masks(sandbox)[-1] == "config.lifecycle_config.auto_delete_ttl"


def test_a_cluster_started_for_an_update_that_fails_is_stopped_again(driver):
    made = driver.create(TYPE, cluster(desired_state="STOPPED"))
    assert made.apply(cluster(desired_state="STOPPED", autoscaling_config={"policy_uri": "no-such-policy"})).errors
    assert made.state["status"] == "STOPPED"


@pytest.mark.parametrize("edit", [{"labels": {"team": "data"}}, {"desired_state": "STOPPED"}])
def test_an_update_waits_for_someone_elses_resize(driver, sandbox, edit):
    made = driver.create(TYPE, cluster())
    plan = made.plan(cluster(**edit))
    sandbox.api("PATCH", PATH, {"config": {"workerConfig": {"numInstances": 4}}}, updateMask=WORKERS)
    sandbox.clear_requests()
    made._apply(plan.planned, made.private)
    assert not made.errors
    assert [write["status"] for write in sandbox.writes()] == [200]
    live = sandbox.api("GET", PATH)
    assert (live["labels"].get("team"), live["status"]["state"]) in [("data", "RUNNING"), (None, "STOPPED")]


def test_a_cluster_that_stays_busy_times_out_with_nothing_sent(driver, sandbox):
    made = driver.create(TYPE, cluster())
    sandbox.fault(action="stall_operation", method="PATCH", path="/clusters/")
    sandbox.api("PATCH", PATH, {"config": {"workerConfig": {"numInstances": 4}}}, updateMask=WORKERS)
    sandbox.clear_requests()
    assert "is still UPDATING" in made.apply(cluster(labels={"team": "data"}, timeouts={"update": "200ms"})).errors
    assert not sandbox.writes()
