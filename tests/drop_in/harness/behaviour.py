"""Where our declarations disagree with the table of what upstream does."""

import json
from functools import cache
from pathlib import Path
from typing import NamedTuple

from stratiform.schema import LOCAL, REPLACE, SERVER, FromProvider
from tests.drop_in.harness.case import declaration_of


class Behaviour(NamedTuple):
    on_change: str
    default: str = ""


@cache
def table():
    """Type, then path, to behaviour."""
    types = {}
    for line in (Path(__file__).parents[1] / "upstream_behaviour.tsv").read_text().splitlines():
        if line.startswith("["):
            rows = types[line.strip("[]")] = {}
        elif not line.startswith("#"):
            path, *columns = line.split("\t")
            rows[path] = Behaviour(*columns)
    return types


def on_change(field):
    return "replace" if field.update is REPLACE else "local" if field.update is LOCAL else "patch"


def disagreements(type_name):
    """The key of each, as an excuse would match it."""
    fields = declaration_of(type_name).by_path
    for path, expected in table()[type_name].items():
        field = fields[path]
        if field.fields:
            if (field.default is SERVER and field.computed) != (expected.default == "computed"):
                yield f"declared {path} {'computed->plain' if expected.default else 'plain->computed'}"
            continue
        # An edit to `labels` is sent as `effective_labels`.
        ours = on_change(fields["effective_labels"] if path == "labels" else field)
        ignored = field.upstream_ignores_edits
        if expected.on_change == "ignored":
            if ours == "local" or not ignored:
                yield f"declared {path} ignored->{ours}, not marked as ignored"
        elif ours != expected.on_change or ignored:
            yield f"declared {path} {expected.on_change}->{ours}{', marked as ignored' * ignored}"
        default = field.default.fallback if isinstance(field.default, FromProvider) else field.fixed_default
        if (default or None) != (json.loads(expected.default or "null") or None):
            yield f"declared {path} default {expected.default or 'none'}->{json.dumps(default)}"
