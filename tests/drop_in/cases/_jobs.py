"""Jobs and batches. `dataproc.py` applies them with its own cases, because each file of cases costs 20 commands."""

from tests.drop_in.harness.case import Case
from tests.sandbox.dataproc.calls import create

JOB, BATCH = "google_dataproc_job", "google_dataproc_batch"
REGION = "projects/demo/locations/us-central1"
ARGS = {"args": ["--day", "2"]}
JARS = {"jar_file_uris": ["gs://code/lib.jar"]}
FILES = {"file_uris": ["gs://code/notes.txt"], "archive_uris": ["gs://code/kit.zip"]}
PYTHON = {"main_python_file_uri": "gs://code/main.py", "python_file_uris": ["gs://code/helper.py"]}
BY_CLASS, BY_JAR = {"main_class": "example.Main"}, {"main_jar_file_uri": "gs://code/main.jar"}
LISTED, FILED = {"query_list": ["SELECT 1", "SELECT 2"]}, {"query_file_uri": "gs://code/report.sql"}
PROPERTIES = {"properties": {"spark.team": "data"}}
LOGGING = {"logging_config": {"driver_log_levels": {"root": "INFO"}}}
SCRIPT = {"script_variables": {"day": "monday"}} | JARS | PROPERTIES
CONTINUE = {"continue_on_failure": True}
LABELS = {"labels": {"team": "data"}}


def prepare(sandbox):
    create(sandbox, "runner")
    sandbox.api("POST", "/storage/v1/b", {"name": "staging"}, project="demo")


def job(name, *, updates=(), edits=(), **config):
    place = {"region": "us-central1", "placement": {"cluster_name": "runner"}, "reference": {"job_id": name}}
    return Case(JOB, name, place | config, updates, edits)


def job_with_unsent_logging(name, block, settings):
    """Upstream never sends these log levels, and would replace the job in every plan."""
    return job(name, lifecycle={"ignore_changes": [f"{block}[0].logging_config"]}, **{block: settings | LOGGING})


def batch(name, *, updates=(), edits=(), **config):
    """Upstream replaces a batch in every plan unless it has the blocks that Google fills in."""
    filled = {"runtime_config": {"version": "2.2"}, "environment_config": {"execution_config": {"ttl": "3600s"}}}
    return Case(BATCH, name, {"batch_id": name, "location": "us-central1"} | filled | config, updates, edits)


CASES = [
    job(
        "pyspark",
        project="demo",
        pyspark_config=PYTHON | ARGS | JARS | FILES | PROPERTIES | LOGGING,
        scheduling={"max_failures_per_hour": 2, "max_failures_total": 4},
        wait_for_completion=True,
        force_delete=False,
        deletion_policy="DELETE",
        timeouts={"create": "10m", "delete": "10m"},
        **LABELS,
        updates=[{"force_delete": True, "wait_for_completion": False}],
        edits=[("pyspark_config.logging_config.driver_log_levels", {"root": level}) for level in ("WARN", "info")],
    ),
    job("spark_class", spark_config=BY_CLASS | ARGS | JARS | FILES | PROPERTIES | LOGGING),
    job("spark_jar", spark_config=BY_JAR),
    job("hadoop_class", hadoop_config=BY_CLASS | ARGS | JARS | FILES | PROPERTIES | LOGGING),
    job("hadoop_jar", hadoop_config=BY_JAR),
    job("hive_list", hive_config=LISTED | SCRIPT | CONTINUE),
    job("hive_file", hive_config=FILED),
    job("pig_list", pig_config=LISTED | SCRIPT | CONTINUE),
    job_with_unsent_logging("pig_file", "pig_config", FILED),
    job("sql_list", sparksql_config=LISTED | SCRIPT),
    job_with_unsent_logging("sql_file", "sparksql_config", FILED),
    job("presto_list", presto_config=LISTED | PROPERTIES | CONTINUE | {"output_format": "CSV", "client_tags": ["etl"]}),
    job_with_unsent_logging("presto_file", "presto_config", FILED),
    batch(
        "pyspark",
        project="demo",
        pyspark_batch=PYTHON | ARGS | JARS | FILES,
        runtime_config={
            "version": "2.2",
            "container_image": "us-docker.pkg.dev/demo/images/spark",
            "cohort": "daily",
            "autotuning_config": {"scenarios": ["SCALING", "MEMORY"]},
            **PROPERTIES,
        },
        environment_config={
            "execution_config": {
                "service_account": "etl@demo.iam.gserviceaccount.com",
                "subnetwork_uri": "default",
                "network_tags": ["spark"],
                "kms_key": f"{REGION}/keyRings/data/cryptoKeys/disks",
                "staging_bucket": "staging",
                "ttl": "3600s",
                "authentication_config": {"user_workload_authentication_type": "SERVICE_ACCOUNT"},
            },
            "peripherals_config": {
                "metastore_service": f"{REGION}/services/hive",
                "spark_history_server_config": {
                    "dataproc_cluster": "projects/demo/regions/us-central1/clusters/runner"
                },
            },
        },
        deletion_policy="DELETE",
        timeouts={"create": "10m", "update": "10m", "delete": "10m"},
        **LABELS,
        edits=[("runtime_config.version", version) for version in ("2.2.60", "2.3", "2.2.6")],
    ),
    batch(
        "spark-class",
        spark_batch=BY_CLASS | ARGS | JARS | FILES,
        environment_config={"execution_config": {"network_uri": "default"}},
    ),
    batch("spark-jar", spark_batch=BY_JAR, updates=[{"deletion_policy": "ABANDON"}]),
    batch("spark-r", spark_r_batch={"main_r_file_uri": "gs://code/main.R"} | ARGS | FILES),
    batch("spark-sql", spark_sql_batch=FILED | JARS | {"query_variables": {"day": "monday"}}),
]
