"""What a handler receives, and what it may answer besides JSON."""

import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import IO, Any

from stratiform.sandbox.core.api import Api
from stratiform.sandbox.core.errors import ApiError, invalid, not_found
from stratiform.sandbox.core.store import Json, Store
from stratiform.sandbox.core.world import Deferred, Operation, World, as_failure


@dataclass(frozen=True)
class Reply:
    content: bytes = b""
    status: int = 200
    headers: Mapping[str, str] = field(default_factory=dict)
    media_type: str | None = None
    error: ApiError | None = None
    """Why the request was refused, for the request log."""
    patience: float = 0
    """For this many seconds the server holds the request and asks the handler again, hoping for a better answer."""
    stream: Iterator[bytes] | None = None
    """Sent in place of `content`, a piece at a time."""


@dataclass
class Request:
    world: World
    service: Api
    method: str
    base: str
    """The one of the service's `bases` that was called."""
    path: str
    """After the base, decoded, without its `:verb`, and with the project's id for its number."""
    params: dict[str, str]
    query: dict[str, str]
    """The last value of each parameter."""
    headers: Mapping[str, str]
    """Names are in lower case."""
    body: Json
    """Checked against Google's schema: fields are known and camelCase, values have their type, and int64s are
    strings. Only a PATCH keeps its nulls."""
    raw: IO[bytes]
    """The body as it was sent."""
    origin: str
    """The sandbox's own URL, with no trailing slash."""
    operation_failure: ApiError | None = None
    operation_stalls: bool = False
    operation: Operation | None = None
    """The one that this request started."""

    def __getitem__(self, parameter: str) -> str:
        return self.params[parameter]

    @property
    def project(self) -> str:
        return self.params["project"]

    @property
    def store(self) -> Store:
        return self.world.store

    @property
    def is_beta(self) -> bool:
        return self.service.beta is not None and self.base == self.service.beta.base

    def visible(self, message: str, value: Json) -> Json:
        """A stored object without the fields that the called version of the API lacks."""
        beta = self.service.beta
        return beta.visible(message, value, is_beta=self.is_beta) if beta else value

    def flag(self, parameter: str) -> bool:
        return self.query.get(parameter, "").lower() == "true"

    def integer(self, parameter: str, default: int = 0) -> int:
        """A query parameter that is a whole number from 0 up."""
        value = self.query.get(parameter) or str(default)
        if not (value.isascii() and value.isdigit() and len(value) <= 19):
            raise invalid(f"Invalid value for {parameter}: '{value}'. It must be a whole number, 0 or more.")
        return int(value)

    def operate(
        self,
        name: str,
        verb: str,
        target: str,
        *,
        then: Deferred | None = None,
        failed: Deferred | None = None,
        **details: Any,
    ) -> Json:
        """Start an operation, stored under its full `name`, and return its view, which is never done yet.

        When its time is up `then` runs. If that raises ApiError, or a fault says so, `failed` runs instead and the
        operation has the error. `details` are kept for the service's `operation_view`.
        """
        kind = self.service.operation_kind
        self.operation = Operation(name, verb, target, time.time(), details)
        self.store.put(kind, name, vars(self.operation))
        failure = as_failure(self.operation_failure) if self.operation_failure else None
        task = {"operation": [kind, name], "then": then, "failed": failed, "failure": failure}
        self.store.schedule(time.time() + self.world.operation_seconds, task, stalled=self.operation_stalls)
        return self.service.operation_view(self.operation)

    def poll(self, name: str, missing: str | None = None) -> Json:
        """The present view of an operation, or a 404 with the message `missing`."""
        stored = self.store.get(self.service.operation_kind, name)
        if stored is None:
            raise not_found(missing or f"The resource '{name}' was not found")
        return self.service.operation_view(Operation(**stored))
