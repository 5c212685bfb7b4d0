"""Tables, views and their schemas."""

from typing import ClassVar

from stratiform.sandbox.bigquery.datasets import DATASETS
from stratiform.sandbox.bigquery.service import SERVICE, BigQueryCollection
from stratiform.sandbox.core import Json, Request, invalid
from stratiform.sandbox.iam.policies import serve_policies
from stratiform.sandbox.protojson import at

_TABLE_TYPES = {"view": "VIEW", "materializedView": "MATERIALIZED_VIEW", "externalDataConfiguration": "EXTERNAL"}
_COLUMN_TYPES = (
    *("STRING", "BYTES", "INTEGER", "FLOAT", "BOOLEAN", "TIMESTAMP", "DATE", "TIME", "DATETIME", "INTERVAL"),
    *("GEOGRAPHY", "NUMERIC", "BIGNUMERIC", "JSON", "RECORD", "RANGE", "FOREIGN"),
)
_OTHER_NAMES = {
    "INT64": "INTEGER",
    "FLOAT64": "FLOAT",
    "BOOL": "BOOLEAN",
    "STRUCT": "RECORD",
    "DECIMAL": "NUMERIC",
    "BIGDECIMAL": "BIGNUMERIC",
}
_MODES = ("NULLABLE", "REQUIRED", "REPEATED")


class Tables(BigQueryCollection):
    id_pattern = r"[\w -]{1,1024}"
    fixed = ("type",)
    listed = ("type", "creationTime", "expirationTime", "timePartitioning", "rangePartitioning", "clustering")
    defaults: ClassVar = {"numBytes": "0", "numLongTermBytes": "0", "numRows": "0"}

    def fill(self, request: Request, name: str, body: Json, old: Json | None) -> None:
        super().fill(request, name, body, old)
        dataset = DATASETS.require(request.world, name.rsplit("/", 2)[0])
        body["location"] = dataset["location"]
        body["type"] = next((kind for field, kind in _TABLE_TYPES.items() if field in body), "TABLE")
        if old and "schema" in old:
            body.setdefault("schema", old["schema"])
        columns = _checked(at(body, "schema.fields", []))
        if body["type"] == "TABLE":
            _check_layout(body, columns)
        if not old:
            _inherit(body, dataset)
        elif body["type"] == "TABLE" and (before := at(old, "schema.fields")):
            _check_change(_checked(before), columns)


def _checked(fields: list[Json]) -> dict[str, Json]:
    """The columns by their names in lower case. Their types are respelled in place."""
    columns: dict[str, Json] = {}
    for column in fields:
        name, written = column.get("name", ""), column.get("type", "STRING").upper()
        column["type"] = _OTHER_NAMES.get(written, written)
        if not name or columns.setdefault(name.lower(), column) is not column:
            raise invalid(f"Each field needs a name of its own, but '{name}' is empty or already in the schema.")
        if column["type"] not in _COLUMN_TYPES:
            raise invalid(f"Field {name} has the type {written}, which is not one of {', '.join(_COLUMN_TYPES)}.")
        if _mode(column) not in _MODES:
            raise invalid(f"Field {name} has the mode {column['mode']}, which is not one of {', '.join(_MODES)}.")
        if not _checked(column.get("fields", [])) and column["type"] == "RECORD":
            raise invalid(f"Field {name} is of type RECORD, but has no fields.")
    return columns


def _mode(column: Json) -> str:
    return str(column.get("mode", "NULLABLE")).upper()


def _check_layout(table: Json, columns: dict[str, Json]) -> None:
    partitioning = [at(table, "timePartitioning.field"), at(table, "rangePartitioning.field")]
    for name in filter(None, [*partitioning, *at(table, "clustering.fields", [])]):
        if name.lower() not in columns:
            raise invalid(f"The field {name}, which partitions or clusters the table, is not in the schema.")


def _check_change(old: dict[str, Json], new: dict[str, Json]) -> None:
    """A schema can gain optional columns, and a required column can become optional."""
    mismatch = "Provided Schema does not match Table."
    for key, before in old.items():
        after = new.get(key)
        if after is None:
            raise invalid(f"{mismatch} Field {before['name']} is missing in new schema.")
        is_relaxed = (_mode(before), _mode(after)) == ("REQUIRED", "NULLABLE")
        if before["type"] != after["type"] or not (_mode(before) == _mode(after) or is_relaxed):
            raise invalid(f"{mismatch} Field {before['name']} has changed its type or its mode.")
        _check_change(_checked(before.get("fields", [])), _checked(after.get("fields", [])))
    for key, column in new.items():
        if key not in old and _mode(column) == "REQUIRED":
            raise invalid(f"{mismatch} Cannot add the required field {column['name']} to an existing schema.")


def _inherit(table: Json, dataset: Json) -> None:
    """Give a new table its dataset's default key and expiry."""
    if table["type"] == "TABLE" and "defaultEncryptionConfiguration" in dataset:
        table.setdefault("encryptionConfiguration", dataset["defaultEncryptionConfiguration"])
    if "timePartitioning" in table and "defaultPartitionExpirationMs" in dataset:
        table["timePartitioning"].setdefault("expirationMs", dataset["defaultPartitionExpirationMs"])
    elif lifetime := dataset.get("defaultTableExpirationMs"):
        table.setdefault("expirationTime", str(int(table["creationTime"]) + int(lifetime)))


TABLES = Tables(SERVICE, f"{DATASETS.path}/{{dataset}}/tables", DATASETS).serve()
TABLES.show("BigQuery tables", {"Type": "type", "Description": "description"})
serve_policies(TABLES, read="POST")
