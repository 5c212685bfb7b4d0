"""Jobs that really run. Spark takes seconds to start, so each job checks many things."""

import io
import json
import os
import subprocess
import zipfile
from pathlib import Path

import pytest

from tests.sandbox.dataproc.calls import ETL, create
from tests.sandbox.dataproc.workloads import BATCHES, JOBS, content, ended, output, submit, until, upload
from tests.support.sandbox import Sandbox, running_sandbox
from tests.support.spark import java, spark_sandbox

pytestmark = pytest.mark.cli

EVERYTHING = """
import json, os, socket, sys, time
from pyspark.sql import SparkSession
import helper

spark = SparkSession.builder.getOrCreate()
sales = spark.read.csv("gs://code/in/*.csv", header=True, inferSchema=True)
sales.write.partitionBy("city").parquet("gs://my_data.example/by city")
sales.where("amount > 2").write.mode("overwrite").partitionBy("city").parquet("gs://my_data.example/by city")
rows = spark.read.parquet("gs://my_data.example/by city").rdd.map(lambda row: (row.city, helper.double(row.amount)))
try:
    spark.read.text("gs://absent/file")
except Exception as error:
    absent = str(error)
print("RESULT", json.dumps({
    "rows": sorted(rows.collect()),
    "arguments": sys.argv[1:],
    "properties": [spark.conf.get(name) for name in ("spark.team", "spark.note", "spark.master")],
    "files": [open(name).read() for name in ("notes.txt", "kit/deep/tool.txt")],
    "ui": spark.sparkContext.uiWebUrl,
    "absent": absent,
    "token": os.environ["GOOGLE_OAUTH_ACCESS_TOKEN"],
    "java": spark._jvm.ProcessHandle.current().pid(),
}))

def wait(_):
    print("WORKER", os.getpid(), "waits", file=sys.stderr)
    time.sleep(600)

spark.sparkContext.parallelize([1], 1).foreach(wait)
"""
# It starts no Spark session, and so takes less time.
SLEEPER = "import os, time; print('PID', os.getpid(), 'sleeps'); time.sleep(600)"


@pytest.fixture
def sandbox():
    with spark_sandbox() as sandbox:
        furnish(sandbox)
        yield sandbox


def furnish(sandbox):
    create(sandbox, softwareConfig={"properties": {"spark:spark.team": "data"}})
    for bucket in ("code", "my_data.example"):
        sandbox.api("POST", "/storage/v1/b", {"name": bucket}, project="demo")


def zipped(name, text):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr(name, text)
    return packed.getvalue()


def printed(sandbox, job, word):
    """The rest of the output's line that has the word, as soon as the running job has printed it."""

    def rest():
        assert not sandbox.api("GET", f"{JOBS}/{job['reference']['jobId']}").get("done"), output(sandbox, job)
        line, ending, _ = output(sandbox, job).partition(f"{word} ")[2].partition("\n")
        return ending and line

    return until(rest)


def is_gone(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] == "Z"
    except (FileNotFoundError, ProcessLookupError):
        return True


def listening_addresses(pid):
    sockets = {str(link.readlink()) for link in Path(f"/proc/{pid}/fd").iterdir() if link.exists()}
    rows = [line.split() for table in ("tcp", "tcp6") for line in Path(f"/proc/net/{table}").read_text().splitlines()]
    return {row[1].partition(":")[0] for row in rows if row[3] == "0A" and f"socket:[{row[9]}]" in sockets}


