"""Who owns a record set: the resource that wrote it last, according to the zone's history."""

import threading
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress

from stratiform.cloud import ApiError
from stratiform.engine import Lookup, PrivateState, Purpose
from stratiform.engine.private_state import APPLIED
from stratiform.services.dns.changes import Zone
from stratiform.services.dns.history import History
from stratiform.services.dns.private import CLAIMS, Claims

_NEVER = -1


class SharedZone:
    """What the resources of one run know together about a zone."""

    def __init__(self, path: str) -> None:
        self.history = History(path)
        self.taken_over: set[str] = set()
        self._locked: set[str] = set()
        self._released = threading.Condition()

    @contextmanager
    def lock(self, keys: Collection[str]) -> Iterator[None]:
        """Keeps the run's other resources away from these record sets, from the first look to the last write."""
        with self._released:
            self._released.wait_for(lambda: self._locked.isdisjoint(keys))
            self._locked.update(keys)
        try:
            yield
        finally:
            with self._released:
                self._locked.difference_update(keys)
                self._released.notify_all()


class Ownership:
    """A working copy of one resource's claims. `store` puts them back into its private state."""

    def __init__(self, lookup: Lookup) -> None:
        self._lookup = lookup
        self._path = path = Zone(lookup).path
        self.shared = lookup.provider.cloud.memo.once(f"shared {path}", lambda: SharedZone(path))
        self.claims: Claims = lookup.private[CLAIMS] or ({"inherited": True} if lookup.private[APPLIED] else {})
        self._changes = self.claims.setdefault("changes", {})

    def store(self, private: PrivateState) -> PrivateState:
        return private.set(CLAIMS, self.claims)

    def after_read(self, keys: Collection[str]) -> PrivateState:
        """The private state once these record sets have been read."""
        self._settle_unconfirmed()
        if self._lookup.purpose is Purpose.REFRESH:
            self._watch(keys)
        return self.store(self._lookup.private)

    def _watch(self, keys: Collection[str]) -> None:
        """Start watching record sets that we have not written. If the history cannot be read, a later read does."""
        if "first_read" not in self.claims and not self._changes.keys() >= set(keys):
            history, api = self.shared.history, self._lookup.api.briefly()
            with suppress(ApiError):
                if (latest := api.cloud.memo.once(f"latest {self._path}", lambda: history.latest(api))) is not None:
                    self.claims["first_read"] = latest

    def note_written(self, keys: Collection[str], change_id: int | None) -> None:
        self.claims.pop("unconfirmed", None)
        for key in keys:
            if change_id is None:
                self._changes.pop(key, None)
                self.claims.pop("first_read", None)
            else:
                self._changes[key] = change_id

    def keep_only(self, keys: Collection[str]) -> None:
        self.claims.pop("unconfirmed", None)
        for key in self._changes.keys() - set(keys):
            del self._changes[key]

    def find_unconfirmed(self) -> int | None:
        """The id of the unconfirmed change, if the history has it."""
        sent = self.claims.get("unconfirmed")
        if not sent or sent["after"] is None:
            return None
        changes = self.shared.history.since(self._lookup.api, sent["after"])
        return min((change.id for change in changes if change.digest == sent["digest"]), default=None)

    def ours(self, keys: Collection[str]) -> list[str]:
        """These keys, without those that are in state only because of a change that Google never made."""
        self._settle_unconfirmed()
        return [key for key in keys if self._changes.get(key) != _NEVER]

    def _settle_unconfirmed(self) -> None:
        if sent := self.claims.get("unconfirmed"):
            try:
                found = self.find_unconfirmed()
            except ApiError as error:
                if not error.not_found:
                    raise
                found = None
            if found is None and sent["after"] is not None:
                self.note_written(sent["created"], _NEVER)
            else:
                self.note_written(sent["written"], found)

    def lost(self, keys: Collection[str]) -> list[str]:
        """Those of these record sets that someone else has written since we did."""
        claimed = {key: at for key in keys if (at := self._changes.get(key, self.claims.get("first_read"))) is not None}
        inherited = set(keys) - self._changes.keys() if self.claims.get("inherited") else set()
        if not claimed and not inherited:
            return []
        changes = self.shared.history.since(self._lookup.api, 0 if inherited else min(claimed.values()))
        last = {key: change for change in reversed(changes) for key in change.written.intersection(keys)}
        return [
            key
            for key, change in sorted(last.items())
            if change.id > claimed.get(key, change.id) or (key in inherited and key in change.rewritten)
        ]
