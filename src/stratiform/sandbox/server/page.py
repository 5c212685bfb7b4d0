"""The read-only page at `/`. It has no script, so its filter and its paging are in its address."""

import functools
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlencode

import jinja2

from stratiform.sandbox.core import Reply, project_number
from stratiform.sandbox.core.dispatch import Dispatcher
from stratiform.sandbox.server import tables
from stratiform.sandbox.server.journal import Journal
from stratiform.sandbox.server.tables import Line, Table

OVERVIEW_ROWS = 10
PAGE_ROWS = 100
_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; form-action 'self'; frame-ancestors 'none'"


@dataclass(frozen=True)
class Excerpt:
    """The rows of a table that are shown, among the `total` that match the filter."""

    table: Table
    lines: Sequence[Line]
    total: int
    start: int
    page: int
    pages: int


@dataclass(frozen=True)
class Selection:
    """What the address asks for: the first rows of every table, or one page of one table."""

    filter: str
    table: str
    page: int

    @classmethod
    def parse(cls, query: Mapping[str, Sequence[str]]) -> "Selection":
        text, table, page = (query.get(name, [""])[-1].strip() for name in ("filter", "table", "page"))
        return cls(text, table, int(page[:9]) if page.isdecimal() else 1)

    def link(self, table: str, page: int = 1) -> str:
        parts = {"table": table, "filter": self.filter, "page": page if page > 1 else ""}
        return f"/?{urlencode({name: value for name, value in parts.items() if value})}"

    def excerpts(self, candidates: Iterable[Table]) -> list[Excerpt]:
        """Tables with nothing to show are left out. A page past the end stands for the last one."""
        size, words, found = PAGE_ROWS if self.table else OVERVIEW_ROWS, self.filter.split(), []
        for table in (one for one in candidates if self.table in ("", one.anchor)):
            lines = [line for line in table.lines if line.matches(words)] if words else table.lines
            if pages := math.ceil(len(lines) / size):
                page = min(max(self.page, 1), pages) if self.table else 1
                start = (page - 1) * size
                shown = [] if table.folded and not (self.table or words) else lines[start : start + size]
                found.append(Excerpt(table, shown, len(lines), start, page, pages))
        return found


def render(dispatcher: Dispatcher, journal: Journal, query: Mapping[str, Sequence[str]], connect: str) -> Reply:
    dispatcher.world.settle()
    selection = Selection.parse(query)
    made = tables.project_tables(dispatcher.world, dispatcher.services)
    content = _template().render(
        selection=selection,
        connect=connect,
        is_empty=not made,
        failures=selection.excerpts(tables.failure_tables(journal, made)),
        projects={name: excerpts for name, its in made.items() if (excerpts := selection.excerpts(its))},
        requests=selection.excerpts(tables.request_tables(journal)),
        project_number=project_number,
    )
    headers = {"Content-Security-Policy": _POLICY, "Cache-Control": "no-store"}
    # A path on this machine need not be valid UTF-8.
    return Reply(content.encode(errors="replace"), headers=headers, media_type="text/html")


@functools.cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    return environment.from_string(Path(__file__).with_name("page.html").read_text(encoding="utf-8"))
