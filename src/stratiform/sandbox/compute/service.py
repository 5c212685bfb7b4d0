"""The service, and the shape of its operations."""

import re
import time
from http import HTTPStatus

from stratiform.sandbox.compute.beta import BETA
from stratiform.sandbox.compute.catalogue.places import REGIONS, ZONES
from stratiform.sandbox.compute.links import last, scope_of, stable_id, url
from stratiform.sandbox.compute.refusals import missing
from stratiform.sandbox.core import USER, ApiError, Deferred, ErrorShape, Json, Operation, Request, Service, timestamp

GLOBAL = "projects/{project}/global"
REGIONAL = "projects/{project}/regions/{region}"
ZONAL = "projects/{project}/zones/{zone}"

_NON_ZERO_UUID = r"(?![0-]+$)[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"
_ERROR_CODES = {
    "notFound": "RESOURCE_NOT_FOUND",
    "alreadyExists": "RESOURCE_ALREADY_EXISTS",
    "invalid": "INVALID_USAGE",
}


def now() -> str:
    return timestamp(pacific=True)


def place_of(name: str) -> Json:
    """The `zone` or `region` field of an object that has one."""
    scope = scope_of(name)
    kind = scope.split("/")[2]
    return {} if kind == "global" else {kind.removesuffix("s"): url(scope)}


def check_place(request: Request) -> None:
    for parameter, known in [("region", REGIONS), ("zone", ZONES)]:
        if parameter in request.params and request[parameter] not in known:
            raise missing(f"projects/{request.project}/{parameter}s/{request[parameter]}")


def _failure(error: ApiError) -> Json:
    code = _ERROR_CODES.get(error.reason) or re.sub("(?=[A-Z])", "_", error.reason).upper()
    phrase = next((status.phrase for status in HTTPStatus if status == error.code), "error")
    return {
        "error": {"errors": [{"code": code, "message": error.message}]},
        "httpErrorStatusCode": error.code,
        "httpErrorMessage": phrase.upper(),
    }


def _show(operation: Operation) -> Json:
    started = timestamp(operation.started, pacific=True)
    shown = {
        "kind": "compute#operation",
        "id": stable_id(operation.name),
        "name": last(operation.name),
        **place_of(operation.name),
        "operationType": operation.verb,
        "targetLink": url(operation.target),
        **operation.details,
        "status": "RUNNING",
        "user": USER,
        "progress": 0,
        "insertTime": started,
        "startTime": started,
        "selfLink": url(operation.name),
    }
    if operation.done:
        shown |= {"status": "DONE", "progress": 100, "endTime": timestamp(operation.ended, pacific=True)}
    return shown | (_failure(operation.error) if operation.error else {})


SERVICE = Service(
    name="compute",
    title="Compute Engine",
    base="/compute/v1/",
    discovery="compute.v1",
    beta=BETA,
    errors=ErrorShape.LEGACY,
    request_ids=_NON_ZERO_UUID,
    operation_view=_show,
    endpoints={
        "GOOGLE_COMPUTE_CUSTOM_ENDPOINT": "/compute/v1/",
        "CLOUDSDK_API_ENDPOINT_OVERRIDES_COMPUTE": "/compute/v1/",
    },
)


def operate(
    request: Request, verb: str, target: str, target_id: str, then: Deferred | None, failed: Deferred | None
) -> Json:
    serial = f"{int(request.world.new_id()):016x}"
    # The operations on a project itself are global.
    scope = scope_of(target) if target.count("/") > 1 else f"{target}/global"
    name = f"{scope}/operations/operation-{int(time.time() * 1000)}-{serial[:8]}-{serial[8:]}"
    details = {"targetId": target_id}
    if request_id := request.query.get("requestId"):
        details["clientOperationId"] = request_id
    return request.operate(name, verb, target, then=then, failed=failed, **details)
