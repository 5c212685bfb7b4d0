"""Submitting a job and deleting it. Nothing in it is updated."""

import uuid

from stratiform.cloud import ApiError, TimedOut
from stratiform.engine import Lookup, Transition
from stratiform.engine.steps import Create, Delete, Expanding, Expansion, Record, Step, Steps
from stratiform.schema import Status
from stratiform.services.dataproc.job.fields import CANCELLING, STATE
from stratiform.services.dataproc.job.methods import CANCEL
from stratiform.values import Diagnostic, Json, Problem, State, clone, dig, put, warning

_STARTING = ("", "STATE_UNSPECIFIED", "PENDING", "SETUP_DONE")
# After ATTEMPT_FAILURE, Dataproc starts the driver again.
_ACTIVE = (*_STARTING, "RUNNING", "ATTEMPT_FAILURE")
_FAILED = ("ERROR", "CANCELLED")


def create_status(job: State) -> Status:
    if job["wait_for_completion"]:
        return STATE._replace(busy=(*_ACTIVE, *CANCELLING), failed=_FAILED)
    return STATE._replace(busy=_STARTING)


def create(job: Transition) -> Steps:
    """An expansion, because an omitted id is random. We choose it, so that a lost response loses no job."""

    def steps(_: Lookup) -> Expanding:
        body = clone(job.encode())
        job_id = dig(body, "reference.jobId") or str(uuid.uuid4())
        put(body, ("reference", "jobId"), job_id)
        yield Record(planned={"job_id": job_id})
        live = yield Create(Json({"job": body}), explain=_explain_timeout)
        if STATE.of(live) in _FAILED:
            yield Record(warning=_failed_already(job_id, live))

    return [Expansion("submit it", steps)]


def _failed_already(job_id: str, live: Json) -> Diagnostic:
    reason = dig(live, STATE.detail) or f"Its state is {STATE.of(live)}."
    detail = f"{reason}\n\nSet `wait_for_completion = true` to have such a job fail the apply."
    return warning(f"The job {job_id} has failed", detail)


def _explain_timeout(_: Lookup, failure: Problem) -> Problem | None:
    if not isinstance(failure, TimedOut):
        return None
    return Problem(failure.summary, f"{failure.detail}\n\nThe job goes on. To wait longer, set `timeouts.create`.")


def delete(job: Transition) -> Steps:
    if job.planned["force_delete"]:
        return [Expansion("cancel it if it has not ended", _cancel), Delete()]
    return [Delete(explain=_explain_active)]


def _cancel(lookup: Lookup) -> Steps:
    if lookup.find(lookup.path) is None:
        return []
    return [Step(CANCEL, "cancel it", Json({}), done=lambda live: STATE.of(live) not in _ACTIVE)]


def _explain_active(lookup: Lookup, failure: Problem) -> Problem | None:
    if not isinstance(failure, ApiError) or failure.status != 400:
        return None
    command = "gcloud dataproc jobs kill {job_id} --region {region} --project {project}".format_map(lookup.state)
    advice = (
        f"Google deletes only a job that has ended. To cancel it, run `{command}`. With `force_delete = true` in "
        "state, a destroy does that by itself."
    )
    return Problem(failure.summary, f"{failure.detail}\n\n{advice}")
