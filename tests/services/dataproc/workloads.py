"""Shorthands for the tests of jobs and batches."""

from tests.sandbox.dataproc.workloads import BATCHES, JOBS

JOB, BATCH = "google_dataproc_job", "google_dataproc_batch"
JOB_PATH, BATCH_PATH = f"{JOBS}/load", f"{BATCHES}/load"
SCRIPT = {"main_python_file_uri": "gs://code/main.py"}
FAILS, HANGS = ({"labels": {"sandbox-outcome": outcome}} for outcome in ("fail", "hang"))
LAST_LINE = "  It failed because of its label sandbox-outcome=fail."


def job(**arguments):
    place = {"region": "us-central1", "placement": {"cluster_name": "etl"}, "reference": {"job_id": "load"}}
    return place | {"pyspark_config": SCRIPT, "wait_for_completion": True} | arguments


def batch(**arguments):
    return {"batch_id": "load", "location": "us-central1", "pyspark_batch": SCRIPT} | arguments
