"""Global, regional and zonal operations."""

from dataclasses import replace

from stratiform.sandbox.compute.lists import aggregated_list, plain_list, sorted_page, wants_newest_first
from stratiform.sandbox.compute.service import GLOBAL, REGIONAL, SERVICE, ZONAL
from stratiform.sandbox.core import Json, Reply, Request, page
from stratiform.sandbox.core.dispatch import json_reply

LONGEST_WAIT_SECONDS = 120
_COLLECTIONS = [f"{scope}/operations" for scope in (GLOBAL, REGIONAL, ZONAL)]


@SERVICE.get(*(f"{collection}/{{operation}}" for collection in _COLLECTIONS))
def get(request: Request) -> Json:
    return request.poll(request.path)


@SERVICE.post(*(f"{collection}/{{operation}}/wait" for collection in _COLLECTIONS))
def wait(request: Request) -> Json | Reply:
    operation = request.poll(request.path.removesuffix("/wait"))
    return operation if operation["status"] == "DONE" else replace(json_reply(operation), patience=LONGEST_WAIT_SECONDS)


@SERVICE.get(*_COLLECTIONS)
def list_operations(request: Request) -> Json:
    kind, prefix = SERVICE.operation_kind, f"{request.path}/"
    if wants_newest_first(request):
        found = sorted_page(request, map(SERVICE.show_operation, request.store.rows(kind, prefix=prefix)))
    else:
        found = page(request, kind, prefix=prefix, view=SERVICE.show_operation)
    return plain_list(request, "operation", found)


@SERVICE.get("projects/{project}/aggregated/operations")
def aggregate(request: Request) -> Json:
    found = page(request, SERVICE.operation_kind, prefix=f"projects/{request.project}/", view=SERVICE.show_operation)
    return aggregated_list(request, "operation", found)
