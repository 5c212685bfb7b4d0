"""What the page shows: the tables of each project, and those of the request log."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from stratiform.sandbox.core import Operation, Row, Service, World, timestamp
from stratiform.sandbox.core.world import DEFAULTS, PROJECT
from stratiform.sandbox.server.journal import Event, Journal

NO_PROJECT = ""
# What a visitor came for goes first. Tables of other services follow in the order of their packages.
_SERVICE_ORDER = ("dataproc", "composer", "compute", "dns")
_LABEL_FIELDS = ("labels", "resourceLabels", "userLabels")
# The sandbox keeps these kinds for itself. They are no objects of Google Cloud's.
_BOOKKEEPING = (
    *(PROJECT, DEFAULTS, "answered request", "compute.group_members", "compute.group_membership"),
    *("dataproc.awaited-secondaries", "secretmanager.payload", "storage.content", "storage.upload"),
    *("dataproc.driver", "dataproc.template_version", "dataproc.workflow"),
)
_OPERATION_COLUMNS = ("Started (UTC)", "Service", "Action", "Target", "Status")
_REQUEST_COLUMNS = ("Time (UTC)", "Method", "Path", "Status", "Reason")


class Line(NamedTuple):
    cells: Sequence[Sequence[str]]
    """Each cell is a list of values."""
    name: str = ""
    """The object's full name, which the filter reads too."""
    labels: Sequence[str] = ()
    failed: bool = False

    def matches(self, words: Iterable[str]) -> bool:
        text = "\n".join([self.name, *self.labels, *(value for cell in self.cells for value in cell)]).casefold()
        return all(word.casefold() in text for word in words)


class Table(NamedTuple):
    title: str
    columns: Sequence[str]
    lines: Sequence[Line]
    project: str = NO_PROJECT
    folded: bool = False
    """Whether the overview gives only a link to its rows."""

    @property
    def anchor(self) -> str:
        """It depends only on names, so a link still leads here when other tables come and go."""
        return "/".join(filter(None, [self.project, re.sub(r"\W+", "-", self.title.lower())]))


def project_tables(world: World, services: Sequence[Service]) -> dict[str, list[Table]]:
    """The tables of each project in which something was made. One that was only mentioned is left out."""
    stored: dict[str, dict[str, list[Row]]] = defaultdict(dict)
    for project, kind in world.store.kinds():
        if kind not in _BOOKKEEPING:
            stored[project][kind] = world.store.newest(kind, project)
    ordered = sorted(services, key=lambda one: (*_SERVICE_ORDER, one.name).index(one.name))
    tables = {}
    for project in sorted(stored, key=lambda name: (name == NO_PROJECT, name)):
        defaults = set(map(tuple, (world.store.get(DEFAULTS, project) or {}).get("objects", [])))
        if any((row.kind, row.name) not in defaults for rows in stored[project].values() for row in rows):
            tables[project] = list(_tables(world, ordered, project, stored[project], defaults))
    return tables


def failure_tables(journal: Journal, projects: dict[str, list[Table]]) -> list[Table]:
    operations = [
        line._replace(cells=[line.cells[0], [table.project], *line.cells[1:]])
        for tables in projects.values()
        for table in tables
        for line in table.lines
        if line.failed
    ]
    operations.sort(key=lambda line: line.cells[0][0], reverse=True)
    return [
        Table("Failed requests", _REQUEST_COLUMNS, _request_lines(journal.failures.values())),
        Table("Failed operations", (_OPERATION_COLUMNS[0], "Project", *_OPERATION_COLUMNS[1:]), operations),
    ]


def request_tables(journal: Journal) -> list[Table]:
    return [
        Table("Reads that found nothing", _REQUEST_COLUMNS, _request_lines(journal.misses.values())),
        Table("Recent requests", _REQUEST_COLUMNS, _request_lines(journal.events())),
    ]


def _tables(
    world: World,
    services: Sequence[Service],
    project: str,
    stored: dict[str, list[Row]],
    defaults: set[tuple[str, ...]],
) -> Iterator[Table]:
    panels = [panel for service in services for panel in service.panels]
    shown: set[tuple[str, str]] = set()
    for panel in panels:
        rows = sorted(stored.get(panel.kind, []), key=_in_name_order)
        lines = [_line(cells, row) for row in rows for cells in panel.lines(world, row)]
        shown |= {(panel.kind, line.name) for line in lines}
        yield Table(panel.title, panel.columns, lines, project)

    titles = {service.operation_kind: service.title for service in services}
    others = [row for kind in stored.keys() - titles for row in stored[kind] if (kind, row.name) not in shown]
    # A panel leaves out only what Google adds by itself, such as a network's routes.
    with_panel = {panel.kind for panel in panels}
    made: list[Line] = []
    given: list[Line] = []
    for row in sorted(others, key=_in_name_order):
        line = _line([row.name.removeprefix(f"projects/{project}/"), row.kind], row)
        (given if row.kind in with_panel or (row.kind, row.name) in defaults else made).append(line)
    yield Table("Other objects", ("Name", "Kind"), made, project)
    yield Table("Default objects", ("Name", "Kind"), given, project, folded=True)

    operations = [(title, Operation(**row.body)) for kind, title in titles.items() for row in stored.get(kind, [])]
    operations.sort(key=lambda pair: -pair[1].started)
    yield Table("Operations", _OPERATION_COLUMNS, [_operation_line(*pair, project) for pair in operations], project)


def _in_name_order(row: Row) -> tuple[str, str]:
    """Numbers count by their value, so that "w-2" comes before "w-10"."""
    return row.kind, re.sub(r"\d+", lambda number: number[0].zfill(20), row.name)


def _line(cells: Iterable[object], row: Row) -> Line:
    labels = next((found for field in _LABEL_FIELDS if isinstance(found := row.body.get(field), dict)), {})
    return Line(_cells(*cells), row.name, [f"{key}={value}" for key, value in sorted(labels.items())])


def _cells(*cells: object) -> list[list[str]]:
    listed = (cell if isinstance(cell, Iterable) and not isinstance(cell, str) else [cell] for cell in cells)
    return [[str(value) for value in cell if value not in (None, "")] for cell in listed]


def _operation_line(service: str, operation: Operation, project: str) -> Line:
    status = f"failed: {operation.error.message}" if operation.error else "done" if operation.done else "running"
    target = operation.target.removeprefix(f"projects/{project}/")
    cells = _cells(_clock(operation.started), service, operation.verb.lower(), target, status)
    return Line(cells, operation.name, failed=bool(operation.error))


def _request_lines(events: Iterable[Event]) -> list[Line]:
    """The newest is first."""
    lines = []
    for outcome, moment, times in reversed([*events]):
        status = [outcome.status or "dropped", f"{times} times" if times > 1 else ""]
        cells = _cells(_clock(moment), outcome.method, outcome.path, status, outcome.reason)
        lines.append(Line(cells, failed=outcome.failed))
    return lines


def _clock(moment: float) -> str:
    return timestamp(moment).partition(".")[0].replace("T", " ")
