"""The declaration of google_dataproc_job."""

from stratiform.schema import LOCAL, REPLACE, SERVER, Resource, Status, deletion_policy, labels, project
from stratiform.schema.checks import Check, at_least, between, liftable, matches
from stratiform.schema.codecs import SHORT_NAME
from stratiform.schema.constructors import block, flag, integer, mapping, strings, text
from stratiform.schema.rules import exactly_one
from stratiform.services.dataproc.job import codecs, paths
from stratiform.services.dataproc.job.methods import DELETE, SUBMIT
from stratiform.services.dataproc.program_fields import ARGS, FILES, JARS, JAVA, ONE_MAIN, PYTHON_FILES

CANCELLING = ("CANCEL_PENDING", "CANCEL_STARTED")
STATE = Status("status.state", busy=CANCELLING, detail="status.details", blocks_delete=CANCELLING)
"""A running job is not busy, since it may run for ever. `steps.create_status` says what a create waits for."""

_ID = matches(r"[A-Za-z0-9_-]{1,100}", "1 to 100 letters, digits, _ and -")
_LEVELS = ("ALL", "TRACE", "DEBUG", "INFO", "WARN", "ERROR", "FATAL", "OFF")
_LEVEL = Check(f"a package and one of {', '.join(_LEVELS)}", lambda pair: pair[1].upper() in _LEVELS)
_ONE_SOURCE = exactly_one("query_file_uri", "query_list")

# fmt: off
_PROPERTIES = mapping("properties", "Settings for this job, which override the cluster's.")
_VARIABLES = mapping("script_variables", "Values for the variables in the queries.")
_CONTINUE = flag("continue_on_failure", "Go on with the other queries when one fails.")
_QUERIES = (
    text("query_file_uri", "The file that holds the queries."),
    strings("query_list", "The queries themselves.", api="queryList.queries"),
)
_LOGGING = block("logging_config", "What the driver logs.", default=SERVER, fields=[
    mapping("driver_log_levels", "The log level of each package, or of `root`.",
            required=True, codec=codecs.LOG_LEVELS, check=liftable(_LEVEL)),
])

_PROGRAMS = (
    block("pyspark_config", "A PySpark program.", api="pysparkJob", codec=codecs.WITH_LOGGING, fields=[
        text("main_python_file_uri", "The .py file to run.", required=True),
        ARGS, PYTHON_FILES, JARS, *FILES, _PROPERTIES, _LOGGING,
    ]),
    block("spark_config", "A Spark program in Java or Scala.",
          api="sparkJob", codec=codecs.WITH_LOGGING, rules=(ONE_MAIN,), fields=[*JAVA, _PROPERTIES, _LOGGING]),
    block("sparksql_config", "Spark SQL queries.",
          api="sparkSqlJob", rules=(_ONE_SOURCE,), fields=[*_QUERIES, _VARIABLES, JARS, _PROPERTIES, _LOGGING]),
    block("hadoop_config", "A Hadoop MapReduce program.",
          api="hadoopJob", codec=codecs.WITH_LOGGING, rules=(ONE_MAIN,), fields=[*JAVA, _PROPERTIES, _LOGGING]),
    block("hive_config", "Hive queries.",
          api="hiveJob", rules=(_ONE_SOURCE,), fields=[*_QUERIES, _VARIABLES, _CONTINUE, JARS, _PROPERTIES]),
    block("pig_config", "Pig queries.",
          api="pigJob", rules=(_ONE_SOURCE,), fields=[*_QUERIES, _VARIABLES, _CONTINUE, JARS, _PROPERTIES, _LOGGING]),
    block("presto_config", "Presto queries.", api="prestoJob", rules=(_ONE_SOURCE,), fields=[
        *_QUERIES,
        text("output_format", "The format in which Presto prints the results."),
        strings("client_tags", "Presto's client tags for the queries."),
        _CONTINUE, _PROPERTIES, _LOGGING,
    ]),
)

JOB = Resource("google_dataproc_job", "One run of a program on a Dataproc cluster. Replacing it runs it again.", [
    project(api="reference.projectId"),
    text("region", "The cluster's region. The provider's region is not used.",
         api=None, default="global", codec=SHORT_NAME),
    block("placement", "Where it runs.", required=True, fields=[
        text("cluster_name", "The cluster's name.", required=True),
        text("cluster_uuid", "The id that tells this cluster from an earlier or later one of its name.", output=True),
    ]),
    block("reference", "The job's name.", default=SERVER, fields=[
        text("job_id", "The job's id. If it is omitted, each run gets a random one.", default=SERVER, check=_ID),
    ]),
    *_PROGRAMS,
    block("scheduling", "How often a failed driver is restarted.", fields=[
        integer("max_failures_per_hour", "The maximum restarts per hour.",
                required=True, check=liftable(between(0, 10), at_least(0))),
        integer("max_failures_total", "The maximum number of restarts.",
                required=True, check=liftable(between(0, 240), at_least(0))),
    ]),
    *labels(REPLACE),
    flag("wait_for_completion",
         "Wait until the job ends, and fail the apply if it fails or is cancelled. Otherwise the apply waits only "
         "until it starts.", default=False, update=LOCAL),
    flag("force_delete", "Let a destroy cancel the job if it has not ended. Apply it before the destroy.",
         default=False, update=LOCAL),
    deletion_policy(),
    text("job_id", "The job's id, as in `reference`.", api="reference.jobId", output=True, not_in_upstream=True),
    block("status", "The job's status.", output=True, fields=[
        text("state", "Its state, such as RUNNING, DONE or ERROR."),
        text("details", "Google's explanation of that state, if it has one."),
        text("state_start_time", "When it entered that state."),
        text("substate", "More about a running job, such as QUEUED."),
    ]),
    text("driver_output_resource_uri", "The start of the gs:// URLs of the driver's output.", output=True),
    text("driver_controls_files_uri", "The gs:// folder of the files that Dataproc keeps for the job.",
         api="driverControlFilesUri", output=True),
],
    service="dataproc",
    path="projects/{project}/regions/{region}/jobs/{job_id}",
    copied_from={"job_id": paths.JOB_ID},
    create=SUBMIT,
    delete=DELETE,
    imports=("{project}/{region}/{job_id}", "{region}/{job_id}"),
    timeouts={"create": 20, "delete": 20},
    status=STATE,
    rules=(exactly_one(*(program.name for program in _PROGRAMS)),),
    attributes=paths.ALL,
)
# fmt: on
