"""Operations that last as long as a job, a batch or a workflow does, and the methods of all operations."""

import time
import uuid

from stratiform.sandbox.core import (
    ApiError,
    Deferred,
    Filter,
    Json,
    Operation,
    Request,
    World,
    failed_precondition,
    listing,
    page,
    unimplemented,
)
from stratiform.sandbox.core.world import as_failure
from stratiform.sandbox.dataproc.service import LOCATION, REGION, SERVICE, TYPE, region_path

KIND = SERVICE.operation_kind
ALL = (f"{REGION}/operations", f"{LOCATION}/operations")
ONE = tuple(f"{path}/{{operation}}" for path in ALL)


def new_name(request: Request) -> str:
    return f"{region_path(request)}/operations/{uuid.uuid4()}"


def begin(request: Request, name: str, verb: str, target: str, message: str, cancel: Deferred, metadata: Json) -> Json:
    """Starts an operation that is open until `end`. `message` is the type of its metadata."""
    details = {"metadata": {"@type": TYPE + message, **metadata}, "cancel": cancel}
    request.operation = Operation(name, verb, target, time.time(), details)
    request.store.put(KIND, name, vars(request.operation))
    return SERVICE.operation_view(request.operation)


def find(world: World, name: str) -> Operation | None:
    stored = world.store.get(KIND, name)
    return Operation(**stored) if stored else None


def update(world: World, name: str, metadata: Json) -> None:
    if operation := find(world, name):
        operation.details["metadata"] |= metadata
        world.store.put(KIND, name, vars(operation))


def end(world: World, name: str, response: Json | None, error: ApiError | None) -> None:
    if operation := find(world, name):
        operation.ended, operation.response = time.time(), response
        operation.failure = as_failure(error) if error else None
        world.store.put(KIND, name, vars(operation))


def aborted(message: str) -> ApiError:
    return ApiError(409, message, status="ABORTED")


def cancelled(message: str) -> ApiError:
    return ApiError(409, message, status="CANCELLED")


def _name(request: Request) -> str:
    return f"{region_path(request)}/operations/{request['operation']}"


@SERVICE.get(*ONE)
def get(request: Request) -> Json:
    return request.poll(_name(request), f"Not found: Operation {_name(request)}")


@SERVICE.get(*ALL)
def list_operations(request: Request) -> Json:
    matches = Filter(request.query.get("filter", ""))
    if unknown := matches.fields - {"operationType", "clusterName", "status.state"}:
        raise unimplemented(f"a filter of Dataproc's operations by {min(unknown)}")

    def keep(view: Json) -> bool:
        metadata = view["metadata"]
        state = ["DONE", "INACTIVE", "NON_ACTIVE"] if view.get("done") else ["RUNNING", "ACTIVE"]
        return matches({"operationType": "WORKFLOW", **metadata, "status": {"state": state}})

    return listing("operations", page(request, KIND, region_path(request), view=SERVICE.show_operation, keep=keep))


@SERVICE.post(*(f"{path}:cancel" for path in ONE))
def cancel(request: Request) -> None:
    get(request)
    operation = find(request.world, _name(request))
    if operation is None or operation.done:
        raise failed_precondition(f"Cannot cancel operation {_name(request)}, because it has ended.")
    if "cancel" not in operation.details:
        raise unimplemented("cancelling an operation on a Dataproc cluster")
    request.world.run(operation.details["cancel"])
