"""BigQuery's conventions, which all its kinds share."""

import time

from stratiform.sandbox.core import ApiError, ErrorShape, Json, Request, Service, merge_patch, not_found, project_number
from stratiform.sandbox.standard import StandardCollection

SERVICE = Service(
    name="bigquery",
    title="BigQuery",
    base="/bigquery/v2/",
    discovery="bigquery.v2",
    errors=ErrorShape.BOTH,
    endpoints={
        "GOOGLE_BIG_QUERY_CUSTOM_ENDPOINT": "/bigquery/v2/",
        "CLOUDSDK_API_ENDPOINT_OVERRIDES_BIGQUERY": "/bigquery/v2/",
        "BIGQUERY_EMULATOR_HOST": "",
    },
)

_ID_FIELDS = {
    "projects": "projectId",
    "datasets": "datasetId",
    "tables": "tableId",
    "routines": "routineId",
    "rowAccessPolicies": "policyId",
}


class BigQueryCollection(StandardCollection):
    """An object is named by a reference, such as `datasetReference`, and a patch has no mask."""

    listed: tuple[str, ...]
    """The fields that a list shows."""

    @property
    def noun(self) -> str:
        return self.kind.removeprefix("bigquery.")

    def identifier(self, request: Request, body: Json) -> str:
        return str(body.get(f"{self.noun}Reference", {}).get(_ID_FIELDS[self.path.rpartition("/")[2]], ""))

    def identity(self, name: str) -> Json:
        segments = name.split("/")
        reference = {_ID_FIELDS[plural]: one for plural, one in zip(segments[::2], segments[1::2], strict=True)}
        link = f"https://bigquery.googleapis.com/bigquery/v2/{name}"
        others = {"kind": f"bigquery#{self.noun}", "id": _id_of(name), "selfLink": link}
        return {f"{self.noun}Reference": reference} | (others if "kind" in self.fields else {})

    def fill(self, request: Request, name: str, body: Json, old: Json | None) -> None:
        body["lastModifiedTime"] = str(int(time.time() * 1000))
        body.setdefault("creationTime", body["lastModifiedTime"])

    def patched(self, request: Request, old: Json) -> Json:
        return merge_patch(old, request.body)

    def check_etag(self, request: Request, etag: str | None, old: Json) -> None:
        if request.headers.get("if-match", old["etag"]) != old["etag"]:
            raise ApiError(412, "Precondition check failed: the resource has changed since it was read.")

    def list(self, request: Request) -> Json:
        found: Json = super().list(request) | ({"kind": f"bigquery#{self.noun}List"} if "kind" in self.fields else {})
        shown = ("kind", "id", f"{self.noun}Reference", "friendlyName", "labels", *self.listed)
        for item in found.get(self.items_field, []):
            for field in item.keys() - shown:
                del item[field]
        return found

    def missing(self, name: str) -> ApiError:
        return not_found(f"Not found: {self.conventions.message} {_id_of(name)}")

    def taken(self, name: str) -> ApiError:
        return ApiError(409, f"Already Exists: {self.conventions.message} {_id_of(name)}", reason="duplicate")


def _id_of(name: str) -> str:
    project, *ids = name.split("/")[1::2]
    return f"{project}:{'.'.join(ids)}"


@SERVICE.get("projects/{project}/serviceAccount")
def get_service_account(request: Request) -> Json:
    email = f"bq-{project_number(request.project)}@bigquery-encryption.iam.gserviceaccount.com"
    return {"kind": "bigquery#getServiceAccountResponse", "email": email}
