"""The life cycles of simulated jobs and batches."""

import pytest

from tests.sandbox.dataproc.calls import ETL, create, succeed
from tests.sandbox.dataproc.workloads import BATCHES, JOBS, SCRIPT, content, ended, output, states, submit
from tests.support.sandbox import running_sandbox

HANG, FAIL = {"sandbox-outcome": "hang"}, {"sandbox-outcome": "fail"}


@pytest.fixture
def cluster(sandbox):
    return create(sandbox, labels={"team": "data"})


def create_batch(sandbox, identifier="nightly", **batch):
    operation = sandbox.api("POST", BATCHES, {"pysparkBatch": SCRIPT, **batch}, batchId=identifier)
    return f"/dataproc/v1/{operation['name']}"


def test_a_job_goes_through_its_states_and_says_that_it_was_simulated(sandbox, cluster):
    job = submit(sandbox)
    assert (states(job), job["placement"]["clusterUuid"]) == (["PENDING"], cluster["clusterUuid"])
    assert "non-terminal" in sandbox.refusal("DELETE", f"{JOBS}/load").message
    assert states(sandbox.api("GET", f"{JOBS}/load")) == ["PENDING", "SETUP_DONE", "RUNNING", "DONE"]
    assert "only simulated this job load" in output(sandbox, job)
    assert content(sandbox, f"{job['driverOutputResourceUri']}.000000001") == ""
    assert "job load was only simulated" in sandbox.api("GET", "/_sandbox/notices")[0]
    assert "only simulated this job load" in sandbox.send("GET", "/").content.decode()
    assert sandbox.refusal("POST", f"{JOBS}/load:cancel", {}).error["status"] == "FAILED_PRECONDITION"
    sandbox.api("DELETE", f"{JOBS}/load")
    again = submit(sandbox, labels=HANG)
    assert content(sandbox, f"{again['driverOutputResourceUri']}.000000001") is None


def test_a_fault_makes_a_job_fail_with_its_message_as_output(sandbox, cluster):
    sandbox.fault(path="jobs:submit", action="fail_operation", message="Traceback:\nValueError: <no rows>")
    job = {"placement": {"clusterLabels": {"team": "data"}}, "pysparkJob": SCRIPT}
    operation = sandbox.api("POST", f"{JOBS}:submitAsOperation", {"job": job})
    assert "exited with status 1" in ended(sandbox, f"/dataproc/v1/{operation['name']}")["error"]["message"]
    job = sandbox.api("GET", f"{JOBS}/{operation['metadata']['jobId']}")
    assert job["status"]["state"] == "ERROR"
    assert output(sandbox, job).endswith("\nTraceback:\nValueError: <no rows>\n")
    assert "ValueError: &lt;no rows&gt;" in sandbox.send("GET", "/").content.decode()


def test_a_stalled_job_runs_until_faults_are_cleared(sandbox, cluster):
    sandbox.fault(path="jobs:submit", action="stall_operation")
    submit(sandbox)
    assert [sandbox.api("GET", f"{JOBS}/load")["status"]["state"] for _ in range(3)] == ["RUNNING"] * 3
    sandbox.clear_faults()
    assert sandbox.api("GET", f"{JOBS}/load")["status"]["state"] == "DONE"


@pytest.mark.parametrize(
    ("method", "path", "ending"),
    [
        ("POST", f"{JOBS}/load:cancel", ["CANCEL_PENDING", "CANCEL_STARTED", "CANCELLED"]),
        ("DELETE", ETL, ["CANCELLED"]),
        ("POST", f"{ETL}:stop", ["ERROR"]),
    ],
)
def test_what_ends_a_running_job(sandbox, cluster, method, path, ending):
    submit(sandbox, labels=HANG)
    sandbox.api(method, path)
    assert states(ended(sandbox, f"{JOBS}/load"))[3:] == ending


