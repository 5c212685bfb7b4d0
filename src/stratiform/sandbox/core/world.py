"""The simulated cloud: its store, its projects, and work that finishes later."""

import logging
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, Concatenate, NamedTuple, ParamSpec

from stratiform.sandbox.core.errors import ApiError
from stratiform.sandbox.core.processes import Processes
from stratiform.sandbox.core.stamps import number_from, project_number
from stratiform.sandbox.core.store import Json, Store

PROJECT = "project"
DEFAULTS = "project defaults"
"""The kind that lists what a project had from the start, so that the page can tell it from what the user made."""
log = logging.getLogger(__name__)
_Arguments = ParamSpec("_Arguments")
_STEPS: dict[str, Callable[..., Json | None]] = {}


class Deferred(NamedTuple):
    """A call of a step, as JSON, so that it outlives the process."""

    step: str
    positional: tuple[Any, ...]
    named: Json


def step(
    name: str,
) -> Callable[[Callable[Concatenate["World", _Arguments], Json | None]], Callable[_Arguments, Deferred]]:
    """Declare work that happens later. Calling the result, without the world, describes a call and runs nothing.

    The name is stored, so it must not change. What the step returns is its operation's response.
    """

    def declare(work: Callable[Concatenate["World", _Arguments], Json | None]) -> Callable[_Arguments, Deferred]:
        if _STEPS.setdefault(name, work) is not work:
            raise ValueError(f"Two steps are named {name}")
        return lambda *positional, **named: Deferred(name, positional, named)

    return declare


@dataclass
class Operation:
    """What every service's operations have in common. The service's `operation_view` gives them their shape."""

    name: str
    verb: str
    target: str
    started: float
    details: Json = field(default_factory=dict)
    ended: float | None = None
    response: Json | None = None
    failure: Json | None = None

    @property
    def done(self) -> bool:
        return self.ended is not None

    @property
    def error(self) -> ApiError | None:
        return ApiError(**self.failure) if self.failure else None

    def long_running(self, metadata: Json) -> Json:
        """As a google.longrunning.Operation."""
        shown: Json = {"name": self.name, "metadata": metadata}
        if error := self.error:
            return {**shown, "done": True, "error": error.rpc_status()}
        if self.done:
            empty = {"@type": "type.googleapis.com/google.protobuf.Empty"}
            return {**shown, "done": True, "response": self.response or empty}
        return shown


def as_failure(error: ApiError) -> Json:
    return {"code": error.code, "message": error.message, "reason": error.reason, "status": error.status}


class World:
    def __init__(
        self, store: Store, operation_seconds: float, furnishers: Iterable[Callable[["World", str], None]] = ()
    ) -> None:
        self.store = store
        self.operation_seconds = operation_seconds
        self.processes: Processes | None = None
        """Only a sandbox that runs jobs has these."""
        self.notices: dict[str, str] = {}
        """What the user is told at the end of the run, each under a key for its subject."""
        self._furnishers = list(furnishers)
        # Faults do not outlive a server, so neither do their stalls.
        store.release_stalled()

    def project(self, id_or_number: str) -> str:
        """The project's id. Any id exists: its first mention runs every service's `on_new_project`."""
        if id_or_number.isdigit():
            known = self.store.tagged(f"project-number:{id_or_number}", limit=1)
            return known[0].name if known else id_or_number
        if id_or_number not in ("-", "_") and self.store.get(PROJECT, id_or_number) is None:
            number = project_number(id_or_number)
            self.store.put(PROJECT, id_or_number, {"created": time.time()}, tags=[f"project-number:{number}"])
            for furnish in self._furnishers:
                furnish(self, id_or_number)
            self.store.put(DEFAULTS, id_or_number, {"objects": self.store.created_after(PROJECT, id_or_number)})
        return id_or_number

    def new_id(self, digits: int = 19) -> str:
        """A numeric id, such as Compute and DNS give every object."""
        return number_from(self.store.next("ids"), digits=digits)

    def later(self, seconds: float, work: Deferred, *, stalled: bool = False) -> None:
        """Run a step after a delay, and never before the current request has been answered.

        One that is `stalled` also waits until faults are cleared.
        """
        self.store.schedule(time.time() + seconds, {"then": work}, stalled=stalled)

    def run(self, work: Deferred) -> Json | None:
        """Run a step now."""
        name, positional, named = work
        with self.store.transaction():
            return _STEPS[name](self, *positional, **named)

    def settle(self) -> None:
        """Run the steps that are due."""
        for number, task in self.store.due(time.time()):
            with self.store.transaction():
                self.store.unschedule(number)
                self._finish(task)

    def _finish(self, task: Json) -> None:
        response, failure = None, task.get("failure")
        if not failure:
            response, failure = self._attempt(task["then"])
        if failure:
            self._attempt(task.get("failed"))
        if "operation" in task and (operation := self.store.get(*task["operation"])):
            kind, name = task["operation"]
            self.store.put(kind, name, {**operation, "ended": time.time(), "response": response, "failure": failure})

    def _attempt(self, work: Deferred | None) -> tuple[Json | None, Json | None]:
        try:
            return self.run(work) if work else None, None
        except ApiError as error:
            return None, as_failure(error)
        except Exception as bug:
            # One broken step must not stop every later request.
            log.exception("A step failed")
            return None, as_failure(ApiError(500, f"A bug in the sandbox: {bug!r}"))
