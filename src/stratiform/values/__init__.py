"""Value trees, unknown, paths and diagnostics."""

from stratiform.values.diagnostics import Diagnostic, Diagnostics, Doubt, Problem, error, warning
from stratiform.values.paths import Key, Path, copy_at, describe, dig, find_all, lookup, put
from stratiform.values.tree import UNKNOWN, Json, State, Value, amended, clone, first, known

__all__ = [
    "UNKNOWN",
    "Diagnostic",
    "Diagnostics",
    "Doubt",
    "Json",
    "Key",
    "Path",
    "Problem",
    "State",
    "Value",
    "amended",
    "clone",
    "copy_at",
    "describe",
    "dig",
    "error",
    "find_all",
    "first",
    "known",
    "lookup",
    "put",
    "warning",
]
