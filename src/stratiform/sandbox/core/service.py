"""A service's declaration, and finding all of them."""

import functools
import importlib
import pkgutil
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from stratiform.sandbox.core.api import Api
from stratiform.sandbox.core.request import Reply, Request
from stratiform.sandbox.core.routing import Router
from stratiform.sandbox.core.store import Json, Row
from stratiform.sandbox.core.world import Operation, World

Handler = Callable[[Request], Json | Reply | None]
Lines = Callable[[World, Row], Iterable[Sequence[object]]]
_Handler = TypeVar("_Handler", bound=Handler)
_NOT_SERVICES = ("core", "server", "session", "spark")


class Route(NamedTuple):
    method: str
    template: str
    handler: Handler
    raw: bool


class Panel(NamedTuple):
    """A table on the sandbox's page."""

    title: str
    kind: str
    columns: Sequence[str]
    lines: Lines


@dataclass(eq=False)
class Service(Api):
    """An API, with the handlers that serve it."""

    routes: list[Route] = field(default_factory=list)
    router: Router[Route] = field(default_factory=Router)
    panels: list[Panel] = field(default_factory=list)
    furnishers: list[Callable[[World, str], None]] = field(default_factory=list)
    mounts: dict[str, Handler] = field(default_factory=dict)
    starters: list[Callable[[World], None]] = field(default_factory=list)

    def route(self, method: str, *templates: str, raw: bool = False) -> Callable[[_Handler], _Handler]:
        """Serve the templates. Call the project's parameter `{project}`. With `raw`, the body need not be JSON."""

        def register(handler: _Handler) -> _Handler:
            for template in templates:
                route = Route(method, template, handler, raw)
                if not self.router.add(method, template, route):
                    raise ValueError(f"{self.name} serves {method} {template} twice")
                self.routes.append(route)
            return handler

        return register

    def get(self, *templates: str) -> Callable[[_Handler], _Handler]:
        return self.route("GET", *templates)

    def post(self, *templates: str, raw: bool = False) -> Callable[[_Handler], _Handler]:
        return self.route("POST", *templates, raw=raw)

    def put(self, *templates: str, raw: bool = False) -> Callable[[_Handler], _Handler]:
        return self.route("PUT", *templates, raw=raw)

    def patch(self, *templates: str) -> Callable[[_Handler], _Handler]:
        return self.route("PATCH", *templates)

    def delete(self, *templates: str) -> Callable[[_Handler], _Handler]:
        return self.route("DELETE", *templates)

    def mount(self, base: str) -> Callable[[_Handler], _Handler]:
        """Serve every path under a base, for a protocol that the discovery document does not describe."""

        def register(handler: _Handler) -> _Handler:
            self.mounts[base] = handler
            return handler

        return register

    def on_start(self, prepare: Callable[[World], None]) -> Callable[[World], None]:
        """Bring what an earlier run stored up to date, before the first request."""
        self.starters.append(prepare)
        return prepare

    def on_new_project(self, furnish: Callable[[World, str], None]) -> Callable[[World, str], None]:
        """Give a project what it has from the start, such as its default network."""
        self.furnishers.append(furnish)
        return furnish

    def panel(self, title: str, kind: str, *columns: str) -> Callable[[Lines], Lines]:
        """Show a kind on the page. The function gives one object's lines; a cell may be a list."""

        def register(lines: Lines) -> Lines:
            self.panels.append(Panel(title, kind, columns, lines))
            return lines

        return register

    def show_operation(self, row: Row) -> Json:
        return self.operation_view(Operation(**row.body))


@functools.cache
def all_services() -> list[Service]:
    """The `SERVICE` or `SERVICES` of each package beside `core`."""
    root = importlib.import_module("stratiform.sandbox")
    found: list[Service] = []
    for module in pkgutil.iter_modules(root.__path__):
        if module.ispkg and module.name not in _NOT_SERVICES:
            package = importlib.import_module(f"{root.__name__}.{module.name}")
            found += [package.SERVICE] if hasattr(package, "SERVICE") else getattr(package, "SERVICES", [])
    return found
