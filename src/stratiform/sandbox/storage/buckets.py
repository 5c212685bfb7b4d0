"""Buckets and their IAM policies."""

import re
from collections.abc import Iterator, Sequence

from stratiform.sandbox.core import (
    ApiError,
    ErrorShape,
    Json,
    Reply,
    Request,
    Row,
    Service,
    World,
    invalid,
    listing,
    merge_patch,
    page,
)
from stratiform.sandbox.iam import policies
from stratiform.sandbox.storage.api import BUCKET, NONCURRENT, OBJECT, require_bucket, save_bucket
from stratiform.sandbox.storage.conditions import check_conditions

NAME = re.compile(r"(?!goog)[a-z0-9][a-z0-9._-]{1,220}[a-z0-9]")
NO_CONTENT = Reply(status=204)

SERVICE = Service(
    name="storage",
    title="Cloud Storage",
    base="/storage/v1/",
    other_bases=("/upload/storage/v1/", "/resumable/upload/storage/v1/", "/download/storage/v1/"),
    upload_paths=("/upload/storage/", "/resumable/upload/storage/", "/webhdfs/"),
    discovery="storage.v1",
    errors=ErrorShape.LEGACY,
    endpoints={
        "GOOGLE_STORAGE_CUSTOM_ENDPOINT": "/storage/v1/",
        "CLOUDSDK_API_ENDPOINT_OVERRIDES_STORAGE": "/storage/v1/",
        "STORAGE_EMULATOR_HOST": "",
    },
    page_size=1000,
)


def require(request: Request) -> Json:
    return require_bucket(request.store, request["bucket"])


def _changeable(request: Request) -> Json:
    bucket = require(request)
    check_conditions(request.query, {"metageneration": bucket["metageneration"]})
    return bucket


def _named_project(request: Request) -> str:
    project = request.query.get("project", "")
    # Python's client sends this to an emulator when it has not been told of a project.
    if project == "<none>":
        project = "no-project"
    if not re.fullmatch(r"[\w.:-]{1,128}", project, re.ASCII):
        raise invalid("The parameter 'project' must name a project.", "required")
    return request.world.project(project)


def _owner(request: Request, bucket: Json) -> str:
    return request.world.project(bucket["projectNumber"])


@SERVICE.post("b")
def create(request: Request) -> Json:
    name = request.body.get("name", "")
    if not NAME.fullmatch(name) or any(not 0 < len(part) <= 63 for part in name.split(".")):
        raise invalid(f"Invalid bucket name: '{name}'")
    if request.store.get(BUCKET, name):
        raise ApiError(409, f"The bucket name '{name}' is not available.", reason="conflict")
    retention = {"objectRetention": {"mode": "Enabled"}} if request.flag("enableObjectRetention") else {}
    return save_bucket(request.store, _named_project(request), request.body | retention)


@SERVICE.get("b")
def list_buckets(request: Request) -> Json:
    found = page(request, BUCKET, _named_project(request), prefix=request.query.get("prefix", ""))
    return listing("items", found, kind="storage#buckets")


@SERVICE.get("b/{bucket}")
def get(request: Request) -> Json:
    return require(request)


@SERVICE.get("b/{bucket}/storageLayout")
def get_storage_layout(request: Request) -> Json:
    bucket = require(request)
    layout = ("location", "locationType", "customPlacementConfig", "hierarchicalNamespace")
    shown = {field: bucket[field] for field in layout if field in bucket}
    return {"kind": "storage#storageLayout", "bucket": bucket["name"], **shown}


@SERVICE.patch("b/{bucket}")
def patch(request: Request) -> Json:
    old = _changeable(request)
    new = merge_patch(old, request.body) | {"name": old["name"], "location": old["location"]}
    was, now = old.get("retentionPolicy", {}), new.get("retentionPolicy", {})
    if was.get("isLocked") and int(now.get("retentionPeriod", 0)) < int(was.get("retentionPeriod", 0)):
        raise ApiError(403, f"The locked retention policy of bucket '{old['name']}' cannot be reduced or removed.")
    return save_bucket(request.store, _owner(request, old), new, old)


@SERVICE.post("b/{bucket}/lockRetentionPolicy")
def lock_retention_policy(request: Request) -> Json:
    old = _changeable(request)
    if "retentionPolicy" not in old:
        raise invalid(f"Bucket '{old['name']}' has no retention policy to lock.")
    locked = merge_patch(old, {"retentionPolicy": {"isLocked": True}})
    return save_bucket(request.store, _owner(request, old), locked, old)


@SERVICE.delete("b/{bucket}")
def delete(request: Request) -> Reply:
    name = _changeable(request)["name"]
    if any(next(request.store.rows(kind, name), None) for kind in (OBJECT, NONCURRENT)):
        raise ApiError(409, "The bucket you tried to delete is not empty.", reason="conflict")
    request.store.delete(BUCKET, name)
    policies.drop_policy(request.store, _resource(name))
    return NO_CONTENT


@SERVICE.get("b/{bucket}/anywhereCaches")
def list_anywhere_caches(request: Request) -> Json:
    """None can be made here, but clients look for them before they delete a bucket."""
    require(request)
    return {"kind": "storage#anywhereCaches"}


@SERVICE.get("b/{bucket}/managedFolders")
def list_managed_folders(request: Request) -> Json:
    """None can be made here, but gcloud looks for them in a recursive delete."""
    require(request)
    return {"kind": "storage#managedFolders"}


def _resource(name: str) -> str:
    return f"projects/_/buckets/{name}"


@SERVICE.get("b/{bucket}/iam")
def get_policy(request: Request) -> Json:
    bucket = require(request)
    project, resource = _owner(request, bucket), _resource(bucket["name"])
    initial = [
        {"role": "roles/storage.legacyBucketOwner", "members": [f"projectEditor:{project}", f"projectOwner:{project}"]},
        {"role": "roles/storage.legacyBucketReader", "members": [f"projectViewer:{project}"]},
    ]
    return {"kind": "storage#policy", "resourceId": resource, **policies.get_policy(request.store, resource, initial)}


@SERVICE.put("b/{bucket}/iam")
def set_policy(request: Request) -> Json:
    resource = get_policy(request)["resourceId"]
    policy: Json = {field: request.body[field] for field in ("bindings", "etag", "version") if field in request.body}
    policies.set_policy(request.store, resource, policy)
    return get_policy(request)


@SERVICE.panel("Buckets", BUCKET, "Bucket", "Location", "Storage class")
def lines(world: World, row: Row) -> Iterator[Sequence[object]]:
    yield [row.name, row.body["location"], row.body["storageClass"]]
