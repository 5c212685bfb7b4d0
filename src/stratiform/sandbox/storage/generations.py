"""Stored objects: the live generation of each name, and the noncurrent ones that a bucket with versioning keeps."""

import re
import time
from collections.abc import Mapping
from urllib.parse import quote

from stratiform.sandbox.core import ApiError, Json, Store, World, fingerprint, invalid, not_found, timestamp
from stratiform.sandbox.storage import contents
from stratiform.sandbox.storage.api import LINK, NONCURRENT, OBJECT, require_bucket
from stratiform.sandbox.storage.conditions import check_conditions

HOLDS = ("temporaryHold", "eventBasedHold")
EDITABLE = (
    *("cacheControl", "contentDisposition", "contentEncoding", "contentLanguage", "contentType"),
    *("contexts", "customTime", "metadata", "retention", *HOLDS),
)


def key(stored: Json) -> str:
    """Sorts generations by name, then by age. No name holds a line feed."""
    return f"{stored['bucket']}/{stored['name']}\n{stored['generation']}"


def _row(stored: Json) -> tuple[str, str]:
    return (NONCURRENT, key(stored)) if "timeDeleted" in stored else (OBJECT, f"{stored['bucket']}/{stored['name']}")


def put(store: Store, stored: Json) -> Json:
    return store.put(*_row(stored), stored, tags=[contents.tag(stored["file"])], parent=stored["bucket"], project="")


def find(store: Store, bucket: str, name: str, generation: str | None = None) -> Json | None:
    found = store.get(OBJECT, f"{bucket}/{name}")
    if generation and (found is None or found["generation"] != generation):
        return store.get(NONCURRENT, key({"bucket": bucket, "name": name, "generation": generation}))
    return found


def require(store: Store, bucket: str, name: str, generation: str | None = None) -> Json:
    require_bucket(store, bucket)
    found = find(store, bucket, name, generation)
    if found is None:
        raise not_found(f"No such object: {bucket}/{name}")
    return found


def shown(stored: Json, origin: str) -> Json:
    """The link to the content is made on each read, because the sandbox's port changes from run to run."""
    link = f"{origin}/download/storage/v1/{stored['selfLink'].removeprefix(LINK)}"
    view = {field: value for field, value in stored.items() if field != "file"}
    return view | {"mediaLink": f"{link}?generation={stored['generation']}&alt=media"}


def check_writable(store: Store, bucket: str, name: str, query: Mapping[str, str]) -> Json:
    """Checks that a new generation may be written, and gives the live one, if any."""
    require_bucket(store, bucket)
    if not 0 < len(name.encode()) <= 1024 or name in (".", "..") or re.search(r"[\r\n\0]", name):
        raise invalid("An object's name must be 1 to 1024 bytes on one line, and not '.' or '..'.")
    old = find(store, bucket, name) or {}
    check_conditions(query, old)
    _check_not_held(old)
    return old


def create(world: World, bucket: str, name: str, content: Json, given: Json, query: Mapping[str, str]) -> Json:
    """Stores a new live generation. `given` is the metadata that the client sent, and `query` its preconditions."""
    old = check_writable(world.store, bucket, name, query)
    for field in ("md5Hash", "crc32c"):
        if field in content and given.get(field) not in (None, "", content[field]):
            raise invalid(f"The provided {field} '{given[field]}' does not match the content's, '{content[field]}'.")
    if old:
        retire(world, old)
    settings = require_bucket(world.store, bucket)
    generation = max(time.time_ns() // 1000, int(old.get("generation", 0)) + 1)
    fixed = {
        "kind": "storage#object",
        "id": f"{bucket}/{name}/{generation}",
        "name": name,
        "bucket": bucket,
        "generation": str(generation),
        "selfLink": f"{LINK}b/{bucket}/o/{quote(name, safe='')}",
        "storageClass": given.get("storageClass") or settings["storageClass"],
        "timeCreated": timestamp(),
        **{field: content[field] for field in contents.FIELDS if field in content},
    }
    if kms_key := query.get("kmsKeyName") or query.get("destinationKmsKeyName") or given.get("kmsKeyName"):
        fixed["kmsKeyName"] = kms_key
    defaults = {
        "eventBasedHold": settings.get("defaultEventBasedHold"),
        "contentEncoding": query.get("contentEncoding"),
    }
    content_type = given.get("contentType") or "application/octet-stream"
    return edit(world.store, fixed, defaults | given | {"contentType": content_type})


def edit(store: Store, old: Json, edits: Json) -> Json:
    """Replaces all of a generation's editable metadata."""
    stored = {field: value for field, value in old.items() if field not in EDITABLE}
    stored |= {field: edits[field] for field in EDITABLE if edits.get(field)}
    stored |= {"metageneration": str(int(old.get("metageneration", 0)) + 1), "updated": timestamp()}
    stored["etag"] = fingerprint([stored["generation"], stored["metageneration"]])
    return put(store, stored)


def retire(world: World, live: Json) -> None:
    """Ends a live generation. A bucket with versioning keeps it as a noncurrent one."""
    delete(world, live)
    if require_bucket(world.store, live["bucket"]).get("versioning", {}).get("enabled"):
        put(world.store, live | {"timeDeleted": timestamp()})


def delete(world: World, stored: Json) -> None:
    _check_not_held(stored)
    world.store.delete(*_row(stored))
    contents.release(world, stored["file"])


def _check_not_held(stored: Json) -> None:
    if any(stored.get(hold) for hold in HOLDS):
        raise ApiError(403, f"Object '{stored['bucket']}/{stored['name']}' is under a hold, so it cannot be removed.")
