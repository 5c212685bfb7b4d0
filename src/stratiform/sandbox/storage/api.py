"""Stored buckets and objects, for the routes and for other services."""

from stratiform.sandbox.core import Json, Store, fingerprint, not_found, project_number, timestamp

BUCKET, OBJECT, NONCURRENT = "storage.bucket", "storage.object", "storage.noncurrent"
LINK = "https://www.googleapis.com/storage/v1/"
MULTI_REGIONS = ("US", "EU", "ASIA")
WEEK = 7 * 86400


def save_bucket(store: Store, project: str, given: Json, old: Json | None = None) -> Json:
    name, now = given["name"], timestamp()
    location = (given.get("location") or "US").upper()
    location_type = "region" if "-" in location else "dual-region"
    if location in MULTI_REGIONS and "customPlacementConfig" not in given:
        location_type = "multi-region"
    access = given.get("iamConfiguration", {})
    uniform = access.get("uniformBucketLevelAccess") or access.get("bucketPolicyOnly") or {}
    bucket = {
        "storageClass": "STANDARD",
        **({} if location_type == "region" else {"rpo": "DEFAULT"}),
        **{field: value for field, value in given.items() if value not in ("", [], {}, {"rule": []})},
        "kind": "storage#bucket",
        "id": name,
        "selfLink": f"{LINK}b/{name}",
        "projectNumber": project_number(project),
        "location": location,
        "locationType": location_type,
        "metageneration": str(int(old["metageneration"]) + 1 if old else 1),
        "timeCreated": old["timeCreated"] if old else now,
        "updated": now,
        "softDeletePolicy": {"retentionDurationSeconds": str(WEEK), "effectiveTime": now}
        | given.get("softDeletePolicy", {}),
        "iamConfiguration": {
            "uniformBucketLevelAccess": {"enabled": uniform.get("enabled", False)},
            "bucketPolicyOnly": {"enabled": uniform.get("enabled", False)},
            "publicAccessPrevention": access.get("publicAccessPrevention") or "inherited",
        },
    }
    if "retentionPolicy" in bucket:
        bucket["retentionPolicy"].setdefault("effectiveTime", now)
    bucket["etag"] = fingerprint([name, bucket["metageneration"]])
    return store.put(BUCKET, name, bucket, parent=project, project=project)


def require_bucket(store: Store, name: str) -> Json:
    bucket = store.get(BUCKET, name)
    if bucket is None:
        raise not_found("The specified bucket does not exist.")
    return bucket


def ensure_bucket(store: Store, project: str, name: str, region: str) -> None:
    if store.get(BUCKET, name) is None:
        save_bucket(store, project, {"name": name, "location": region})


def is_missing(store: Store, uri: str) -> bool:
    """Whether a gs:// object is known not to exist. A bucket that the sandbox lacks may be someone's public one."""
    path = uri.removeprefix("gs://")
    return store.get(BUCKET, path.partition("/")[0]) is not None and store.get(OBJECT, path) is None
