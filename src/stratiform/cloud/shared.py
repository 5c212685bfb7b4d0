"""Reads that several resources share, to spare the user's API quota."""

import marshal
import threading
import time
from collections.abc import Callable
from typing import Any, TypeVar
from urllib.parse import unquote

from stratiform.cloud.errors import ApiError
from stratiform.values import Json

T = TypeVar("T")
Pager = Callable[[str | None], tuple[dict[str, Json], str | None]]

_READS_BEFORE_LISTING = 5
_FRESH_SECONDS = 60


class Memo:
    """Does each piece of work once, however many threads ask."""

    def __init__(self) -> None:
        self._locks: dict[str, threading.Lock] = {}
        self._results: dict[str, Any] = {}

    def once(self, key: str, work: Callable[[], T]) -> T:
        with self._locks.setdefault(key, threading.Lock()):
            if key not in self._results:
                try:
                    self._results[key] = work()
                except ApiError as error:
                    self._results[key] = error
        result: T = self._results[key]
        if isinstance(result, ApiError):
            raise result
        return result


class _Listing:
    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.started = time.monotonic()
        self.reads = 0
        self.items: dict[str, bytes] = {}
        """Packed, since an object takes several times the memory of its bytes."""
        self.token: str | None = None
        self.finished = False

    def extend(self, pager: Pager) -> None:
        try:
            items, self.token = pager(self.token)
        except ApiError:
            items, self.token = {}, None
        self.finished = not self.token
        self.items.update((name, marshal.dumps(item)) for name, item in items.items())


class SharedLists:
    def __init__(self) -> None:
        self._listings: dict[str, _Listing] = {}

    def find(self, collection: str, name: str, pager: Pager) -> Json | None:
        """The object if the collection's list has it. None proves nothing: the caller must GET it.

        Each miss fetches at most one page, so a few resources in a huge project never pay for the whole list.
        """
        listing = self._listings.setdefault(collection, _Listing())
        if time.monotonic() - listing.started > _FRESH_SECONDS:
            listing = self._listings[collection] = _Listing()
        name = unquote(name)
        with listing.lock:
            listing.reads += 1
            if name not in listing.items and listing.reads > _READS_BEFORE_LISTING and not listing.finished:
                listing.extend(pager)
            # Handed out once, so that a second read of the same object is a fresh one and memory is given back.
            packed = listing.items.pop(name, None)
        return Json(marshal.loads(packed)) if packed else None

    def holds(self, collection: str, name: str) -> bool:
        listing = self._listings.get(collection)
        return listing is not None and unquote(name) in listing.items

    def invalidate(self) -> None:
        """Forget every list: a write to one service can change another's objects, as a cluster's does its VMs."""
        self._listings = {}
