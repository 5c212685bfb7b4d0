"""The request log. It is bounded, and holds no header and no credential."""

import json
import re
import time
from collections import deque
from collections.abc import Sequence
from typing import Any, NamedTuple

from stratiform.sandbox.core import ApiError, Json, Reply, timestamp
from stratiform.sandbox.core.dispatch import Incoming, parse_json
from stratiform.sandbox.core.errors import NotServed

MAX_ENTRIES = 10_000
MAX_BYTES = 32 * 2**20
MAX_FAILURES = 1000
MAX_TEXT = 2000
NO_ANSWER = 0
HIDDEN = "(hidden)"
_SECRET_PARAMETERS = ("key", "access_token", "oauth_token", "bearer_token", "token")
_SECRET_FIELD = re.compile(
    r"(access|refresh|id|subject|oauth|bearer)_?token|client_?secret|private_?key(data)?|(raw|rsa_?encrypted)_?key"
    r"|plaintext|payload|password|auth_token|service_key|authorization",
    re.I,
)
# An error message may quote only the start of a value.
_SECRET_START = 16


class Outcome(NamedTuple):
    method: str
    path: str
    status: int
    reason: str
    """Why the request failed, or "" if it did not."""

    @property
    def failed(self) -> bool:
        """A read that found nothing does not count, because clients make many of those on purpose."""
        return bool(self.reason) and (self.method, self.status) != ("GET", 404)


class Event(NamedTuple):
    outcome: Outcome
    time: float
    times: int = 1


class Journal:
    def __init__(self) -> None:
        self._entries: deque[tuple[Json, Event, int]] = deque()
        self._bytes = 0
        self.failures: dict[Outcome, Event] = {}
        """Failed requests, oldest first. They are kept apart, so that later successes do not push them out."""
        self.misses: dict[Outcome, Event] = {}
        """The same for reads that found nothing."""
        self.unserved: list[str] = []
        """What clients asked for and the sandbox lacks."""

    def record(self, incoming: Incoming, reply: Reply) -> None:
        query = {name: values[0] if len(values) == 1 else values for name, values in incoming.query.items()}
        secrets: list[Any] = []
        for name, values in incoming.query.items():
            if name.lstrip("$").lower() in _SECRET_PARAMETERS:
                query[name] = HIDDEN
                secrets += values
        try:
            body = _without_secrets(parse_json(incoming.raw), secrets) if incoming.raw else None
        except ApiError:
            body = None
        entry = {"method": incoming.method, "path": incoming.path, "query": query, "body": body, "status": reply.status}
        event = self.note(incoming.method, incoming.path, reply, secrets)
        if event.outcome.reason:
            entry |= {"reason": event.outcome.reason, "time": timestamp(event.time)}
        size = len(incoming.path) + len(str(query)) + len(event.outcome.reason) + (len(incoming.raw) if body else 0)
        self._entries.append((entry, event, size))
        self._bytes += size
        while len(self._entries) > MAX_ENTRIES or self._bytes > MAX_BYTES:
            self._bytes -= self._entries.popleft()[2]

    def note(self, method: str, path: str, reply: Reply, secrets: Sequence[Any] = ()) -> Event:
        """Count a request among the failures, if it failed."""
        reason = _reason(reply)
        if any(json.dumps(secret).strip('"')[:_SECRET_START] in reason for secret in secrets if secret):
            reason = HIDDEN
        event = Event(Outcome(method, path[:MAX_TEXT], reply.status, reason[:MAX_TEXT]), time.time())
        if reason:
            kept = self.failures if event.outcome.failed else self.misses
            earlier = kept.pop(event.outcome, None)
            kept[event.outcome] = event._replace(times=earlier.times + 1) if earlier else event
            if len(kept) > MAX_FAILURES:
                del kept[next(iter(kept))]
        if isinstance(reply.error, NotServed) and len(self.unserved) < MAX_FAILURES:
            self.unserved = sorted({*self.unserved, reply.error.what[:MAX_TEXT]})
        return event

    def entries(self) -> list[Json]:
        return [entry for entry, _, _ in self._entries]

    def failed_entries(self) -> list[Json]:
        return [
            {**outcome._asdict(), "time": timestamp(moment), "times": times}
            for outcome, moment, times in self.failures.values()
        ]

    def events(self) -> list[Event]:
        return [event for _, event, _ in self._entries]

    def clear(self) -> None:
        self._entries.clear()
        self._bytes = 0
        self.failures.clear()
        self.misses.clear()


def _reason(reply: Reply) -> str:
    if reply.error:
        return reply.error.message
    if reply.status == NO_ANSWER:
        return "A sandbox fault dropped the connection."
    return f"The response had status {reply.status}." if reply.status >= 400 else ""


def _without_secrets(value: Any, secrets: list[Any]) -> Any:
    """A copy with its secrets hidden. They are added to `secrets`."""
    if isinstance(value, list):
        return [_without_secrets(one, secrets) for one in value]
    if not isinstance(value, dict):
        return value
    hidden = {key for key in value if _SECRET_FIELD.fullmatch(key)}
    secrets += [part for key in hidden for part in _parts(value[key])]
    return {key: HIDDEN if key in hidden else _without_secrets(one, secrets) for key, one in value.items()}


def _parts(value: Any) -> list[Any]:
    """A value and all the values inside it, because an error message may quote any one of them."""
    inside = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return [value, *(part for one in inside for part in _parts(one))]
