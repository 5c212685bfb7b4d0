"""BigQuery: datasets, their access lists and their tables. A table holds no rows, and no query runs."""

from stratiform.sandbox.bigquery import datasets, tables
from stratiform.sandbox.bigquery.service import SERVICE

__all__ = ["SERVICE", "datasets", "tables"]