def test_jobs_are_listed_by_state_cluster_and_label(sandbox, cluster):
    submit(sandbox, "done"), submit(sandbox, "running", labels=HANG)
    ended(sandbox, f"{JOBS}/done")
    sandbox.api("PATCH", f"{JOBS}/done", {"labels": {"day": "monday"}}, updateMask="labels")

    def listed(**query):
        return [job["reference"]["jobId"] for job in sandbox.api("GET", JOBS, **query).get("jobs", [])]

    assert listed(clusterName="etl") == ["done", "running"]
    assert listed(clusterName="other") == []
    assert listed(jobStateMatcher="ACTIVE") == listed(filter="status.state = ACTIVE") == ["running"]
    assert listed(jobStateMatcher="NON_ACTIVE") == listed(filter="labels.day = monday") == ["done"]


@pytest.mark.parametrize(
    ("job", "status", "words"),
    [
        ({"reference": {"jobId": "a/b"}}, 400, "Job id 'a/b'"),
        ({"reference": {"jobId": "load"}}, 409, "Already exists"),
        ({"placement": {"clusterName": "other"}}, 404, "Not found: Cluster"),
        ({"placement": {"clusterLabels": {"team": "web"}}}, 400, "team=web"),
        ({"pysparkJob": {}}, 400, "needs mainPythonFileUri"),
        ({"hiveJob": {"queryFileUri": "gs://code/q"}}, 400, "exactly one type"),
        ({"scheduling": {"maxFailuresPerHour": 11}}, 400, "between 0 and 10"),
        ({"labels": {"sandbox-outcome": "explode"}}, 400, "fail or hang"),
    ],
)
def test_a_wrong_job_is_refused(sandbox, cluster, job, status, words):
    submit(sandbox)
    job = {"placement": {"clusterName": "etl"}, "pysparkJob": SCRIPT, **job}
    refusal = sandbox.refusal("POST", f"{JOBS}:submit", {"job": job})
    assert (refusal.status, words in refusal.message) == (status, True), refusal.message
    assert len(sandbox.api("GET", "/_sandbox/notices")) == 1


def test_a_stopped_cluster_takes_no_job(sandbox, cluster):
    succeed(sandbox, "POST", f"{ETL}:stop")
    job = {"placement": {"clusterName": "etl"}, "pysparkJob": SCRIPT}
    assert "while it is STOPPED" in sandbox.refusal("POST", f"{JOBS}:submit", {"job": job}).message


def test_a_simulated_job_ends_after_a_restart(tmp_path):
    with running_sandbox(tmp_path) as sandbox:
        create(sandbox)
        sandbox.fault(path="jobs:submit", action="stall_operation")
        submit(sandbox)
    with running_sandbox(tmp_path) as sandbox:
        assert ended(sandbox, f"{JOBS}/load")["status"]["state"] == "DONE"


def test_a_batch_is_completed_and_succeeds(sandbox):
    operation = create_batch(sandbox, runtimeConfig={"version": "2.3", "properties": {"spark.executor.cores": "8"}})
    batch = ended(sandbox, operation)["response"]
    assert [one["state"] for one in [*batch["stateHistory"], batch]] == ["PENDING", "RUNNING", "SUCCEEDED"]
    assert batch["runtimeConfig"]["version"].startswith("2.3.")
    assert batch["runtimeConfig"]["properties"]["spark:spark.executor.cores"] == "8"
    assert "only simulated this batch nightly" in output(sandbox, batch)
    assert sandbox.refusal("POST", BATCHES, {"pysparkBatch": SCRIPT}, batchId="nightly").status == 409
    sandbox.api("DELETE", f"{BATCHES}/nightly")
    assert sandbox.api("GET", BATCHES) == {}


def test_a_batch_that_fails_or_is_cancelled_still_exists(sandbox):
    assert ended(sandbox, create_batch(sandbox, "failing", labels=FAIL))["error"]["code"] == 10
    operation = create_batch(sandbox, "hanging", labels=HANG)
    assert "non-terminal" in sandbox.refusal("DELETE", f"{BATCHES}/hanging").message
    sandbox.api("POST", f"{operation}:cancel")
    assert ended(sandbox, operation)["error"]["code"] == 1
    listed = sandbox.api("GET", BATCHES, orderBy="create_time desc")["batches"]
    assert [batch["state"] for batch in listed] == ["CANCELLED", "FAILED"]
    assert sandbox.api("GET", BATCHES, filter="batch_id = failing")["batches"] == listed[1:]
