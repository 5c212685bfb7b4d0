"""Value trees, unknown, paths and diagnostics."""

from stratiform.values.diagnostics import Diagnostic, Diagnostics, Problem
from stratiform.values.paths import Key, Path, describe, dig, lookup, put
from stratiform.values.tree import UNKNOWN, Json, State, Value, clone, first, known

__all__ = [
    "UNKNOWN",
    "Diagnostic",
    "Diagnostics",
    "Json",
    "Key",
    "Path",
    "Problem",
    "State",
    "Value",
    "clone",
    "describe",
    "dig",
    "first",
    "known",
    "lookup",
    "put",
]
