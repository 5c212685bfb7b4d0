"""Value trees, unknown, paths and diagnostics."""

from stratiform.values.diagnostics import Diagnostic, Diagnostics, Doubt, Problem, error, warning
from stratiform.values.narrowing import (
    as_blocks,
    as_integer,
    as_list,
    as_map,
    as_object,
    as_strings,
    as_text,
    as_text_map,
    first,
    is_set,
    known_blocks,
)
from stratiform.values.paths import Key, Path, copy_at, describe, dig, find_all, lookup, put
from stratiform.values.tree import UNKNOWN, Json, State, Unknown, Value, amended, clone, known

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
    "Unknown",
    "Value",
    "amended",
    "as_blocks",
    "as_integer",
    "as_list",
    "as_map",
    "as_object",
    "as_strings",
    "as_text",
    "as_text_map",
    "clone",
    "copy_at",
    "describe",
    "dig",
    "error",
    "find_all",
    "first",
    "is_set",
    "known",
    "known_blocks",
    "lookup",
    "put",
    "warning",
]
