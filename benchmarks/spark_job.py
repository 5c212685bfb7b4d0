"""How much longer a script takes as a job in the sandbox than under bare `spark-submit`.

Run `python -m benchmarks.spark_job [ROUNDS]`. The script is that of examples/spark-pipeline. It uses gs:// paths in the
sandbox, and local files under `spark-submit`.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from datetime import datetime
from typing import NamedTuple

from stratiform.sandbox.session.commands import sandbox_session
from stratiform.sandbox.spark.installation import spark_home
from tests.sandbox.dataproc.calls import create
from tests.sandbox.dataproc.workloads import JOBS, output, submit, upload
from tests.support.sandbox import Sandbox
from tests.support.spark import java
from tests.support.workspace import ROOT

SCRIPT, SALES = (ROOT / "examples" / "spark-pipeline" / name for name in ("to_parquet.py", "sales.csv"))
RESULT = "Total for Lisbon: 165"


class Cost(NamedTuple):
    wall: float
    cpu: float

    def __str__(self):
        return f"{self.wall:.1f} s ({self.cpu:.1f} s of CPU)"


def measured(run, *arguments):
    """The CPU time includes the sandbox's, since it runs in this process. On a busy machine, only that means much."""
    before = sum(os.times()[:4])
    return Cost(run(*arguments), sum(os.times()[:4]) - before)


def bare(session):
    """Spark keeps its defaults, except that it stays on loopback and has no web interface, as in the sandbox."""
    command = [spark_home() / "bin" / "spark-submit", "--conf", "spark.ui.enabled=false", SCRIPT, SALES, "sales"]
    variables = {"SPARK_LOCAL_IP": "127.0.0.1", "SPARK_LOCAL_HOSTNAME": "localhost", **session.environment}
    variables |= {"SPARK_HOME": str(spark_home()), "PYSPARK_PYTHON": sys.executable}
    with tempfile.TemporaryDirectory() as directory:
        started = time.time()
        done = subprocess.run(command, cwd=directory, env=os.environ | variables, capture_output=True, text=True)
        seconds = time.time() - started
    if RESULT not in done.stdout:
        raise SystemExit(done.stderr[-4000:])
    return seconds


def as_a_job(sandbox, name):
    """From before the request that submits the job, to the time of its last state."""
    script, sales = (f"gs://code/{path.name}" for path in (SCRIPT, SALES))
    started = time.time()
    submit(sandbox, name, pysparkJob={"mainPythonFileUri": script, "args": [sales, f"gs://code/{name}"]})
    while not (job := sandbox.api("GET", f"{JOBS}/{name}")).get("done"):
        time.sleep(1)
    if RESULT not in output(sandbox, job):
        raise SystemExit(output(sandbox, job)[-4000:])
    return datetime.fromisoformat(job["status"]["stateStartTime"]).timestamp() - started


def main(rounds):
    os.environ["JAVA_HOME"] = java()["JAVA_HOME"]
    with sandbox_session(run_jobs=True) as session:
        sandbox = Sandbox(session.url, token=session.token)
        create(sandbox)
        sandbox.api("POST", "/storage/v1/b", {"name": "code"}, project="demo")
        for path in (SCRIPT, SALES):
            upload(sandbox, f"gs://code/{path.name}", path.read_bytes())
        pairs = []
        for number in range(1, rounds + 1):
            alone, job = measured(bare, session), measured(as_a_job, sandbox, f"round-{number}")
            pairs.append((alone, job))
            print(f"Round {number}: {alone}, then {job}, at a load of {os.getloadavg()[0]:.1f}", flush=True)
    for clock in Cost._fields:
        alone, jobs = ([getattr(cost, clock) for cost in side] for side in zip(*pairs, strict=True))
        differences = [job - one for one, job in zip(alone, jobs, strict=True)]
        for title, times in {"spark-submit": alone, "Job": jobs, "Difference": differences}.items():
            print(f"{title}, {clock}: median {statistics.median(times):.1f} s, {min(times):.1f} to {max(times):.1f}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 7)
