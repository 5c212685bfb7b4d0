"""A zone's past changes, which show who wrote each record set last."""

import hashlib
import json
import threading
from collections.abc import Iterator
from typing import NamedTuple

from stratiform.cloud import ApiError, Client
from stratiform.services.dns.changes import key_of, settings
from stratiform.services.dns.codecs import meaning
from stratiform.values import Json

_NEWEST_FIRST = {"sortBy": "changeSequence", "sortOrder": "descending"}
_PAGE_SIZE = 100


class PastChange(NamedTuple):
    id: int
    start_time: str
    digest: str
    written: frozenset[str]
    """The keys of the record sets that it added or replaced."""
    rewritten: frozenset[str]
    """Those that it replaced with the same data, as only a takeover does."""


def digest(change: Json) -> str:
    """Identifies a change by what it does, however Google spells its values."""
    parts = [sorted(_contents(change, part).items()) for part in ("deletions", "additions")]
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def _contents(change: Json, part: str) -> dict[str, object]:
    return {
        key_of(record): [
            record.get("ttl", 0),
            sorted(str(meaning(record["type"], value)) for value in record.get("rrdatas", ())),
            bool(settings(record.get("routingPolicy"))),
        ]
        for record in change.get(part, ())
    }


def _summary(change: Json) -> PastChange:
    old, new = ({key_of(one): settings(one) for one in change.get(part, ())} for part in ("deletions", "additions"))
    rewritten = frozenset(key for key in new if new[key] == old.get(key))
    return PastChange(int(change["id"]), change.get("startTime", ""), digest(change), frozenset(new), rewritten)


class History:
    """Reads one zone's changes. The resources of a run share it, so that old changes are read only once."""

    def __init__(self, zone_path: str) -> None:
        self._path = f"{zone_path}/changes"
        self._lock = threading.Lock()
        self._known: list[PastChange] = []

    def latest(self, api: Client) -> int | None:
        """The id of the newest change, or None without the permission to list changes."""
        try:
            return int(next(self._newest_first(api, 1))["id"])
        except ApiError as error:
            if error.status != 403 or error.transient:
                raise
            return None

    def since(self, api: Client, start: int) -> list[PastChange]:
        """The changes after the one with this id, newest first."""
        with self._lock:
            known, found = self._known, []
            for change in map(_summary, self._newest_first(api, _PAGE_SIZE)):
                # Ids start again when a zone is made again, so the id alone does not show that the rest is known.
                if known and change == known[0] and known[-1].id <= start:
                    found += known
                    break
                found.append(change)
                if change.id <= start:
                    break
            if found and (not known or found[-1].id <= known[-1].id):
                self._known = found
        return [change for change in found if change.id > start]

    def _newest_first(self, api: Client, page_size: int) -> Iterator[Json]:
        for page in api.pages(self._path, "changes", _NEWEST_FIRST | {"maxResults": page_size}):
            # Every zone has the change that created it, so an empty reply must not pass for "nothing happened".
            if not page:
                raise ApiError("GET", self._path, 200, None, "the reply was empty.")
            yield from page
