"""Batches: Spark programs that need no cluster."""

import re
import uuid

from stratiform.sandbox.core import (
    USER,
    Filter,
    Json,
    Request,
    World,
    already_exists,
    failed_precondition,
    invalid,
    listing,
    not_found,
    page,
    step,
    timestamp,
)
from stratiform.sandbox.core.paging import page_after
from stratiform.sandbox.dataproc import defaults, drivers, operations, patches, programs, shape
from stratiform.sandbox.dataproc.service import LOCATION, SERVICE, TYPE, region_path
from stratiform.sandbox.iam.identities import default_service_account
from stratiform.sandbox.protojson import duration, instant, seconds
from stratiform.sandbox.storage import api as storage

KIND = "dataproc.batch"
BATCHES = LOCATION + "/batches"
BATCH = BATCHES + "/{batch}"
ID = re.compile(r"[a-z0-9][a-z0-9-]{2,61}[a-z0-9]")
VERSION = re.compile(r"[1-3]\.[0-9]+(\.[0-9]+)?")
DEFAULT_VERSION, PATCH_RELEASE = "2.2", 60
ENDED = (drivers.SUCCEEDED, drivers.FAILED, drivers.CANCELLED)
_OUTPUTS = ("state", "stateMessage", "stateTime", "stateHistory")
_PROPERTIES = {
    "spark:spark.driver.cores": "4",
    "spark:spark.dynamicAllocation.executorAllocationRatio": "0.3",
    "spark:spark.executor.cores": "4",
    "spark:spark.executor.instances": "2",
}


def require(world: World, name: str) -> Json:
    batch = world.store.get(KIND, name)
    if batch is None:
        raise not_found(f"Not found: Batch {name}")
    return batch


def _enter(world: World, name: str, batch: Json, state: str, message: str = "") -> None:
    if "state" in batch:
        earlier = {"state": batch["state"], "stateStartTime": batch["stateTime"]}
        batch["stateHistory"] = [*batch.get("stateHistory", []), earlier]
    batch |= {"state": state, "stateTime": timestamp()} | ({"stateMessage": message} if message else {})
    world.store.put(KIND, name, batch)


def _runtime(name: str, given: Json) -> Json:
    """Google completes the version, and gives each property the prefix of its file."""
    version = VERSION.fullmatch(given.get("version", DEFAULT_VERSION))
    if not version:
        raise invalid(f"Invalid runtime version '{given['version']}'. Write it like {DEFAULT_VERSION}.")
    own = {key if ":" in key else f"spark:{key}": value for key, value in given.get("properties", {}).items()}
    return given | {
        "version": version[0] if version[1] else f"{version[0]}.{PATCH_RELEASE}",
        "properties": _PROPERTIES | {"spark:spark.app.name": name} | own,
    }


def _environment(project: str, given: Json) -> Json:
    execution = {"serviceAccount": default_service_account(project), **given.get("executionConfig", {})}
    if "networkUri" in execution and "subnetworkUri" in execution:
        raise invalid("executionConfig takes networkUri or subnetworkUri, but not both.")
    execution["ttl"] = duration(seconds(execution.get("ttl", "14400s"), "ttl", 10 * shape.MINUTE, 14 * shape.DAY))
    return given | {"executionConfig": execution}


def _staging_bucket(request: Request, execution: Json) -> str:
    bucket: str = execution.get("stagingBucket", "")
    if not bucket:
        bucket = defaults.default_bucket("staging", request.project, request["region"])
        storage.ensure_bucket(request.store, request.project, bucket, request["region"])
    if request.store.get(storage.BUCKET, bucket) is None:
        raise invalid(f"stagingBucket must be the name of a bucket that exists, without gs://, but is '{bucket}'.")
    return bucket


