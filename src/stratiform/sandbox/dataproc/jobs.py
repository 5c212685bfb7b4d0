"""The methods of jobs."""

import re
import uuid

from stratiform.sandbox.core import (
    Filter,
    Json,
    Request,
    World,
    already_exists,
    failed_precondition,
    invalid,
    listing,
    mask_paths,
    page,
)
from stratiform.sandbox.dataproc import drivers, job_states, operations, patches, programs, states
from stratiform.sandbox.dataproc.service import REGION, SERVICE, region_path
from stratiform.sandbox.protojson import at
from stratiform.sandbox.storage.api import BUCKET

JOBS = REGION + "/jobs"
JOB = JOBS + "/{job}"
ID = re.compile(r"[A-Za-z0-9_-]{1,100}")
ACCEPTING = ("RUNNING", "UPDATING")
_OUTPUTS = ("status", "statusHistory", "done", "yarnApplications")
_RESTART_LIMITS = {"maxFailuresPerHour": 10, "maxFailuresTotal": 240}
# In the order of their numbers, which is how Google's client libraries send them.
_MATCHERS = ("ALL", "ACTIVE", "NON_ACTIVE")


def select_cluster(world: World, region: str, labels: dict[str, str]) -> Json:
    for row in world.store.rows(states.KIND, region):
        if labels.items() <= row.body["labels"].items() and row.body["status"]["state"] in ACCEPTING:
            return row.body
    wanted = ", ".join(f"{key}={value}" for key, value in labels.items())
    raise failed_precondition(f"No running cluster in {region} has the labels {wanted}.")


def _cluster(world: World, region: str, placement: Json) -> Json:
    if "clusterName" in placement:
        cluster = states.require(world, f"{region}/clusters/{placement['clusterName']}")
    elif "clusterLabels" in placement:
        cluster = select_cluster(world, region, placement["clusterLabels"])
    else:
        raise invalid("A job needs placement.clusterName or placement.clusterLabels.")
    if (state := cluster["status"]["state"]) not in ACCEPTING:
        raise failed_precondition(f"Cannot submit a job to cluster '{cluster['clusterName']}' while it is {state}.")
    return cluster


def _control_files(world: World, cluster: Json, identifier: str) -> str:
    bucket = at(cluster, "config.configBucket") or at(cluster, "virtualClusterConfig.stagingBucket", "")
    if world.store.get(BUCKET, bucket) is None:
        raise failed_precondition(f"The cluster's staging bucket '{bucket}' does not exist. A job's output goes there.")
    return f"gs://{bucket}/google-cloud-dataproc-metainfo/{cluster['clusterUuid']}/jobs/{identifier}/"


def create(world: World, region: str, given: Json, simulation: drivers.Simulation, operation: str = "") -> Json:
    """Stores a job and submits its driver. `region` is a path, such as "projects/p/regions/r"."""
    project, job_uuid = region.split("/")[1], str(uuid.uuid4())
    identifier = at(given, "reference.jobId", job_uuid)
    if not ID.fullmatch(identifier):
        raise invalid(f"Job id '{identifier}' must be 1 to 100 letters, digits, underscores or hyphens.")
    if world.project(at(given, "reference.projectId", project)) != project:
        raise invalid(f"The job's reference.projectId must be the request's project, '{project}'.")
    for field, limit in _RESTART_LIMITS.items():
        if not 0 <= at(given, f"scheduling.{field}", 0) <= limit:
            raise invalid(f"scheduling.{field} must be between 0 and {limit}.")
    program, name = programs.program_of(given, "Job"), f"{region}/jobs/{identifier}"
    simulation = drivers.with_label(simulation, given.get("labels", {}))
    patches.user_labels(given)
    if world.store.get(job_states.KIND, name):
        raise already_exists(f"Already exists: Failed to submit job: Job {name}")
    cluster = _cluster(world, region, given.get("placement", {}))
    directory = _control_files(world, cluster, identifier)
    job: Json = {field: value for field, value in given.items() if field not in _OUTPUTS} | {
        "reference": {"projectId": project, "jobId": identifier},
        "placement": given["placement"] | {field: cluster[field] for field in ("clusterName", "clusterUuid")},
        "jobUuid": job_uuid,
        "driverControlFilesUri": directory,
        "driverOutputResourceUri": f"{directory}driveroutput",
    }
    job_states.enter(world, name, job, "PENDING")
    inherited = programs.spark_properties(at(cluster, "config.softwareConfig.properties", {}))
    program["properties"] = inherited | program.get("properties", {})
    report = job_states.reported(name, operation)
    driver = drivers.Driver(f"job {identifier}", program, job["driverOutputResourceUri"], report, simulation)
    drivers.submit(world, job_uuid, driver)
    return job


