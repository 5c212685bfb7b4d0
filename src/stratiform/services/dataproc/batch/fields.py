"""The declaration of google_dataproc_batch."""

from stratiform.schema import REPLACE, SERVER, Read, Resource, Status, deletion_policy, labels, project
from stratiform.schema.checks import duration, liftable, matches
from stratiform.schema.codecs import ANY_CASE, BUCKET, DURATION, LINK, SHORT_NAME
from stratiform.schema.constructors import block, blocks, mapping, strings, text
from stratiform.schema.rules import at_least_one, conflicts, exactly_one
from stratiform.services.dataproc.batch import codecs, paths
from stratiform.services.dataproc.batch.methods import CREATE, DELETE
from stratiform.services.dataproc.program_fields import ARGS, FILES, JARS, JAVA, ONE_MAIN, PYTHON_FILES

_ID = matches(r"[a-z0-9-]{4,63}", "4 to 63 lower-case letters, digits and hyphens")
_ACTIVE = ("PENDING", "RUNNING", "CANCELLING")

# fmt: off
_PROGRAMS = (
    block("pyspark_batch", "A PySpark program.", rules=(at_least_one("main_python_file_uri"),), fields=[
        text("main_python_file_uri", "The .py file to run."),
        ARGS, PYTHON_FILES, JARS, *FILES,
    ]),
    block("spark_batch", "A Spark program in Java or Scala.", rules=(ONE_MAIN,), fields=JAVA),
    block("spark_r_batch", "A SparkR program.", rules=(at_least_one("main_r_file_uri"),), fields=[
        text("main_r_file_uri", "The .R file to run."),
        ARGS, *FILES,
    ]),
    block("spark_sql_batch", "Spark SQL queries.", rules=(at_least_one("query_file_uri"),), fields=[
        text("query_file_uri", "The file that holds the queries."),
        mapping("query_variables", "Values for the variables in the queries."),
        JARS,
    ]),
)

_RUNTIME = block("runtime_config", "The software that runs it.", [
    text("version", "The runtime's version, such as 2.2.", default=SERVER, codec=codecs.VERSION),
    text("container_image", "Your own container image, in place of Dataproc's."),
    mapping("properties", "Settings, such as `spark.executor.instances`.",
            read=Read.NEVER, no_change_if=codecs.are_live_properties),
    mapping("effective_properties", "All settings, with those that Dataproc added, as Google spells them.",
            api="properties", output=True),
    text("cohort", "A name that the runs of one recurring workload share."),
    block("autotuning_config", "Tuning from the earlier runs of the cohort.", [
        strings("scenarios", "What to tune.", choices=("AUTO", "SCALING", "BROADCAST_HASH_JOIN", "MEMORY", "NONE")),
    ]),
])

_ENVIRONMENT = block("environment_config", "Where it runs, and what it connects to.", [
    block("execution_config", "Its identity, network and storage.",
            rules=(conflicts("network_uri", "subnetwork_uri"),), fields=[
        text("service_account", "The email of the account that it runs as.", default=SERVER, codec=ANY_CASE),
        text("network_uri", "The network, by name, path or URL.", codec=LINK),
        text("subnetwork_uri", "The subnetwork, by name, path or URL.", codec=LINK),
        strings("network_tags", "Network tags."),
        text("kms_key", "The path of the KMS key that encrypts its disks.", codec=LINK),
        text("staging_bucket", "Your own bucket for its files and driver output.", codec=BUCKET),
        text("ttl", "How long it may run before Google cancels it.",
             default=SERVER, codec=DURATION, check=liftable(duration("10m", "14d"), duration())),
        block("authentication_config", "Whose credentials the program uses.", [
            text("user_workload_authentication_type", "Whether it runs as the service account or as the user.",
                 choices=("SERVICE_ACCOUNT", "END_USER_CREDENTIALS")),
        ]),
    ]),
    block("peripherals_config", "Other services that it uses.", default=SERVER, fields=[
        text("metastore_service", "The Dataproc Metastore service's path.", codec=LINK),
        block("spark_history_server_config", "A Spark History Server that keeps its logs.", [
            text("dataproc_cluster", "The path of the cluster that runs the server.", codec=LINK),
        ]),
    ]),
])

_RUNTIME_INFO = block("runtime_info", "What Dataproc reports of the run.", output=True, fields=[
    text("output_uri", "The start of the gs:// URLs of the driver's output."),
    text("diagnostic_output_uri", "The gs:// URL of its diagnostics."),
    mapping("endpoints", "The URL of each of its web pages."),
    block("approximate_usage", "The approximate usage of the run, once it has ended.", [
        text("milli_dcu_seconds", "Data Compute Unit usage, in milliDCU-seconds."),
        text("shuffle_storage_gb_seconds", "Shuffle storage usage, in GB-seconds."),
        text("milli_accelerator_seconds", "GPU usage, in thousandths of a GPU-second."),
        text("accelerator_type", "The type of those GPUs."),
    ]),
    block("current_usage", "What it was using when it was last measured.", [
        text("milli_dcu", "Thousandths of a Data Compute Unit."),
        text("milli_dcu_premium", "The part of those that is billed at the premium tier."),
        text("shuffle_storage_gb", "GB of shuffle storage."),
        text("shuffle_storage_gb_premium", "The part of that which is billed at the premium tier."),
        text("milli_accelerator", "Thousandths of a GPU."),
        text("accelerator_type", "The type of those GPUs."),
        text("snapshot_time", "When it was measured."),
    ]),
])

BATCH = Resource("google_dataproc_batch",
        "One run of a Spark program that needs no cluster. An apply waits for its end. Replacing it runs it again.", [
    text("batch_id", "The batch's id. If it is omitted, each run gets a random one.",
         api="name", default=SERVER, upstream_computed=False, read=Read.IF_PRESENT, codec=codecs.BATCH_ID, check=_ID),
    text("location", "The region that it runs in. It must be set: the provider's region is not used.",
         api=None, codec=SHORT_NAME),
    project(),
    *_PROGRAMS,
    _RUNTIME,
    _ENVIRONMENT,
    *labels(REPLACE),
    deletion_policy(),
    text("name", "The batch's full path.", output=True),
    text("uuid", "The id that tells this batch from an earlier or later one of its name.", output=True),
    text("creator", "The email of whoever submitted it.", output=True),
    text("create_time", "When it was submitted.", output=True),
    text("operation", "The path of the batch's long-running operation.", output=True),
    text("state", "Its state, such as RUNNING, SUCCEEDED or FAILED.", output=True),
    text("state_message", "Google's explanation of that state, if it has one.", output=True),
    text("state_time", "When it entered that state.", output=True),
    blocks("state_history", "Its earlier states.", output=True, fields=[
        text("state", "The state."),
        text("state_message", "Google's explanation of it."),
        text("state_start_time", "When the batch entered it."),
    ]),
    _RUNTIME_INFO,
],
    service="dataproc",
    path="projects/{project}/locations/{location}/batches/{batch_id}",
    create=CREATE,
    delete=DELETE,
    imports=("{project}/{location}/{batch_id}", "{location}/{batch_id}"),
    identity=("project", "location", "batch_id"),
    timeouts={"create": 10, "update": 20, "delete": 5},
    status=Status("state", _ACTIVE, failed=("FAILED", "CANCELLED"), detail="stateMessage", blocks_delete=_ACTIVE),
    rules=(at_least_one("location"), exactly_one(*(program.name for program in _PROGRAMS))),
    attributes=paths.ALL,
)
# fmt: on
