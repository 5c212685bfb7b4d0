"""A stored job's changes of state."""

from stratiform.sandbox.core import Json, World, not_found, step, timestamp
from stratiform.sandbox.dataproc import drivers, operations
from stratiform.sandbox.dataproc.service import TYPE

KIND = "dataproc.job"
CANCELLABLE = ("PENDING", "SETUP_DONE", "RUNNING")
_ENDINGS = {drivers.SUCCEEDED: "DONE", drivers.FAILED: "ERROR", drivers.CANCELLED: "CANCELLED"}


def require(world: World, name: str) -> Json:
    job = world.store.get(KIND, name)
    if job is None:
        raise not_found(f"Not found: Job {name}")
    return job


def _active_on(cluster_uuid: str) -> str:
    return f"active-on:{cluster_uuid}"


def enter(world: World, name: str, job: Json, state: str, details: str = "") -> None:
    if "status" in job:
        job["statusHistory"] = [*job.get("statusHistory", []), job["status"]]
    job["status"] = {"state": state, "stateStartTime": timestamp()} | ({"details": details} if details else {})
    if state in _ENDINGS.values():
        job["done"] = True
    world.store.put(KIND, name, job, tags=[] if job.get("done") else [_active_on(job["placement"]["clusterUuid"])])


@step("dataproc.job_reported")
def reported(world: World, name: str, operation: str, state: str = "", details: str = "") -> None:
    """Follows the job's driver. `operation` is the one that waits for the job, or ""."""
    job = require(world, name)
    if state == drivers.RUNNING and job["status"]["state"] == "PENDING":
        enter(world, name, job, "SETUP_DONE")
        enter(world, name, job, "RUNNING")
    elif state in _ENDINGS:
        if job["status"]["state"] == "CANCEL_PENDING":
            enter(world, name, job, "CANCEL_STARTED")
        enter(world, name, job, _ENDINGS[state], details)
    operations.update(world, operation, {"status": job["status"]})
    if job.get("done"):
        errors = {
            drivers.FAILED: operations.aborted(f"Job {job['reference']['jobId']} failed. {details}"),
            drivers.CANCELLED: operations.cancelled(f"Job {job['reference']['jobId']} was cancelled."),
        }
        operations.end(world, operation, {"@type": TYPE + "Job", **job}, errors.get(state))


@step("dataproc.cancel_job")
def cancel(world: World, name: str) -> None:
    job = require(world, name)
    if job["status"]["state"] in CANCELLABLE:
        enter(world, name, job, "CANCEL_PENDING")
        world.later(0, drivers.end(job["jobUuid"], drivers.CANCELLED))


def end_all(world: World, cluster_uuid: str, state: str, details: str) -> None:
    """Ends the jobs that are active on a cluster. `state` is a driver's."""
    for row in world.store.tagged(_active_on(cluster_uuid)):
        world.run(drivers.end(row.body["jobUuid"], state, details))
