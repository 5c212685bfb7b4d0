"""Service Usage. It records which APIs are enabled; the sandbox serves them either way."""

import re

from stratiform.sandbox.core import (
    ApiError,
    ErrorShape,
    Json,
    Request,
    Service,
    World,
    failed_precondition,
    invalid,
    listing,
    page,
    project_number,
    step,
)

SERVICE = Service(
    name="serviceusage",
    title="Service Usage",
    base="/serviceusage/v1/",
    discovery="serviceusage.v1",
    errors=ErrorShape.STATUS,
    endpoints={
        "GOOGLE_SERVICE_USAGE_CUSTOM_ENDPOINT": "/serviceusage/v1/",
        "CLOUDSDK_API_ENDPOINT_OVERRIDES_SERVICEUSAGE": "/serviceusage/",
    },
    operation_view=lambda operation: operation.long_running({"@type": f"{_TYPES}.OperationMetadata"}),
    page_size=200,
)

MOST_IN_A_BATCH = 20
_KIND = "serviceusage.service"
_TYPES = "type.googleapis.com/google.api.serviceusage.v1"
_ALL = "projects/{project}/services"
_ONE = f"{_ALL}/{{service}}"


def _document(project: str, service: str, state: str) -> Json:
    if not re.fullmatch(r"[a-z0-9-]+(\.[a-z0-9-]+){2,}", service):
        raise ApiError(403, f"Not found or permission denied for service(s): {service}.")
    parent = f"projects/{project_number(project)}"
    return {"name": f"{parent}/services/{service}", "parent": parent, "config": {"name": service}, "state": state}


def _start(request: Request, verb: str, services: list[str], state: str) -> Json:
    documents = [_document(request.project, service, state) for service in services]
    name = f"operations/acf.{request.world.new_id()}"
    return request.operate(name, verb, f"projects/{request.project}", then=_record(request.project, verb, documents))


@step("serviceusage.record")
def _record(world: World, project: str, verb: str, documents: list[Json]) -> Json:
    for document in documents:
        world.store.put(_KIND, f"projects/{project}/services/{document['config']['name']}", document)
    result = {"services": documents} if verb == "BatchEnableServices" else {"service": documents[0]}
    return {"@type": f"{_TYPES}.{verb}Response", **result}


@SERVICE.get(_ONE)
def get(request: Request) -> Json:
    # Before it creates a project, hashicorp/google asks about an unknown one, and panics unless that is refused.
    if request.project.isdigit():
        raise ApiError(403, f"Project '{request.project}' not found or permission denied.")
    return request.store.get(_KIND, request.path) or _document(request.project, request["service"], "DISABLED")


@SERVICE.get(_ALL)
def list_services(request: Request) -> Json:
    return listing("services", page(request, _KIND, f"projects/{request.project}"))


@SERVICE.post(f"{_ONE}:enable")
def enable(request: Request) -> Json:
    return _start(request, "EnableService", [request["service"]], "ENABLED")


@SERVICE.post(f"{_ALL}:batchEnable")
def enable_batch(request: Request) -> Json:
    services = request.body.get("serviceIds", [])
    if not 1 <= len(services) <= MOST_IN_A_BATCH:
        raise invalid(f"A batch enables from 1 to {MOST_IN_A_BATCH} services.")
    return _start(request, "BatchEnableServices", services, "ENABLED")


@SERVICE.post(f"{_ONE}:disable")
def disable(request: Request) -> Json:
    if get(request)["state"] != "ENABLED":
        raise failed_precondition(f"The service {request['service']} is not enabled.")
    return _start(request, "DisableService", [request["service"]], "DISABLED")


@SERVICE.get("operations/{operation}")
def get_operation(request: Request) -> Json:
    return request.poll(request.path)
