import pytest

from stratiform.catalog import RESOURCES
from stratiform.engine import ensure
from stratiform.engine.runner.run import Run
from stratiform.values import dig
from tests.failures.life import CtrlC
from tests.sandbox.dataproc.calls import create
from tests.sandbox.dataproc.workloads import JOBS, ended, submit
from tests.services.dataproc.workloads import FAILS, HANGS, JOB, JOB_PATH, LAST_LINE, SCRIPT, job
from tests.support.driver import problems, text_of


@pytest.fixture(autouse=True)
def cluster(sandbox):
    create(sandbox)
    sandbox.clear_requests()


def state_in(sandbox):
    return sandbox.api("GET", JOB_PATH)["status"]["state"]


def test_a_job_that_fails_fails_the_apply_and_runs_again_in_the_next(driver, sandbox):
    made = driver.resource(JOB).apply(job(**FAILS))
    assert made.errors.startswith("The job load did not succeed: The driver exited with status 1.")
    assert made.errors.endswith(LAST_LINE)
    assert (made.tainted, dig(made.state, "status.state")) == (True, "ERROR")
    made.converge(job())
    assert state_in(sandbox) == "DONE"


def test_a_job_that_someone_cancels_fails_the_apply(driver, sandbox):
    driver.stop = CtrlC()
    driver.stop.when = lambda: sandbox.writes() and state_in(sandbox) == "RUNNING" and cancel(sandbox)
    assert "Its state is CANCELLED." in driver.resource(JOB).apply(job(**HANGS)).errors


def cancel(sandbox):
    sandbox.api("POST", f"{JOB_PATH}:cancel", {})


@pytest.mark.parametrize(
    ("waits", "states"),
    [
        (True, ["PENDING", "SETUP_DONE", "RUNNING", "ATTEMPT_FAILURE", "RUNNING", "DONE"]),
        (False, ["PENDING", "SETUP_DONE", "RUNNING"]),
    ],
)
def test_the_states_that_an_apply_waits_through(driver, monkeypatch, waits, states):
    """The sandbox never restarts a driver, so the states are put in the place of its own."""
    left, find = list(states), Run.find
    monkeypatch.setattr(Run, "find", lambda run: (live := find(run)) and live | {"status": {"state": left.pop(0)}})
    driver.create(JOB, job(wait_for_completion=waits))
    assert left == []


def test_a_job_that_is_not_waited_for_only_warns_if_it_has_failed(driver, sandbox, monkeypatch):
    find = Run.find
    monkeypatch.setattr(Run, "find", lambda run: find(run) and ended(sandbox, JOB_PATH))
    made = driver.create(JOB, job(wait_for_completion=False, **FAILS))
    assert "The job load has failed: The driver exited with status 1." in made.warnings


def test_ctrl_c_leaves_the_job_running_and_the_next_plan_learns_that_it_failed(driver, sandbox):
    driver.stop = CtrlC()
    driver.stop.when = sandbox.writes
    made = driver.resource(JOB).apply(job(reference=None, **HANGS))
    assert (made.errors, made.tainted) == ("", False)
    driver.stop.clear()
    sandbox.api("POST", f"{JOBS}/{made.state['job_id']}:cancel", {})
    assert made.action(job(reference=None, **HANGS)) == "replace"
    assert "An earlier create failed: Its state is CANCELLED." in made.warnings
    assert "only simulated this job" in made.warnings


def test_a_timeout_leaves_the_job_running_and_in_state(driver, sandbox):
    made = driver.resource(JOB).apply(job(timeouts={"create": "1s"}, **HANGS))
    assert "It was last seen as RUNNING.\n\nThe job goes on. To wait longer, set `timeouts.create`." in made.errors
    assert (made.state["job_id"], state_in(sandbox)) == ("load", "RUNNING")


def test_reads_that_fail_for_a_while_do_not_end_the_wait(driver, sandbox, monkeypatch):
    monkeypatch.setattr("stratiform.cloud.client._READ_ATTEMPTS", 1)
    sandbox.fault(method="GET", path="/jobs/load$", status=503, skip=1, times=3)
    assert dig(driver.create(JOB, job()).state, "status.state") == "DONE"
    assert [request["status"] for request in sandbox.requests()].count(503) == 3


def test_only_force_delete_cancels_a_running_job(driver, sandbox):
    config = job(wait_for_completion=False, **HANGS)
    made = driver.create(JOB, config)
    assert "`gcloud dataproc jobs kill load --region us-central1 --project demo`" in made.destroy().errors
    assert state_in(sandbox) == "RUNNING"
    assert made.action(config | {"force_delete": True}) == "update"
    assert made.converge(config | {"force_delete": True}).destroy().state is None
    assert sandbox.refusal("GET", JOB_PATH).status == 404


def test_a_job_with_no_id_runs_once_although_the_response_is_lost(driver, sandbox):
    sandbox.fault(method="POST", action="lose_response")
    made = driver.create(JOB, job(reference=None))
    [live] = sandbox.api("GET", JOBS)["jobs"]
    assert made.state["id"].rpartition("/")[2] == dig(made.state, "reference.job_id") == live["reference"]["jobId"]

    sandbox.clear_faults()
    made.converge(job(reference=None, pyspark_config=SCRIPT | {"args": ["again"]}))
    [again] = sandbox.api("GET", JOBS)["jobs"]
    assert again["pysparkJob"]["args"] == ["again"]
    assert again["reference"] != live["reference"]


@pytest.mark.parametrize("given", ["us-central1/load", "demo/us-central1/load", JOB_PATH.partition("v1/")[2]])
def test_an_imported_job_never_runs_again_even_if_it_failed(driver, sandbox, given):
    submit(sandbox, **FAILS)
    ended(sandbox, JOB_PATH)
    sandbox.clear_requests()
    imported = driver.resource(JOB).import_(given).converge(job(**FAILS))
    assert (dig(imported.state, "status.state"), sandbox.writes()) == ("ERROR", [])


def test_ensure_finds_a_job_by_the_id_in_its_reference(driver, sandbox):
    states = [ensure(RESOURCES[JOB], driver.provider(), job()).state for _ in range(2)]
    assert [state["job_id"] for state in states] == ["load", "load"]
    assert len(sandbox.writes()) == 1


def test_an_empty_argument_keeps_its_place(driver, sandbox):
    driver.create(JOB, job(pyspark_config=SCRIPT | {"args": ["--prefix", "", "--day", "2"]}))
    assert sandbox.api("GET", JOB_PATH)["pysparkJob"]["args"] == ["--prefix", "", "--day", "2"]


def test_log_levels_are_sent_for_sql_too_and_in_upper_case(driver, sandbox):
    sql = {"query_list": ["SELECT 1"], "logging_config": {"driver_log_levels": {"root": "warn"}}}
    driver.create(JOB, job(pyspark_config=None, sparksql_config=sql))
    assert sandbox.api("GET", JOB_PATH)["sparkSqlJob"]["loggingConfig"] == {"driverLogLevels": {"root": "WARN"}}


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        ({"pyspark_config": None}, "Set one of `pyspark_config`, `spark_config`"),
        ({"hive_config": {"query_list": ["SELECT 1"]}}, "Set only one of `pyspark_config`, `hive_config`."),
        ({"pyspark_config": None, "spark_config": {"args": ["x"]}}, "Set one of `main_class`, `main_jar_file_uri`."),
        ({"reference": {"job_id": "a/b"}}, "1 to 100 letters"),
    ],
)
def test_validation(edit, message):
    assert message in text_of(problems(JOB, job(**edit)), "error")
