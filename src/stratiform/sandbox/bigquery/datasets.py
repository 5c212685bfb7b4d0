"""Datasets and their access lists."""

from typing import ClassVar

from stratiform.sandbox.bigquery.service import SERVICE, BigQueryCollection
from stratiform.sandbox.core import USER, Json, Request, invalid

_CONTENTS = ("bigquery.table", "bigquery.routine")
_MULTI_REGIONS = ("US", "EU")
_BASIC_ROLES = {
    "roles/bigquery.dataOwner": "OWNER",
    "roles/bigquery.dataEditor": "WRITER",
    "roles/bigquery.dataViewer": "READER",
}
_MEMBER_FIELDS = {"user": "userByEmail", "serviceAccount": "userByEmail", "group": "groupByEmail", "domain": "domain"}
_FIRST_ACCESS = (
    {"role": "WRITER", "specialGroup": "projectWriters"},
    {"role": "OWNER", "specialGroup": "projectOwners"},
    {"role": "OWNER", "userByEmail": USER},
    {"role": "READER", "specialGroup": "projectReaders"},
)


class Datasets(BigQueryCollection):
    id_pattern = r"[a-zA-Z0-9_]{1,1024}"
    fixed = ("location",)
    listed = ("location",)
    defaults: ClassVar = {"location": "US", "maxTimeTravelHours": "168", "type": "DEFAULT"}

    def fill(self, request: Request, name: str, body: Json, old: Json | None) -> None:
        super().fill(request, name, body, old)
        location = body["location"]
        body["location"] = location.upper() if location.upper() in _MULTI_REGIONS else location.lower()
        if int(body["maxTimeTravelHours"]) not in range(48, 169, 24):
            raise invalid("maxTimeTravelHours must be a multiple of 24, from 48 to 168.")
        for field in ("defaultTableExpirationMs", "defaultPartitionExpirationMs"):
            if body.get(field) == "0":
                del body[field]
        if int(body.get("defaultTableExpirationMs", 3_600_000)) < 3_600_000:
            raise invalid("defaultTableExpirationMs must be at least 3600000, which is one hour.")
        given = body.get("access") or (old["access"] if old else _FIRST_ACCESS)
        entries = [_respelled(entry) for entry in given]
        body["access"] = [entry for index, entry in enumerate(entries) if entry not in entries[:index]]

    def check_delete(self, request: Request, name: str, body: Json) -> None:
        super().check_delete(request, name, body)
        if not request.flag("deleteContents") and any(any(request.store.rows(kind, name)) for kind in _CONTENTS):
            raise invalid(f"Dataset {body['id']} is still in use", "resourceInUse")


def _respelled(given: Json) -> Json:
    """An access entry as Google stores it: with a basic role's old name, and a member in the field for its type."""
    # hashicorp/google sends a datasetId, which Google ignores.
    entry = {field: value for field, value in given.items() if field != "datasetId"}
    if len(entry.keys() - {"role", "condition"}) != 1:
        raise invalid("An access entry must name exactly one user, group, domain, member, view, routine or dataset.")
    if "role" in entry:
        entry["role"] = _BASIC_ROLES.get(entry["role"], entry["role"])
    elif not entry.keys() & {"view", "routine", "dataset"}:
        raise invalid("An access entry for a user, group, domain or member needs a role.")
    member_type, _, member = entry.get("iamMember", "").partition(":")
    if member_type in _MEMBER_FIELDS:
        del entry["iamMember"]
        entry[_MEMBER_FIELDS[member_type]] = member
    return entry


DATASETS = Datasets(SERVICE, "projects/{project}/datasets").serve()
DATASETS.show("BigQuery datasets", {"Location": "location", "Description": "description"})
