"""Objects. An overwrite or a delete keeps no older generation, even in a bucket with versioning."""

import base64
import re
import time
from collections.abc import Iterator
from urllib.parse import quote

from stratiform.sandbox.core import (
    ApiError,
    Json,
    Reply,
    Request,
    fingerprint,
    invalid,
    listing,
    merge_patch,
    not_found,
    page_of,
    timestamp,
)
from stratiform.sandbox.storage import buckets, uploads
from stratiform.sandbox.storage.api import CONTENT, LINK, OBJECT
from stratiform.sandbox.storage.buckets import NO_CONTENT, SERVICE

ONE = "b/{bucket}/o/{object}"
HOLDS = ("temporaryHold", "eventBasedHold")
EDITABLE = (
    *("cacheControl", "contentDisposition", "contentEncoding", "contentLanguage", "contentType"),
    *("contexts", "customTime", "metadata", "retention", *HOLDS),
)


def _require(request: Request) -> Json:
    path = f"{buckets.require(request)['name']}/{request['object']}"
    found = request.store.get(OBJECT, path)
    if found is None or request.query.get("generation") not in (None, "", found["generation"]):
        raise not_found(f"No such object: {path}")
    buckets.check_conditions(request, found)
    return found


def _save(request: Request, fixed: Json, edits: Json) -> Json:
    stored = {field: value for field, value in fixed.items() if field not in EDITABLE}
    stored |= {field: edits[field] for field in EDITABLE if edits.get(field)}
    stored |= {"metageneration": str(int(fixed.get("metageneration", 0)) + 1), "updated": timestamp()}
    stored["etag"] = fingerprint([stored["generation"], stored["metageneration"]])
    return request.store.put(
        OBJECT, f"{stored['bucket']}/{stored['name']}", stored, parent=stored["bucket"], project=""
    )


def _check_not_held(found: Json) -> None:
    if any(found.get(hold) for hold in HOLDS):
        raise ApiError(403, f"Object '{found['bucket']}/{found['name']}' is under a hold, so it cannot be removed.")


@SERVICE.post("b/{bucket}/o", raw=True)
def insert(request: Request) -> Json:
    bucket = buckets.require(request)
    given, content = uploads.read(request)
    name = request.query.get("name") or given.get("name", "")
    if not 0 < len(name.encode()) <= 1024 or name in (".", "..") or re.search(r"[\r\n\0]", name):
        raise invalid("An object's name must be 1 to 1024 bytes on one line, and not '.' or '..'.")
    path = f"{bucket['name']}/{name}"
    old = request.store.get(OBJECT, path) or {}
    buckets.check_conditions(request, old)
    _check_not_held(old)
    checksums = uploads.checksums(content)
    for field, actual in checksums.items():
        if given.get(field) not in (None, "", actual):
            raise invalid(f"The provided {field} '{given[field]}' does not match the content's, '{actual}'.")
    generation = max(time.time_ns() // 1000, int(old.get("generation", 0)) + 1)
    link = f"b/{bucket['name']}/o/{quote(name, safe='')}"
    fixed = {
        "kind": "storage#object",
        "id": f"{path}/{generation}",
        "name": name,
        "bucket": bucket["name"],
        "generation": str(generation),
        "selfLink": LINK + link,
        "mediaLink": f"{request.origin}/download/storage/v1/{link}?generation={generation}&alt=media",
        "storageClass": given.get("storageClass") or bucket["storageClass"],
        "size": str(len(content)),
        "timeCreated": timestamp(),
        **checksums,
    }
    if key := request.query.get("kmsKeyName") or given.get("kmsKeyName"):
        fixed["kmsKeyName"] = key
    request.store.put(CONTENT, path, {"base64": base64.b64encode(content).decode()}, project="")
    defaults = {"eventBasedHold": bucket.get("defaultEventBasedHold")}
    return _save(request, fixed, defaults | given | {"contentType": given["contentType"] or "application/octet-stream"})


@SERVICE.get(ONE)
def get(request: Request) -> Json | Reply:
    found = _require(request)
    if request.query.get("alt") != "media":
        return found
    stored = request.store.get(CONTENT, f"{found['bucket']}/{found['name']}") or {}
    declared = found.get("contentType", "")
    media_type = declared if re.fullmatch(r"[!-~]([ -~]*[!-~])?", declared) else "application/octet-stream"
    return Reply(base64.b64decode(stored["base64"]), media_type=media_type)


@SERVICE.patch(ONE)
def patch(request: Request) -> Json:
    found = _require(request)
    return _save(request, found, merge_patch(found, request.body))


@SERVICE.put(ONE)
def update(request: Request) -> Json:
    return _save(request, _require(request), request.body)


@SERVICE.delete(ONE)
def delete(request: Request) -> Reply:
    found = _require(request)
    _check_not_held(found)
    for kind in (OBJECT, CONTENT):
        request.store.delete(kind, f"{found['bucket']}/{found['name']}")
    return NO_CONTENT


@SERVICE.get("b/{bucket}/o")
def list_objects(request: Request) -> Json:
    entries, token = page_of(request, _entries(request, buckets.require(request)["name"]))
    folders = [entry["name"] for entry in entries if "kind" not in entry]
    found = listing("items", ([entry for entry in entries if "kind" in entry], token), kind="storage#objects")
    return found | ({"prefixes": folders} if folders else {})


def _entries(request: Request, bucket: str) -> Iterator[Json]:
    """The objects under the prefix, with those past a delimiter folded into one name each."""
    prefix, delimiter = request.query.get("prefix", ""), request.query.get("delimiter")
    folders = set()
    for row in request.store.rows(OBJECT, bucket, prefix=f"{bucket}/{prefix}"):
        rest = row.body["name"].removeprefix(prefix)
        if delimiter and delimiter in rest:
            folders.add(prefix + rest.partition(delimiter)[0] + delimiter)
        else:
            yield row.body
    yield from ({"name": folder} for folder in folders)
