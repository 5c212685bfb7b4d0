"""Routines and row access policies. Their SQL is stored, and never read."""

from typing import ClassVar

from stratiform.sandbox.bigquery.datasets import DATASETS
from stratiform.sandbox.bigquery.service import SERVICE, BigQueryCollection
from stratiform.sandbox.bigquery.tables import TABLES
from stratiform.sandbox.core import Json, Request, owned_by, timestamp
from stratiform.sandbox.iam.policies import get_policy, serve_policies, set_policy

_ID = r"[a-zA-Z0-9_]{1,256}"


class Routines(BigQueryCollection):
    id_pattern = _ID
    required = ("routineType",)
    listed = ("etag", "routineType", "language", "creationTime", "lastModifiedTime")
    defaults: ClassVar = {"language": "SQL"}


class RowAccessPolicies(BigQueryCollection):
    id_pattern = _ID
    required = ("filterPredicate",)
    listed = ("etag", "filterPredicate", "creationTime", "lastModifiedTime")

    def fill(self, request: Request, name: str, body: Json, old: Json | None) -> None:
        """The grantees are not shown again, but become the policy's own IAM policy."""
        body["lastModifiedTime"] = timestamp()
        body.setdefault("creationTime", body["lastModifiedTime"])
        binding = {"role": "roles/bigquery.filteredDataViewer", "members": body.get("grantees", [])}
        set_policy(request.store, name, {"bindings": [binding]}, tags=[owned_by(self.kind, name)])


ROUTINES = Routines(SERVICE, f"{DATASETS.path}/{{dataset}}/routines", DATASETS).serve()
ROUTINES.show("BigQuery routines", {"Type": "routineType", "Language": "language"})
serve_policies(ROUTINES, read="POST")
ROW_POLICIES = RowAccessPolicies(SERVICE, f"{TABLES.path}/{{table}}/rowAccessPolicies", TABLES).serve()
ROW_POLICIES.show("BigQuery row access policies", {"Filter": "filterPredicate"})


@SERVICE.post(f"{ROW_POLICIES.path}/{{id}}:getIamPolicy")
def get_grantees(request: Request) -> Json:
    return get_policy(request.store, ROW_POLICIES.addressed(request).name)
