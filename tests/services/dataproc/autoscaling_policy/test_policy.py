import pytest

from tests.services.dataproc.clusters import POLICY, TYPE, cluster
from tests.services.dataproc.extras import as_first_release_stored
from tests.support.driver import Driver, problems, text_of

POLICY_TYPE = "google_dataproc_autoscaling_policy"
PATH = "/dataproc/v1/projects/demo/locations/us-central1/autoscalingPolicies/steady"
SCALING = POLICY["basic_algorithm"]["yarn_config"]
STANDALONE = POLICY | {"basic_algorithm": {"spark_standalone_config": SCALING | {"remove_only_idle_workers": True}}}


def test_an_update_from_older_state_keeps_what_it_never_read(driver, sandbox, monkeypatch):
    policy = driver.create(POLICY_TYPE, POLICY)
    others = {"labels": {"team": "data"}, "clusterType": "STANDARD"}
    sandbox.api("PUT", PATH, sandbox.api("GET", PATH) | others)
    assert as_first_release_stored(policy).action(POLICY) == "none"
    # As with `-refresh=false`.
    monkeypatch.setattr(as_first_release_stored(policy), "refresh", lambda _: None)
    assert not policy.apply(POLICY | {"worker_config": {"max_instances": 7}}).errors
    live = sandbox.api("GET", PATH)
    assert (live["workerConfig"]["maxInstances"], {key: live[key] for key in others}) == (7, others)


def test_only_the_configured_labels_are_owned(sandbox, monkeypatch):
    driver = Driver(sandbox.environment, default_labels={"cost": "shared"})
    policy = driver.create(POLICY_TYPE, POLICY | {"labels": {"team": "data", "tier": "gold"}})

    def label(**more):
        live = sandbox.api("GET", PATH)
        sandbox.api("PUT", PATH, live | {"labels": live["labels"] | more})

    label(owner="ops")
    policy.converge(POLICY | {"labels": {"team": "ml"}})
    assert sandbox.api("GET", PATH)["labels"] == {"team": "ml", "owner": "ops"}
    label(late="yes")
    monkeypatch.setattr(policy, "refresh", lambda _: None)
    assert not policy.apply(POLICY | {"labels": {"team": "ml"}, "worker_config": {"max_instances": 7}}).errors
    assert sandbox.api("GET", PATH)["labels"] == {"team": "ml", "owner": "ops", "late": "yes"}


def test_a_policy_goes_from_yarn_to_spark_standalone_and_back_in_place(driver, sandbox):
    policy = driver.create(POLICY_TYPE, POLICY)
    scaling = {"gracefulDecommissionTimeout": "30s", "scaleUpFactor": 0.5, "scaleDownFactor": 0.5}
    for config, algorithm in (
        (STANDALONE, {"sparkStandaloneConfig": scaling | {"removeOnlyIdleWorkers": True}}),
        (POLICY, {"yarnConfig": scaling}),
    ):
        assert policy.action(config) == "update"
        policy.converge(config)
        assert sandbox.api("GET", PATH)["basicAlgorithm"] == algorithm | {"cooldownPeriod": "120s"}


@pytest.mark.parametrize("algorithm", [{}, POLICY["basic_algorithm"] | STANDALONE["basic_algorithm"]])
def test_an_algorithm_is_for_yarn_or_for_spark_standalone(algorithm):
    said = text_of(problems(POLICY_TYPE, POLICY | {"basic_algorithm": algorithm}), "error")
    assert "one of `yarn_config`, `spark_standalone_config`" in said


def test_the_cluster_type_changes_in_place_and_is_kept_when_omitted(driver, sandbox):
    config = POLICY | {"worker_config": None, "secondary_worker_config": {"max_instances": 4}}
    policy = driver.create(POLICY_TYPE, POLICY)
    assert "clusterType" not in sandbox.api("GET", PATH)
    assert policy.action(POLICY | {"cluster_type": "STANDARD"}) == "none"
    assert policy.action(config | {"cluster_type": "zero_scale"}) == "update"
    policy.converge(config | {"cluster_type": "zero_scale"})
    assert sandbox.api("GET", PATH)["clusterType"] == "ZERO_SCALE"
    policy.converge(config | {"secondary_worker_config": {"max_instances": 9}})
    live = sandbox.api("GET", PATH)
    assert (live["clusterType"], live["secondaryWorkerConfig"]["maxInstances"]) == ("ZERO_SCALE", 9)


def test_rules_see_the_defaults():
    said = text_of(problems(POLICY_TYPE, POLICY | {"worker_config": {"max_instances": 1}}), "error")
    assert "`min_instances` is 2. It must not be above `max_instances`, which is 1." in said


def test_a_project_called_operations(sandbox):
    made = Driver(sandbox.environment, project="operations").create(
        POLICY_TYPE, POLICY | {"timeouts": {"create": "2s"}}
    )
    assert sandbox.api("GET", PATH.replace("demo", "operations"))["name"] == made.state["name"]


def test_a_policy_that_is_in_use_names_its_cluster_and_the_fix(driver):
    policy = driver.create(POLICY_TYPE, POLICY)
    driver.create(TYPE, cluster(autoscaling_config={"policy_uri": "steady"}))
    errors = policy.destroy().errors
    assert "clusters/etl" in errors
    assert "create_before_destroy" in errors