def _create(request: Request, operation: str = "") -> Json:
    given = programs.parsed(request.body.get("job", {}))
    return create(request.world, region_path(request), given, drivers.asked_by_fault(request), operation)


@SERVICE.post(JOBS + ":submit")
def submit(request: Request) -> Json:
    return _create(request)


@SERVICE.post(JOBS + ":submitAsOperation")
def submit_as_operation(request: Request) -> Json:
    operation = operations.new_name(request)
    job = _create(request, operation)
    identifier, status = job["reference"]["jobId"], job["status"]
    name = f"{request.path}/{identifier}"
    metadata = {"jobId": identifier, "status": status, "operationType": "SUBMIT", "startTime": status["stateStartTime"]}
    return operations.begin(request, operation, "SUBMIT", name, "JobMetadata", job_states.cancel(name), metadata)


@SERVICE.get(JOB)
def get(request: Request) -> Json:
    return job_states.require(request.world, request.path)


@SERVICE.get(JOBS)
def list_jobs(request: Request) -> Json:
    matcher = request.query.get("jobStateMatcher") or "ALL"
    matcher = {str(number): name for number, name in enumerate(_MATCHERS)}.get(matcher, matcher)
    if matcher not in _MATCHERS:
        raise invalid(f"jobStateMatcher must be one of {', '.join(_MATCHERS)}, not '{matcher}'.")
    matches = Filter(request.query.get("filter") or f"status.state = {matcher}")

    def keep(job: Json) -> bool:
        names = [job["status"]["state"], "ALL", *(("NON_ACTIVE", "INACTIVE") if job.get("done") else ("ACTIVE",))]
        submitted = job.get("statusHistory", [job["status"]])[0]["stateStartTime"]
        is_placed = request.query.get("clusterName") in (None, "", job["placement"]["clusterName"])
        return is_placed and matches(job | {"status": {"state": names}, "insertTime": submitted})

    return listing("jobs", page(request, job_states.KIND, region_path(request), keep=keep))


@SERVICE.patch(JOB)
def patch(request: Request) -> Json:
    job = get(request)
    if mask_paths(request.query.get("updateMask")) != [("labels",)]:
        raise invalid("updateMask must be 'labels', because nothing else of a job can change.")
    system = {key: value for key, value in job.pop("labels", {}).items() if key.startswith(patches.SYSTEM_LABELS)}
    if labels := patches.user_labels(programs.parsed(request.body)) | system:
        job["labels"] = labels
    return request.store.put(job_states.KIND, request.path, job)


def _refusal(request: Request, what: str, job: Json) -> str:
    state = job["status"]["state"]
    return f"Cannot {what} jobId '{request['job']}' in projectId '{request.project}'; current state: '{state}'"


@SERVICE.post(JOB + ":cancel")
def cancel(request: Request) -> Json:
    if (job := get(request)).get("done"):
        raise failed_precondition(_refusal(request, "cancel", job))
    request.world.run(job_states.cancel(request.path))
    return get(request)


@SERVICE.delete(JOB)
def delete(request: Request) -> None:
    if not (job := get(request)).get("done"):
        raise failed_precondition(_refusal(request, "delete non-terminal", job))
    request.store.delete(job_states.KIND, request.path)
