import pytest

from tests.sandbox.dataproc.calls import CLUSTERS, ETL, POLICY, REGION, create, finish, machines, patch, succeed

WORKERS = "config.worker_config.num_instances"
SECONDARIES = "config.secondary_worker_config.num_instances"
POLICIES = f"{REGION}/autoscalingPolicies"


def addresses(sandbox):
    return {name: vm["networkInterfaces"][0]["networkIP"] for name, vm in machines(sandbox).items()}


@pytest.mark.parametrize("mask", [WORKERS, "config.workerConfig.numInstances"])
def test_a_resize_adds_and_removes_vms_and_leaves_the_others_alone(sandbox, mask):
    create(sandbox)
    before = addresses(sandbox)
    grown = patch(sandbox, mask, workerConfig={"numInstances": 4}, masterConfig={"numInstances": 3})["config"]
    assert grown["workerConfig"]["instanceNames"] == [f"etl-w-{number}" for number in range(4)]
    assert (grown["masterConfig"]["numInstances"], len(addresses(sandbox))) == (1, 5)
    patch(sandbox, mask, workerConfig={"numInstances": 2})
    assert addresses(sandbox) == before


def test_secondary_workers_grow_from_zero_with_their_settings_and_shrink_to_absent(sandbox):
    create(sandbox, secondaryWorkerConfig={"preemptibility": "NON_PREEMPTIBLE"})
    sizes = {"workerConfig": {"numInstances": 3}, "secondaryWorkerConfig": {"numInstances": 2}}
    group = patch(sandbox, f"{WORKERS},{SECONDARIES}", **sizes)["config"]["secondaryWorkerConfig"]
    assert (group["preemptibility"], group.get("instanceNames"), len(machines(sandbox))) == ("NON_PREEMPTIBLE", None, 4)
    sandbox.api("GET", ETL)
    assert len(machines(sandbox)) == 6
    assert "secondaryWorkerConfig" not in patch(sandbox, SECONDARIES)["config"]
    assert len(machines(sandbox)) == 4


def test_labels_are_replaced_on_the_cluster_and_its_vms_but_dataprocs_own_stay(sandbox):
    before = create(sandbox, labels={"old": "1"})["labels"]
    del before["old"]
    assert patch(sandbox, "labels", labels={"new": ""})["labels"] == before | {"new": ""}
    assert machines(sandbox)["etl-m"]["labels"].keys() & {"old", "new"} == {"new"}


def test_lifecycle_settings_are_set_and_cleared(sandbox):
    create(sandbox, lifecycleConfig={"autoDeleteTime": "2099-01-01T00:00:00Z"})
    mask = "config.lifecycle_config.auto_delete_ttl,config.lifecycle_config.idle_stop_ttl"
    changed = patch(sandbox, mask, lifecycleConfig={"autoDeleteTtl": "600s", "idleStopTtl": "900s"})
    lifecycle = changed["config"]["lifecycleConfig"]
    assert lifecycle.keys() == {"autoDeleteTime", "idleStopTtl", "idleStartTime"}
    assert lifecycle["autoDeleteTime"] < "2099"
    assert "lifecycleConfig" not in patch(sandbox, mask)["config"]


def test_bad_patches_are_refused(sandbox):
    before = create(sandbox)
    for message, query in {
        "mask is required": {},
        "'*' is not supported": {"updateMask": "*"},
        "'config.master_config.num_instances' is not": {"updateMask": "config.master_config.num_instances"},
        "at least 2 primary workers": {"updateMask": WORKERS},
        "between 0s and 86400s": {"updateMask": "labels", "gracefulDecommissionTimeout": "86401s"},
        "multi-tenant": {"updateMask": "config.security_config.identity_config.user_service_account_mapping"},
    }.items():
        assert message in sandbox.refusal("PATCH", ETL, {}, **query).message
    assert sandbox.api("GET", ETL) == before


def test_a_failed_patch_changes_nothing(sandbox):
    before = create(sandbox)
    sandbox.fault(action="fail_operation", times=1)
    body = {"config": {"workerConfig": {"numInstances": 3}}}
    assert "error" in finish(sandbox, sandbox.api("PATCH", ETL, body, updateMask=WORKERS))
    after = sandbox.api("GET", ETL)
    assert (after["config"], after["status"]["state"]) == (before["config"], "RUNNING")


