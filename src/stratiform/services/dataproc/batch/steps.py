"""Creating and deleting a batch. Nothing in it is updated."""

import uuid

from stratiform.cloud import TimedOut
from stratiform.engine import Lookup, Transition
from stratiform.engine.steps import Create, Delete, Expansion, Record, Steps
from stratiform.values import Problem


def create(batch: Transition) -> Steps:
    """An expansion, because an omitted id is random. We choose it, so that a lost response loses no batch."""

    def steps(_: Lookup) -> Steps:
        batch_id = batch.planned["batch_id"] or str(uuid.uuid4())
        create = Create(batch.encode(), {"batchId": batch_id}, explain=_explain_timeout)
        return [Record(planned={"batch_id": batch_id}), create]

    return [Expansion("submit it", steps)]


def _explain_timeout(_: Lookup, failure: Problem) -> Problem | None:
    if not isinstance(failure, TimedOut):
        return None
    return Problem(failure.summary, f"{failure.detail}\n\nThe batch goes on. To wait longer, set `timeouts.create`.")


def delete(_: Transition) -> Steps:
    return [Delete(explain=_explain_active)]


def _explain_active(lookup: Lookup, failure: Problem) -> Problem | None:
    if not isinstance(failure, TimedOut):
        return None
    where = "{batch_id} --region {location} --project {project}".format_map(lookup.state)
    advice = f"Google deletes only a batch that has ended. To cancel it, run `gcloud dataproc batches cancel {where}`."
    return Problem(failure.summary, f"{failure.detail}\n\n{advice}")
