"""What reading a batch needs beyond its declaration."""

from stratiform.engine import Lookup
from stratiform.services.dataproc.driver_output import end_of_output
from stratiform.values import dig


def failure_details(lookup: Lookup) -> str:
    return end_of_output(lookup, dig(lookup.api.briefly().get(lookup.path), "runtimeInfo.outputUri"))
