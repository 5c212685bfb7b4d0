"""The one list of deliberate differences. Run this module to write docs/differences.md from it."""

import tomllib
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[3]
PAGE = ROOT / "docs" / "differences.md"
FILES = sorted((Path(__file__).parents[1] / "differences").glob("*.toml"))

_INTRODUCTION = """\
# Differences from hashicorp/google

These are the ways in which Stratiform deliberately differs from hashicorp/google 7.33.0 ("upstream") on the types
that both serve. The [drop-in tests](../tests/drop_in/README.md) run both providers against the sandbox and fail on any
difference that they see and that is not listed here. Arguments that upstream lacks are in
[Adopting and leaving](adopting.md).

<!-- Generated from tests/drop_in/differences/ by `python -m tests.drop_in.harness.differences`. -->
"""


class Difference(NamedTuple):
    file: str
    what: str
    why: str
    types: tuple = ()
    """Empty for all."""
    excuses: tuple = ()
    test: str = ""

    def concerns(self, type_name):
        return not self.types or type_name in self.types

    def matching(self, type_name, key):
        return [excuse for excuse in self.excuses if self.concerns(type_name) and fnmatchcase(key, excuse)]


def differences():
    return [
        Difference(file.stem, **entry)
        for file in FILES
        for entry in tomllib.loads(file.read_text()).get("difference", ())
    ]


def unexcused(findings):
    listed = differences()
    return [found for found in findings if not any(entry.matching(*found[:2]) for entry in listed)]


def page():
    sections = {}
    for entry in differences():
        names = ", ".join(f"`{name}`" for name in entry.types)
        title = names if len(entry.types) == 1 else "Several types" if entry.types else "Every type"
        what = f"{names}: {entry.what}" if len(entry.types) > 1 else entry.what
        cells = (" ".join(cell.split()).replace("|", r"\|") for cell in (what, entry.why))
        sections.setdefault(title, []).append(f"| {' | '.join(cells)} |\n")
    order = sorted(sections, key=lambda title: (title.startswith("`data."), title))
    tables = (f"\n## {title}\n\n| Difference | Reason |\n|---|---|\n{''.join(sections[title])}" for title in order)
    return _INTRODUCTION + "".join(tables)


if __name__ == "__main__":
    PAGE.write_text(page())
