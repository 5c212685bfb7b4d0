"""Jobs, batches and workflow templates on the sandbox's page."""

from collections.abc import Iterator, Sequence

from stratiform.sandbox.core import Row, World
from stratiform.sandbox.dataproc import batches, job_states, output, programs, templates
from stratiform.sandbox.dataproc.service import SERVICE

OUTPUT_BYTES = 2000


def _names(row: Row) -> list[str]:
    """The id and the region."""
    return [row.name.split("/")[5], row.name.split("/")[3]]


def _output(world: World, uri: str) -> str:
    return "\n".join(output.tail(world.store, uri, OUTPUT_BYTES))


@SERVICE.panel("Dataproc jobs", job_states.KIND, "Job", "Region", "Cluster", "Type", "State", "End of output")
def job_lines(world: World, row: Row) -> Iterator[Sequence[object]]:
    job = row.body
    described = [job["placement"]["clusterName"], programs.program_of(job, "Job")["type"], job["status"]["state"]]
    yield [*_names(row), *described, _output(world, job["driverOutputResourceUri"])]


@SERVICE.panel("Dataproc batches", batches.KIND, "Batch", "Region", "Type", "State", "End of output")
def batch_lines(world: World, row: Row) -> Iterator[Sequence[object]]:
    batch = row.body
    described = [programs.program_of(batch, "Batch")["type"], batch["state"]]
    yield [*_names(row), *described, _output(world, batch["runtimeInfo"]["outputUri"])]


@SERVICE.panel("Dataproc workflow templates", templates.KIND, "Template", "Region", "Version", "Steps")
def template_lines(world: World, row: Row) -> Iterator[Sequence[object]]:
    yield [*_names(row), row.body["version"], [job["stepId"] for job in row.body.get("jobs", [])]]
