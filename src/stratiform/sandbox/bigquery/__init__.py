"""BigQuery: datasets, their access lists, tables and routines. A table holds no rows, and no query runs."""

from stratiform.sandbox.bigquery import datasets, routines, tables
from stratiform.sandbox.bigquery.service import SERVICE

__all__ = ["SERVICE", "datasets", "routines", "tables"]