def test_a_pyspark_job_gets_all_that_it_was_given_and_cancelling_ends_its_processes(sandbox):
    upload(sandbox, "gs://code/in/a.csv", "city,amount\nOslo,1\nOslo,3\n")
    upload(sandbox, "gs://code/in/b.csv", "city,amount\nSão Paulo + 5%,4\n")
    arguments, note = ["--name", "two words", "$HOME; `id`", ""], "a=b\nspark.ui.enabled true \\ é"
    program = {
        "mainPythonFileUri": upload(sandbox, "gs://code/my main.py", EVERYTHING),
        "pythonFileUris": [upload(sandbox, "gs://code/helper.py", "def double(x): return 2 * x")],
        "fileUris": [upload(sandbox, "gs://code/notes.txt", "noted")],
        "archiveUris": [upload(sandbox, "gs://code/kit.zip", zipped("deep/tool.txt", "packed")) + "#kit"],
        "args": arguments,
        "properties": {"spark.note": note, "spark.master": "yarn", "spark.ui.enabled": "true"},
    }
    job = submit(sandbox, pysparkJob=program)
    result = json.loads(printed(sandbox, job, "RESULT"))
    driver, worker = result.pop("java"), int(printed(sandbox, job, "WORKER").split()[0])
    assert "NoSuchBucket" in result.pop("absent")
    assert result == {
        "rows": [["Oslo", 6], ["São Paulo + 5%", 8]],
        "arguments": arguments,
        "properties": ["data", note, "local[*]"],
        "files": ["noted", "packed"],
        "ui": None,
        "token": "[token]",
    }
    assert content(sandbox, "gs://my_data.example/by city/_SUCCESS") == ""
    loopback = {"0100007F", "0000000000000000FFFF00000100007F"}
    assert set() < listening_addresses(driver) <= loopback
    assert sandbox.token not in Path(f"/proc/{driver}/cmdline").read_text()
    assert sandbox.token not in json.dumps([sandbox.requests(), output(sandbox, job)])

    sandbox.api("POST", f"{JOBS}/load:cancel")
    assert ended(sandbox, f"{JOBS}/load")["status"]["state"] == "CANCELLED"
    until(lambda: is_gone(driver) and is_gone(worker), 20)
    assert sandbox.api("GET", "/_sandbox/notices") == []


def test_spark_sql_takes_variables_and_writes_to_a_bucket(sandbox):
    queries = ["SELECT ${factor} * 7 -- a comment", "INSERT OVERWRITE DIRECTORY '${out}' USING csv SELECT 'x', 5;"]
    variables = {"factor": "6", "out": "gs://code/out"}
    submit(sandbox, sparkSqlJob={"queryList": {"queries": queries}, "scriptVariables": variables})
    job = ended(sandbox, f"{JOBS}/load")
    assert job["status"]["state"] == "DONE", output(sandbox, job)
    assert "42" in output(sandbox, job).splitlines()
    [part] = sandbox.api("GET", "/storage/v1/b/code/o", prefix="out/part")["items"]
    assert content(sandbox, f"gs://code/{part['name']}") == "x,5\n"


def test_a_batch_runs_a_class_from_a_jar(sandbox, tmp_path):
    source = "public class Sum { public static void main(String[] a) { System.out.println(a[0] + (20 + 22)); } }"
    (tmp_path / "Sum.java").write_text(source)
    subprocess.run([Path(java()["JAVA_HOME"], "bin", "javac"), "Sum.java"], cwd=tmp_path, check=True)
    jar = upload(sandbox, "gs://code/sum.jar", zipped("Sum.class", (tmp_path / "Sum.class").read_bytes()))
    program = {"mainClass": "Sum", "jarFileUris": [jar], "args": ["total="]}
    sandbox.api("POST", BATCHES, {"sparkBatch": program}, batchId="adding")
    batch = sandbox.api("GET", f"{BATCHES}/adding")
    ended(sandbox, f"/dataproc/v1/{batch['operation']}")
    assert "total=42" in output(sandbox, batch).splitlines(), output(sandbox, batch)
    assert sandbox.api("GET", f"{BATCHES}/adding")["state"] == "SUCCEEDED"


def start_sleeper(sandbox):
    job = submit(sandbox, pysparkJob={"mainPythonFileUri": upload(sandbox, "gs://code/sleep.py", SLEEPER)})
    return int(printed(sandbox, job, "PID").split()[0])


def test_deleting_the_cluster_ends_a_job(sandbox):
    pid = start_sleeper(sandbox)
    sandbox.api("DELETE", ETL)
    assert ended(sandbox, f"{JOBS}/load")["status"]["state"] == "CANCELLED"
    until(lambda: is_gone(pid), 20)


