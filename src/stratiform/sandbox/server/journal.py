"""The request log. It is bounded, and holds no header and no credential."""

import re
from collections import deque
from typing import Any

from stratiform.sandbox.core import ApiError, Json
from stratiform.sandbox.core.dispatch import Incoming, parse_json

MAX_ENTRIES = 10_000
MAX_BYTES = 32 * 2**20
HIDDEN = "(hidden)"
_SECRET_PARAMETERS = ("key", "access_token", "oauth_token", "bearer_token", "token")
_SECRET_FIELD = re.compile(
    r"(access|refresh|id|subject|oauth|bearer)_?token|client_?secret|private_?key(data)?|(raw|rsa_?encrypted)_?key",
    re.I,
)


class Journal:
    def __init__(self) -> None:
        self._entries: deque[tuple[Json, int]] = deque()
        self._bytes = 0

    def record(self, incoming: Incoming, status: int) -> None:
        query = {name: values[0] if len(values) == 1 else values for name, values in incoming.query.items()}
        query.update((name, HIDDEN) for name in incoming.query if name.lstrip("$").lower() in _SECRET_PARAMETERS)
        try:
            body = _without_secrets(parse_json(incoming.raw)) if incoming.raw else None
        except ApiError:
            body = None
        entry = {"method": incoming.method, "path": incoming.path, "query": query, "body": body, "status": status}
        size = len(incoming.path) + len(str(query)) + (len(incoming.raw) if body else 0)
        self._entries.append((entry, size))
        self._bytes += size
        while len(self._entries) > MAX_ENTRIES or self._bytes > MAX_BYTES:
            self._bytes -= self._entries.popleft()[1]

    def entries(self) -> list[Json]:
        return [entry for entry, _ in self._entries]

    def clear(self) -> None:
        self._entries.clear()
        self._bytes = 0


def _without_secrets(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: HIDDEN if _SECRET_FIELD.fullmatch(key) else _without_secrets(one) for key, one in value.items()}
    return [_without_secrets(one) for one in value] if isinstance(value, list) else value
