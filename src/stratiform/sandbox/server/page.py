"""The read-only page at `/`."""

import functools
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import jinja2

from stratiform.sandbox.core import Operation, Reply, Service, World, project_number, timestamp
from stratiform.sandbox.core.dispatch import Dispatcher
from stratiform.sandbox.core.world import PROJECT
from stratiform.sandbox.server.journal import Journal

MOST_OBJECTS = 200
MOST_EVENTS = 25
# What a visitor came for goes first. Tables of other services follow in the order of their packages.
_SERVICE_ORDER = ("dataproc", "composer", "compute", "dns")
_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'"


class Table(NamedTuple):
    title: str
    columns: Sequence[str]
    lines: Sequence[Sequence[object]]
    note: str = ""


def render(dispatcher: Dispatcher, journal: Journal, query: object = None, connect: str = "") -> Reply:
    world = dispatcher.world
    world.settle()
    services = sorted(dispatcher.services, key=lambda one: (*_SERVICE_ORDER, one.name).index(one.name))
    projects = [
        (row.name, project_number(row.name), [table for table in _tables(world, services, row.name) if table.lines])
        for row in world.store.rows(PROJECT)
    ]
    lines = [(one["method"], one["path"], one["status"] or "dropped") for one in journal.entries()[-MOST_EVENTS:]]
    requests = Table("Recent requests", ("Method", "Path", "Status"), lines[::-1], "newest first")
    # Projects that were only mentioned, such as those of public images, go last.
    projects.sort(key=lambda project: -len(project[2]))
    content = _template().render(projects=projects, requests=requests).encode()
    return Reply(
        content, headers={"Content-Security-Policy": _POLICY, "Cache-Control": "no-store"}, media_type="text/html"
    )


def _tables(world: World, services: Sequence[Service], project: str) -> Iterator[Table]:
    for panel in (panel for service in services for panel in service.panels):
        rows = world.store.newest(panel.kind, project, MOST_OBJECTS + 1)
        shown = sorted(rows[:MOST_OBJECTS], key=lambda row: row.name)
        note = f"the newest {MOST_OBJECTS}" if len(rows) > MOST_OBJECTS else ""
        yield Table(panel.title, panel.columns, [line for row in shown for line in panel.lines(world, row)], note)
    operations = [
        (service.title, Operation(**row.body))
        for service in services
        for row in world.store.newest(service.operation_kind, project, MOST_EVENTS)
    ]
    operations.sort(key=lambda pair: -pair[1].started)
    lines = [_operation_line(title, operation, project) for title, operation in operations[:MOST_EVENTS]]
    yield Table("Operations", ("Started", "Service", "Action", "Target", "Status"), lines, "newest first")


def _operation_line(service: str, operation: Operation, project: str) -> tuple[str, ...]:
    status = f"failed: {operation.error.message}" if operation.error else "done" if operation.done else "running"
    target = operation.target.removeprefix(f"projects/{project}/")
    return timestamp(operation.started), service, operation.verb.lower(), target, status


@functools.cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    return environment.from_string(Path(__file__).with_name("page.html").read_text(encoding="utf-8"))