@pytest.mark.parametrize("ending", ["terminate", "kill"])
def test_a_served_sandbox_gives_its_token_to_env_and_its_end_ends_a_job(shell, ending):
    (shell.directory / "tmp").mkdir()
    shell.environment |= java() | {"TMPDIR": str(shell.directory / "tmp")}
    server = shell.start("serve", "--run-jobs", "--port", "0")
    url = server.stdout.readline().split()[-1]
    token = shell.sandbox("env", "--url", url).partition("GOOGLE_OAUTH_ACCESS_TOKEN=")[2].split()[0]
    assert (shell.directory / ".stratiform" / "sandbox-runs").stat().st_mode & 0o077 == 0
    furnish(sandbox := Sandbox(url, token=token))
    pid = start_sleeper(sandbox)
    getattr(server, ending)()
    assert token not in server.communicate()[0]
    until(lambda: is_gone(pid), 20)
    assert ending == "kill" or not os.listdir(shell.directory / "tmp")  # noqa: PTH208
    with running_sandbox(shell.directory / ".stratiform") as sandbox:
        assert "sandbox was stopped" in ended(sandbox, f"{JOBS}/load")["status"]["details"]


@pytest.mark.parametrize(
    ("program", "words"),
    [
        ({"mainPythonFileUri": "gs://code/absent.py"}, "gs://code/absent.py does not exist"),
        ({"mainPythonFileUri": "hdfs:///main.py"}, "gs:// and file:// URIs only"),
        ({"mainPythonFileUri": "gs://code/text#.."}, "does not name a file"),
        ({"mainPythonFileUri": "gs://code/text", "archiveUris": ["gs://code/text"]}, "no zip or tar archive"),
        ({"mainPythonFileUri": "gs://code/text", "args": ["\0"]}, "null byte"),
    ],
)
def test_a_job_that_cannot_start_says_why(sandbox, program, words):
    upload(sandbox, "gs://code/text", "text")
    submit(sandbox, pysparkJob=program)
    job = ended(sandbox, f"{JOBS}/load")
    assert job["status"]["state"] == "ERROR"
    assert words in job["status"]["details"] and words in output(sandbox, job)


def test_another_type_of_job_is_still_simulated(sandbox):
    submit(sandbox, hiveJob={"queryFileUri": "gs://code/query.sql"})
    assert "only simulated" in output(sandbox, ended(sandbox, f"{JOBS}/load"))
    assert "only PySpark, Spark and Spark SQL" in sandbox.api("GET", "/_sandbox/notices")[0]


@pytest.mark.parametrize("token", [None, "stratiform-sandbox"])
def test_without_the_token_only_the_page_is_served(sandbox, token):
    stranger = Sandbox(sandbox.url, token=token)
    for method, path in [
        ("POST", f"{JOBS}:submit"),
        ("POST", "/upload/storage/v1/b/code/o?name=main.py"),
        ("PUT", "/webhdfs/v1/code/main.py?op=CREATE&content=true"),
        ("POST", "/_sandbox/faults"),
        ("GET", "/_sandbox/requests"),
    ]:
        assert stranger.send(method, path, b"{}").status == 401
    page = stranger.send("GET", "/")
    assert page.status == 200 and sandbox.token.encode() not in page.content


def test_a_workflow_from_a_sandbox_without_a_token_never_runs(tmp_path):
    jobs = [{"stepId": "load", "pysparkJob": {"mainPythonFileUri": "gs://code/main.py"}}]
    with running_sandbox(tmp_path) as sandbox:
        sandbox.fault(path="instantiateInline", action="stall_operation")
        template = {"placement": {"managedCluster": {"clusterName": "own"}}, "jobs": jobs}
        operation = sandbox.api("POST", JOBS.replace("jobs", "workflowTemplates:instantiateInline"), template)
    with spark_sandbox(tmp_path) as sandbox:
        assert "sandbox was stopped" in ended(sandbox, f"/dataproc/v1/{operation['name']}")["error"]["message"]
        assert sandbox.api("GET", JOBS) == {}