@SERVICE.post(BATCHES)
def create(request: Request) -> Json:
    operation, identity = operations.new_name(request), str(uuid.uuid4())
    given, identifier = programs.parsed(request.body), request.query.get("batchId") or identity
    if not ID.fullmatch(identifier):
        raise invalid(f"Batch id '{identifier}' must be 4 to 63 lowercase letters, digits or inner hyphens.")
    program, name = programs.program_of(given, "Batch"), f"{request.path}/{identifier}"
    if request.store.get(KIND, name):
        raise already_exists(f"Already exists: Failed to create batch: Batch {name}")
    labels = patches.user_labels(given) | {
        "goog-dataproc-batch-id": identifier,
        "goog-dataproc-batch-uuid": identity,
        "goog-dataproc-drz-resource-uuid": f"batch-{identity}",
        "goog-dataproc-location": request["region"],
    }
    simulation = drivers.with_label(drivers.asked_by_fault(request), labels)
    environment = _environment(request.project, given.get("environmentConfig", {}))
    bucket = _staging_bucket(request, environment["executionConfig"])
    uri = f"gs://{bucket}/google-cloud-dataproc-metainfo/{identity}/jobs/srvls-batch-{identity}/driveroutput"
    batch: Json = {field: value for field, value in given.items() if field not in _OUTPUTS} | {
        "name": name,
        "uuid": identity,
        "createTime": timestamp(),
        "creator": USER,
        "labels": labels,
        "operation": operation,
        "runtimeConfig": _runtime(name, given.get("runtimeConfig", {})),
        "environmentConfig": environment,
        "runtimeInfo": {"outputUri": uri},
    }
    _enter(request.world, name, batch, "PENDING")
    program["properties"] = programs.spark_properties(batch["runtimeConfig"]["properties"])
    driver = drivers.Driver(f"batch {identifier}", program, uri, _reported(name), simulation)
    drivers.submit(request.world, identity, driver)
    expiry = drivers.end(identity, drivers.CANCELLED, "The batch ran for longer than its ttl.")
    request.world.later(seconds(environment["executionConfig"]["ttl"], "ttl"), expiry)
    metadata = {"batch": name, "batchUuid": identity, "createTime": batch["createTime"], "labels": labels}
    metadata |= {"operationType": "BATCH", "description": "Batch"}
    return operations.begin(request, operation, "CREATE", name, "BatchOperationMetadata", _cancel(name), metadata)


@step("dataproc.batch_reported")
def _reported(world: World, name: str, state: str = "", details: str = "") -> None:
    """Follows the batch's driver, whose states have the same names."""
    batch = require(world, name)
    if state in ENDED or batch["state"] == "PENDING":
        _enter(world, name, batch, state, details)
    if state in ENDED:
        errors = {
            drivers.FAILED: operations.aborted(f"Batch {name} failed. {details}"),
            drivers.CANCELLED: operations.cancelled(f"Batch {name} was cancelled. {details}".strip()),
        }
        operations.update(world, batch["operation"], {"doneTime": batch["stateTime"]})
        operations.end(world, batch["operation"], {"@type": TYPE + "Batch", **batch}, errors.get(state))


@step("dataproc.cancel_batch")
def _cancel(world: World, name: str) -> None:
    batch = require(world, name)
    if batch["state"] != "CANCELLING":
        _enter(world, name, batch, "CANCELLING")
        world.later(0, drivers.end(batch["uuid"], drivers.CANCELLED))


@SERVICE.get(BATCH)
def get(request: Request) -> Json:
    return require(request.world, request.path)


@SERVICE.get(BATCHES)
def list_batches(request: Request) -> Json:
    region_path(request)
    parent, matches = request.path.removesuffix("/batches"), Filter(request.query.get("filter", ""))

    def keep(batch: Json) -> bool:
        return matches(batch | {"batchId": batch["name"].rpartition("/")[2], "batchUuid": batch["uuid"]})

    def newest_first(after: str) -> list[tuple[str, Json]]:
        batches = [row.body for row in request.store.rows(KIND, parent) if keep(row.body)]
        ages = {f"{1e11 - instant(one['createTime'], '').timestamp():.3f} {one['name']}": one for one in batches}
        return [(position, ages[position]) for position in sorted(ages) if position > after]

    match request.query.get("orderBy", "").split():
        case []:
            return listing("batches", page(request, KIND, parent, keep=keep))
        case ["create_time", "desc"]:
            return listing("batches", page_after(request, newest_first))
        case _:
            raise invalid("orderBy must be empty or 'create_time desc'.")


@SERVICE.delete(BATCH)
def delete(request: Request) -> None:
    if (state := get(request)["state"]) not in ENDED:
        raise failed_precondition(f"Cannot delete non-terminal batch '{request.path}'; current state: '{state}'")
    request.store.delete(KIND, request.path)
