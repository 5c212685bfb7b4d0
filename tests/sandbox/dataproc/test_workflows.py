"""Workflow templates, and the workflows that they start."""

import pytest

from tests.sandbox.dataproc.calls import CLUSTERS, REGION, create, machines
from tests.sandbox.dataproc.workloads import JOBS, SCRIPT, ended, until

TEMPLATES = f"{REGION}/workflowTemplates"
MANAGED = {"managedCluster": {"clusterName": "own", "config": {"workerConfig": {"numInstances": 2}}}}
DAY = {"name": "DAY", "fields": ["jobs['load'].pySparkJob.args[0]"], "validation": {"regex": {"regexes": [r"\d+"]}}}
WORKERS = {"name": "WORKERS", "fields": ["placement.managedCluster.config.workerConfig.numInstances"]}


def job(step, *prerequisites, outcome=None):
    labels = {"sandbox-outcome": outcome} if outcome else {}
    return {
        "stepId": step,
        "prerequisiteStepIds": prerequisites,
        "labels": labels,
        "pysparkJob": SCRIPT | {"args": [""]},
    }


def inline(sandbox, *jobs, placement=MANAGED):
    operation = sandbox.api("POST", f"{TEMPLATES}:instantiateInline", {"placement": placement, "jobs": jobs})
    return f"/dataproc/v1/{operation['name']}"


def by_step(sandbox):
    return {one["labels"]["goog-dataproc-workflow-step-id"]: one for one in sandbox.api("GET", JOBS).get("jobs", [])}


def test_steps_run_in_order_with_their_parameters_on_a_cluster_of_their_own(sandbox):
    template = {"id": "daily", "placement": MANAGED, "jobs": [job("report", "load"), job("load")]}
    sandbox.api("POST", TEMPLATES.replace("regions", "locations"), template | {"parameters": [DAY, WORKERS]})
    instantiate = f"{TEMPLATES}/daily:instantiate"
    for values, words in [({"DAY": "7"}, "a value for WORKERS"), ({"DAY": "7th", "WORKERS": "3"}, "must match")]:
        assert words in sandbox.refusal("POST", instantiate, {"parameters": values}).message
    operation = sandbox.api("POST", instantiate, {"parameters": {"DAY": "7", "WORKERS": "3"}})
    assert len(machines(sandbox)) == 4
    finished = ended(sandbox, f"/dataproc/v1/{operation['name']}")
    assert "error" not in finished
    assert [node["state"] for node in finished["metadata"]["graph"]["nodes"]] == ["COMPLETED"] * 2
    jobs = by_step(sandbox)
    assert jobs["load"]["pysparkJob"]["args"] == ["7"]
    assert jobs["load"]["status"]["stateStartTime"] <= jobs["report"]["statusHistory"][0]["stateStartTime"]
    assert sandbox.api("GET", CLUSTERS) == machines(sandbox) == {}


def test_a_failed_step_cancels_its_peers_and_the_cluster_is_still_deleted(sandbox):
    operation = inline(sandbox, job("load", outcome="fail"), job("peer", outcome="hang"), job("report", "load"))
    assert ended(sandbox, operation)["error"]["message"].startswith("Step load failed.")
    endings = {step: one["status"]["state"] for step, one in by_step(sandbox).items()}
    assert endings == {"load": "ERROR", "peer": "CANCELLED"}
    assert sandbox.api("GET", CLUSTERS) == {}


def test_a_cancelled_workflow_leaves_a_selected_cluster(sandbox):
    create(sandbox, labels={"team": "data"})
    selector = {"clusterSelector": {"clusterLabels": {"team": "data"}}}
    operation = inline(sandbox, job("load", outcome="hang"), placement=selector)
    until(lambda: by_step(sandbox))
    active = sandbox.api("GET", f"{REGION}/operations", filter="operationType = WORKFLOW AND status.state = ACTIVE")
    assert [f"/dataproc/v1/{one['name']}" for one in active["operations"]] == [operation]
    sandbox.api("POST", f"{operation}:cancel")
    assert ended(sandbox, operation)["error"]["code"] == 1
    assert by_step(sandbox)["load"]["status"]["state"] == "CANCELLED"
    assert sandbox.api("GET", f"{CLUSTERS}/etl")["status"]["state"] == "RUNNING"


def test_an_update_needs_the_current_version_and_instantiated_versions_stay(sandbox):
    first = sandbox.api("POST", TEMPLATES, {"id": "daily", "placement": MANAGED, "jobs": [job("load")]})
    sandbox.api("POST", f"{TEMPLATES}/daily:instantiate", {})
    assert sandbox.api("PUT", f"{TEMPLATES}/daily", first | {"jobs": [job("other")]})["version"] == 2
    assert sandbox.refusal("PUT", f"{TEMPLATES}/daily", first).status == 409
    assert sandbox.api("GET", f"{TEMPLATES}/daily", version=1) == first


@pytest.mark.parametrize(
    ("template", "words"),
    [
        ({"jobs": [job("one", "two"), job("two", "one")]}, "wait for each other"),
        ({"jobs": [job("one", "two")]}, "'two' is no step"),
        ({"jobs": [job("one"), job("one")]}, "must be unique"),
        ({"jobs": [job("one")], "parameters": [DAY]}, "does not name one string"),
        ({"jobs": [job("load")], "parameters": [DAY, DAY | {"name": "OTHER"}]}, "more than one parameter"),
    ],
)
def test_a_wrong_template_is_refused(sandbox, template, words):
    assert words in sandbox.refusal("POST", TEMPLATES, {"id": "daily", **template}).message