def test_stop_and_start_reach_the_vms(sandbox):
    create(sandbox)
    assert sandbox.refusal("POST", f"{ETL}:start", {}).error["status"] == "FAILED_PRECONDITION"
    for verb, state, status in (("stop", "STOPPED", "TERMINATED"), ("start", "RUNNING", "RUNNING")):
        succeed(sandbox, "POST", f"{ETL}:{verb}", {})
        assert sandbox.api("GET", ETL)["status"]["state"] == state
        assert {vm["status"] for vm in machines(sandbox).values()} == {status}


def test_a_busy_cluster_refuses_everything_but_a_delete_which_cancels_its_operation(sandbox):
    sandbox.fault(action="stall_operation", times=1)
    creating = sandbox.api("POST", CLUSTERS, {"clusterName": "etl"})
    assert "CREATING" in sandbox.refusal("PATCH", ETL, {}, updateMask="labels").message
    assert "CREATING" in sandbox.refusal("POST", f"{ETL}:stop", {}).message
    succeed(sandbox, "DELETE", ETL)
    namesake = create(sandbox)
    sandbox.clear_faults()
    assert "cancelled" in finish(sandbox, creating)["error"]["message"]
    assert sandbox.api("GET", ETL) == namesake


def test_delete_checks_its_parameters_and_leaves_only_the_shared_buckets(sandbox):
    cluster = create(sandbox, secondaryWorkerConfig={"numInstances": 1})
    assert sandbox.refusal("DELETE", ETL, clusterUuid="another").status == 404
    assert sandbox.refusal("DELETE", ETL, gracefulTerminationTimeout="59s").status == 400
    succeed(sandbox, "DELETE", ETL, clusterUuid=cluster["clusterUuid"], gracefulTerminationTimeout="60s")
    assert (sandbox.refusal("GET", ETL).status, machines(sandbox)) == (404, {})
    assert sandbox.api("GET", f"/storage/v1/b/{cluster['config']['configBucket']}")["location"] == "US-CENTRAL1"


def test_lists_are_filtered_and_paged(sandbox):
    for name in ("a", "b", "c"):
        create(sandbox, name, labels={"starred": "yes"} if name != "a" else {})
    succeed(sandbox, "POST", f"{CLUSTERS}/c:stop", {})

    def names(**query):
        return [cluster["clusterName"] for cluster in sandbox.api("GET", CLUSTERS, **query)["clusters"]]

    assert names(filter="status.state = ACTIVE AND labels.starred = *") == ["b"]
    assert names(filter="status.state = STOPPED") == ["c"]
    assert names(pageToken=sandbox.api("GET", CLUSTERS, pageSize=2)["nextPageToken"]) == ["c"]


def test_a_policy_is_one_object_under_both_paths_and_cannot_be_deleted_in_use(sandbox):
    policy = sandbox.api("POST", POLICIES.replace("/regions/", "/locations/"), POLICY)
    assert sandbox.api("GET", POLICIES) == {"policies": [policy]}
    create(sandbox)
    uri, mask = policy["name"].replace("/regions/", "/locations/"), "config.autoscaling_config.policy_uri"
    assert (
        sandbox.refusal(
            "PATCH", ETL, {"config": {"autoscalingConfig": {"policyUri": uri + "x"}}}, updateMask=mask
        ).status
        == 404
    )
    assert patch(sandbox, mask, autoscalingConfig={"policyUri": uri})["config"]["autoscalingConfig"] == {
        "policyUri": uri
    }
    assert sandbox.refusal("DELETE", f"{POLICIES}/scale").error["status"] == "FAILED_PRECONDITION"
    patch(sandbox, mask)
    assert sandbox.api("DELETE", f"{POLICIES}/scale") == {}


def test_bad_policies_are_refused(sandbox):
    algorithm = POLICY["basicAlgorithm"]
    for message, change in {
        "resource.id": {"id": "ab"},
        "at least 2": {"workerConfig": {"minInstances": 1, "maxInstances": 3}},
        "secondaryWorkerConfig.maxInstances": {"secondaryWorkerConfig": {"minInstances": 1}},
        "cooldownPeriod": {"basicAlgorithm": algorithm | {"cooldownPeriod": "60s"}},
        "scaleUpFactor": {"basicAlgorithm": {"yarnConfig": algorithm["yarnConfig"] | {"scaleUpFactor": 2}}},
        "needs a yarnConfig": {"basicAlgorithm": {}},
    }.items():
        assert message in sandbox.refusal("POST", POLICIES, POLICY | change).message
