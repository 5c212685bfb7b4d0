from tests.services.dataproc.clusters import POLICY, TYPE, cluster
from tests.support.driver import Driver, problems, text_of

POLICY_TYPE = "google_dataproc_autoscaling_policy"
PATH = "/dataproc/v1/projects/demo/locations/us-central1/autoscalingPolicies/steady"


def test_an_update_keeps_the_fields_that_have_no_argument(driver, sandbox):
    driver.create(POLICY_TYPE, POLICY)
    others = {"labels": {"team": "data"}}
    sandbox.api("PUT", PATH, sandbox.api("GET", PATH) | others)
    driver.resource(POLICY_TYPE).import_("us-central1/steady").converge(
        POLICY | {"worker_config": {"max_instances": 7}}
    )
    live = sandbox.api("GET", PATH)
    assert (live["workerConfig"]["maxInstances"], {key: live[key] for key in others}) == (7, others)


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
