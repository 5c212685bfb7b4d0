"""Jobs and batches through a real CLI: on Spark, and beside hashicorp/google."""

import pytest

from tests.sandbox.dataproc.calls import create
from tests.sandbox.dataproc.workloads import JOBS, content, upload
from tests.support.spark import spark_sandbox
from tests.support.workspace import header

pytestmark = pytest.mark.cli

# It uses no DataFrame, because Spark SQL takes seconds to start.
TOTALS = """
import sys
from pyspark import SparkContext

if not sys.argv[1].endswith(".csv"):
    raise ValueError(f"{sys.argv[1]} is not a CSV file")
sales = SparkContext().textFile(sys.argv[1], 1).map(lambda line: line.split(",")).mapValues(int)
for city, total in sorted(sales.reduceByKeyLocally(lambda one, other: one + other).items()):
    print("TOTAL", city, total)
"""
ON_SPARK = """
resource "google_dataproc_job" "totals" {
  provider            = stratiform
  for_each            = { good = "gs://code/sales.csv", bad = "gs://code/sales.txt" }
  region              = "us-central1"
  wait_for_completion = true
  placement { cluster_name = "etl" }
  pyspark_config {
    main_python_file_uri = "gs://code/totals.py"
    args                 = [each.value]
  }
}
"""
# The job leaves its id to the provider, and fails. Neither may make it run again.
MOVING = """
resource "google_dataproc_job" "load" {
  provider            = PROVIDER
  region              = "us-central1"
  wait_for_completion = true
  labels              = { sandbox-outcome = "fail" }
  placement { cluster_name = "etl" }
  pyspark_config { main_python_file_uri = "gs://code/main.py" }
}
resource "google_dataproc_batch" "load" {
  provider = PROVIDER
  batch_id = "load"
  location = "us-central1"
  pyspark_batch { main_python_file_uri = "gs://code/main.py" }
  runtime_config { properties = { "spark.team" = "data" } }
  environment_config {
    execution_config { subnetwork_uri = "default" }
  }
}
"""


def test_a_job_that_succeeds_and_one_that_fails_on_spark(workspace):
    with spark_sandbox() as sandbox:
        create(sandbox)
        sandbox.api("POST", "/storage/v1/b", {"name": "code"}, project="demo")
        upload(sandbox, "gs://code/totals.py", TOTALS)
        upload(sandbox, "gs://code/sales.csv", "Oslo,3\nLima,5\nOslo,4\n")
        work = workspace(on=sandbox).write(header("stratiform") + ON_SPARK)
        said = work.fails("apply", "-auto-approve")
        good, bad = (work.state()[f'google_dataproc_job.totals["{key}"]'] for key in ("good", "bad"))

        assert (good["status"][0]["state"], bad["status"][0]["state"]) == ("DONE", "ERROR")
        lines = content(sandbox, good["driver_output_resource_uri"] + ".000000000").splitlines()
        assert [line for line in lines if line.startswith("TOTAL")] == ["TOTAL Lima 5", "TOTAL Oslo 7"]
        assert f"Error: The job {bad['job_id']} did not succeed" in said
        assert "ValueError: gs://code/sales.txt is not a CSV file" in said
        instances = work.stored()["resources"][0]["instances"]
        assert {each["index_key"]: each.get("status") for each in instances} == {"good": None, "bad": "tainted"}


def test_adopting_and_handing_back_run_nothing_again(workspace, sandbox):
    create(sandbox)
    work = workspace().write(header("google") + MOVING.replace("PROVIDER", "google"))
    work.apply()
    [job] = sandbox.api("GET", JOBS)["jobs"]
    sandbox.clear_requests()

    work.write(header("google", "stratiform") + MOVING.replace("PROVIDER", "stratiform"))
    assert "0 added, 0 changed, 0 destroyed" in work.apply()
    assert all("stratiform" in each["provider"] for each in work.stored()["resources"])
    adopted = work.state()["google_dataproc_job.load"]
    assert (adopted["job_id"], adopted["status"][0]["state"]) == (job["reference"]["jobId"], "ERROR")

    work.write(header("google", "stratiform") + MOVING.replace("PROVIDER", "google"))
    assert "0 added, 0 changed, 0 destroyed" in work.apply()
    assert not any("stratiform" in each["provider"] for each in work.stored()["resources"])
    assert sandbox.writes() == []
