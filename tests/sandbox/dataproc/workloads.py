"""Submitting jobs and batches, and following them to their end."""

import time
from urllib.parse import quote

from tests.sandbox.dataproc.calls import REGION

JOBS = f"{REGION}/jobs"
BATCHES = "/dataproc/v1/projects/demo/locations/us-central1/batches"
SCRIPT = {"mainPythonFileUri": "gs://code/main.py"}


def submit(sandbox, identifier="load", **job):
    job = job if any(field.endswith("Job") for field in job) else {"pysparkJob": SCRIPT, **job}
    job = {"reference": {"jobId": identifier}, "placement": {"clusterName": "etl"}, **job}
    return sandbox.api("POST", f"{JOBS}:submit", {"job": job})


def until(read, seconds=120):
    """The first true value that `read` gives."""
    deadline = time.monotonic() + seconds
    while not (value := read()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return value


def ended(sandbox, path):
    """The job or the operation, once it is done."""
    return until(lambda: (found := sandbox.api("GET", path)).get("done") and found)


def states(job):
    return [status["state"] for status in [*job.get("statusHistory", []), job["status"]]]


def content(sandbox, uri):
    """An object's text, or None if there is no such object."""
    bucket, _, name = uri.removeprefix("gs://").partition("/")
    answer = sandbox.send("GET", f"/storage/v1/b/{bucket}/o/{quote(name, safe='')}?alt=media")
    return answer.content.decode() if answer.status == 200 else None


def output(sandbox, owner):
    uri = owner.get("driverOutputResourceUri") or owner["runtimeInfo"]["outputUri"]
    return content(sandbox, f"{uri}.000000000") or ""


def upload(sandbox, uri, text):
    """Gives the object's URI with its generation, as gcloud does."""
    bucket, _, name = uri.removeprefix("gs://").partition("/")
    path = f"/upload/storage/v1/b/{bucket}/o?name={quote(name, safe='')}"
    return f"{uri}#{sandbox.send('POST', path, text.encode() if isinstance(text, str) else text).json()['generation']}"
