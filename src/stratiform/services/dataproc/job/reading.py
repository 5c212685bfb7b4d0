"""What reading a job needs beyond its declaration."""

from stratiform.engine import Lookup
from stratiform.services.dataproc.driver_output import end_of_output
from stratiform.values import Problem


def explain_failed_create(lookup: Lookup, failure: Problem) -> Problem:
    live = lookup.api.briefly().get(lookup.path)
    output = end_of_output(lookup, live.get("driverOutputResourceUri"))
    return Problem(f"The job {lookup.state['job_id']} did not succeed", f"{failure.detail}\n\n{output}")
