"""Where Dataproc is served, and the shape of its operations."""

from stratiform.sandbox.compute import api as compute
from stratiform.sandbox.core import ErrorShape, Json, Operation, Request, Service, invalid, timestamp

TYPE = "type.googleapis.com/google.cloud.dataproc.v1."
REGION = "projects/{project}/regions/{region}"
LOCATION = "projects/{project}/locations/{region}"


def _operation_view(operation: Operation) -> Json:
    if "metadata" in operation.details:
        return operation.long_running(operation.details["metadata"])
    started = timestamp(operation.started)
    metadata = {"@type": TYPE + "ClusterOperationMetadata", "operationType": operation.verb, **operation.details}
    if operation.ended is None:
        metadata["status"] = {"state": "PENDING", "innerState": "PENDING", "stateStartTime": started}
    else:
        metadata["status"] = {"state": "DONE", "innerState": "DONE", "stateStartTime": timestamp(operation.ended)}
        metadata["statusHistory"] = [{"state": state, "stateStartTime": started} for state in ("PENDING", "RUNNING")]
    return operation.long_running(metadata)


SERVICE = Service(
    name="dataproc",
    title="Dataproc",
    base="/dataproc/v1/",
    discovery="dataproc.v1",
    errors=ErrorShape.STATUS,
    endpoints={
        "GOOGLE_DATAPROC_CUSTOM_ENDPOINT": "/dataproc/v1/",
        "CLOUDSDK_API_ENDPOINT_OVERRIDES_DATAPROC": "/dataproc/",
    },
    request_ids=r"[A-Za-z0-9_-]{1,40}",
    operation_view=_operation_view,
    page_size=200,
)


def region_path(request: Request) -> str:
    if request["region"] != "global" and request["region"] not in compute.REGIONS:
        raise invalid(f"Region '{request['region']}' is invalid or does not exist.")
    return REGION.format_map(request.params)
