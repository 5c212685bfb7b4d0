"""What reading a job needs beyond its declaration."""

from stratiform.engine import Lookup
from stratiform.services.dataproc.driver_output import end_of_output


def failure_details(lookup: Lookup) -> str:
    return end_of_output(lookup, lookup.api.briefly().get(lookup.path).get("driverOutputResourceUri"))
