"""Takes the record sets that a resource owns to the ones that it wants, and deletes nobody else's."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Generator, Iterable
from itertools import zip_longest

from stratiform.cloud import ApiError
from stratiform.engine import Lookup, Transition
from stratiform.engine.private_state import IMPORTED
from stratiform.engine.steps import AnyStep, Await, Expanding, Expansion, Record, Send, Steps
from stratiform.services.dns.changes import CHANGE, Edit, Zone, body_of, matches
from stratiform.services.dns.checks import listed
from stratiform.services.dns.history import digest
from stratiform.services.dns.ownership import Ownership
from stratiform.values import Json, Problem

RecordSets = dict[str, Json]
"""Record sets by key."""
_CONFLICTS = (404, 409, 412)
"""How Cloud DNS refuses a change that was decided from record sets that have changed since."""


class Writer(ABC):
    """The steps of one apply. If they fail, `owned` is what belongs in state."""

    def __init__(self, lookup: Lookup, transition: Transition, wanted: RecordSets, owned: RecordSets) -> None:
        self.lookup, self.transition, self.wanted, self.owned = lookup, transition, wanted, owned
        self.zone = Zone(lookup)
        self.ownership = Ownership(lookup)
        self.shared = self.ownership.shared
        self.accepted = False
        self._latest: int | None = None

    @classmethod
    def steps(cls, transition: Transition, wanted: RecordSets, owned: RecordSets) -> Steps:
        """One expansion that names the record sets which change, or no step if none does."""

        def after_import(lookup: Lookup) -> str:
            return _describe(_differences(Zone(lookup).find_all(wanted.keys() | owned.keys()), wanted))

        action = _describe(_differences(owned, wanted))
        # After an import, a name that has the wanted values already is taken over with no write.
        preview = after_import if transition.private[IMPORTED] and wanted.keys() - owned.keys() else None
        expansion = Expansion(action, lambda lookup: cls(lookup, transition, wanted, owned).run(), preview=preview)
        return [expansion] if action else []

    @abstractmethod
    def check_takeover(self, existing: RecordSets) -> None:
        """Refuse, unless we may take over these record sets."""

    @abstractmethod
    def is_unchanged(self, key: str, live: Json) -> bool:
        """Whether a record set still holds the values that are in state."""

    @abstractmethod
    def progress(self) -> Record:
        """What state must hold after a failure."""

    def is_permanent(self, live: Json) -> bool:
        """Whether it is the zone's own NS or SOA record set, which nobody can delete."""
        return False

    def run(self) -> Expanding:
        keys = self.wanted.keys() | self.owned.keys()
        with self.shared.lock(keys):
            self.owned = {key: self.owned[key] for key in self.ownership.ours(self.owned)}
            try:
                for batch in self.zone.batches(self._edits(keys)):
                    yield from self._apply(batch)
            except Exception:
                sent = self.ownership.claims.get("unconfirmed")
                created = sent["created"] if sent else []
                self.owned |= {key: self.wanted[key] for key in created}
                yield self.progress()._replace(private=self.ownership.store, ours=bool(created))
                raise
        self.ownership.keep_only(self.wanted)
        yield Record(private=self.ownership.store)

    def _edits(self, keys: Collection[str]) -> list[Edit]:
        """Decide what to write, from the live record sets.

        Additions and deletions take turns, so that a split change never needs room in the zone for both.
        """
        live = self.zone.find_all(keys)
        new = [key for key in self.wanted if key in keys and key not in self.owned]
        kept = [key for key in self.owned if key in keys and key in self.wanted]
        dropped = [key for key in self.owned if key in keys and key in live and key not in self.wanted]
        existing = {key: live[key] for key in new if key in live and not self.is_permanent(live[key])}
        self.check_takeover(existing)
        dropped = [key for key in dropped if key not in self.shared.taken_over and not self.is_permanent(live[key])]
        self._give_up([key for key in dropped if not self.is_unchanged(key, live[key])])
        dropped = [key for key in dropped if key in self.owned]
        # A takeover is written even if it changes nothing, so that the old owner sees it. An import never writes.
        forced = existing
        if self.lookup.private[IMPORTED]:
            self.shared.taken_over.update(existing)
            forced = {}
        order = [key for pair in zip_longest(new, dropped) for key in pair if key] + kept
        edits = {key: Edit(live.get(key), self.wanted.get(key)) for key in order}
        return [edit for key, edit in edits.items() if key in forced or not matches(edit.new, edit.old)]

    def _without_lost(self, batch: list[Edit]) -> list[Edit]:
        """The batch without the deletion of any record set that someone else has taken over."""
        self._latest = self.shared.history.latest(self.lookup.api)
        deleted = {edit.key for edit in batch if not edit.new}
        if deleted and self._latest is None:
            detail = (
                "Without the permission dns.changes.list, a takeover by another configuration cannot be seen. "
                "Records that still had the values in state were deleted."
            )
            self.lookup.diagnostics.warn("The zone's history could not be read", detail)
        elif deleted:
            self._give_up(self.ownership.lost(deleted))
        return [edit for edit in batch if edit.new or edit.key in self.owned]

    def _give_up(self, keys: list[str]) -> None:
        for key in keys:
            del self.owned[key]
        if keys:
            names = listed([key.rpartition("/")[0] for key in keys])
            detail = (
                f"Something else has written these since this resource did, and so has taken them over: {names}\n\n"
                "They were not deleted, and are no longer managed here. If nothing else manages them, as after an "
                "edit by hand, delete them with `gcloud dns record-sets delete`."
            )
            self.lookup.diagnostics.warn("Records were left in place", detail)

    def _apply(self, batch: list[Edit]) -> Expanding:
        batch, change = yield from self._start(self._without_lost(batch))
        if not batch:
            return
        self.accepted = True
        change_id = int(change["id"]) if change else None
        self.ownership.note_written([edit.key for edit in batch if edit.new], change_id)
        for edit in batch:
            taken = edit.old and edit.key not in self.owned
            if taken:
                self.shared.taken_over.add(edit.key)
            # Whatever a failed create leaves in state is destroyed later, so that gets no name that was there before.
            if edit.new and not (taken and self.lookup.prior is None):
                self.owned[edit.key] = edit.new
        yield Await(CHANGE, change, lambda: self.zone.shows(batch))
        deleted = [edit for edit in batch if not edit.new]
        for edit in deleted:
            del self.owned[edit.key]
        if deleted and change_id is not None and self._latest is not None and change_id > self._latest + 1:
            yield from self._restore(deleted, self._latest, change_id)

    def _start(self, batch: list[Edit]) -> Generator[AnyStep, Json, tuple[list[Edit], Json]]:
        """Have Google accept a change, which is decided again before each resend. Returns its edits and response."""
        keys, change = {edit.key for edit in batch}, Json({})
        failure: ApiError | None = None

        def attempt(_: Lookup) -> Expanding:
            nonlocal batch, change, failure
            if failure:
                if (made := self._find_made(batch)) is not None:
                    change = made
                    return
                refused, batch = batch, self._without_lost(self._edits(keys))
                if batch == refused and not failure.transient:
                    raise failure
            try:
                change = (yield Send(CHANGE, _describe(batch), body_of(batch))) if batch else change
            except ApiError as error:
                failure = error
                if error.uncertain:
                    self._note_unconfirmed(batch)
                if error.transient or error.status not in _CONFLICTS:
                    raise
                yield Expansion("decide again after a conflict", attempt)

        try:
            yield Expansion(_describe(batch), attempt, retried=True)
        except ApiError as error:
            # The engine would take a 409 for a taken name, and any refusal for proof that nothing was written.
            if error.status == 409 or "unconfirmed" in self.ownership.claims:
                raise Problem(error.summary, error.detail) from None
            raise
        return batch, change

    def _note_unconfirmed(self, batch: list[Edit]) -> None:
        sent, earlier = digest(body_of(batch)), self.ownership.claims.get("unconfirmed")
        if not earlier or earlier["digest"] != sent:
            self.ownership.claims["unconfirmed"] = {
                "digest": sent,
                "after": self._latest,
                "written": [edit.key for edit in batch if edit.new],
                "created": [edit.key for edit in batch if not edit.old and edit.key not in self.owned],
            }

    def _find_made(self, batch: list[Edit]) -> Json | None:
        """The change whose response was lost, if Google made it. It is empty if only the record sets tell."""
        sent = self.ownership.claims.get("unconfirmed")
        if not sent or sent["digest"] != digest(body_of(batch)):
            return None
        if sent["after"] is None:
            return Json({}) if self.zone.shows(batch) else None
        found = self.ownership.find_unconfirmed()
        return None if found is None else Json({"id": found})

    def _restore(self, deleted: list[Edit], after: int, before: int) -> Expanding:
        """Put back what another process took over between our last look at the history and our delete."""
        changes = self.shared.history.since(self.lookup.api, after)
        taken = {key for change in changes if change.id < before for key in change.written}
        taken -= {key for change in changes if change.id > before for key in change.written}
        taken &= {edit.key for edit in deleted}

        def attempt(_: Lookup) -> Expanding:
            missing = taken - self.zone.find_all(taken).keys()
            if edits := [Edit(None, edit.old) for edit in deleted if edit.key in missing]:
                change = yield Send(CHANGE, _describe(edits), body_of(edits))
                yield Await(CHANGE, change, lambda: self.zone.shows(edits))

        yield Expansion("put back records that were taken over", attempt, retried=True)


def _differences(old: RecordSets, new: RecordSets) -> list[Edit]:
    return [Edit(old.get(key), new.get(key)) for key in new | old if not matches(new.get(key), old.get(key))]


def _describe(edits: Iterable[Edit]) -> str:
    """What the edits do, for people: "add a.example./A; delete b.example./A"."""
    keys: dict[str, list[str]] = {"add": [], "change": [], "delete": []}
    for edit in edits:
        keys["delete" if not edit.new else "change" if edit.old else "add"].append(edit.key)
    return "; ".join(f"{verb} {listed(each)}" for verb, each in keys.items() if each)
