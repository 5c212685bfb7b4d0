"""Takes the record sets that a resource owns to the ones that it wants, and deletes nobody else's."""

from collections.abc import Collection
from itertools import zip_longest

from stratiform.cloud import ApiError, writes
from stratiform.cloud.operations import Operation
from stratiform.cloud.retry import with_retries
from stratiform.cloud.writes import Progress
from stratiform.engine import Call
from stratiform.services.dns.changes import Edit, Zone, body_of, matches
from stratiform.services.dns.common import listed
from stratiform.services.dns.history import digest
from stratiform.services.dns.ownership import Ownership
from stratiform.values import Json, Problem

_CONFLICTS = (404, 409, 412)
"""How Cloud DNS refuses a change that was decided from record sets that have changed since."""


class Writer:
    """`wanted` and `owned` hold record sets by key. If `run` fails, `owned` is what belongs in state."""

    def __init__(self, call: Call, wanted: dict[str, Json], owned: dict[str, Json]) -> None:
        self.call = call
        self.zone = Zone(call)
        self.wanted = wanted
        self.owned = owned
        self.ownership = Ownership(call)
        self.shared = self.ownership.shared
        self._latest: int | None = None

    def check_takeover(self, existing: dict[str, Json]) -> None:
        """Refuse, unless we may take over these record sets."""
        raise NotImplementedError

    def is_unchanged(self, key: str, live: Json) -> bool:
        """Whether a record set still holds the values that are in state."""
        raise NotImplementedError

    def is_permanent(self, live: Json) -> bool:
        """Whether it is the zone's own NS or SOA record set, which nobody can delete."""
        return False

    def run(self) -> None:
        keys = self.wanted.keys() | self.owned.keys()
        with self.shared.lock(keys):
            self.owned = {key: self.owned[key] for key in self.ownership.ours(self.owned)}
            try:
                for batch in self.zone.batches(self._edits(keys)):
                    self._apply(batch)
            except Exception:
                if sent := self.ownership.claims.get("unconfirmed"):
                    self.owned |= {key: self.wanted[key] for key in sent["created"]}
                    self.call.vacant = bool(sent["created"])
                raise
        self.ownership.keep_only(self.wanted)

    def _edits(self, keys: Collection[str]) -> list[Edit]:
        """Additions and deletions take turns, so that a split change never needs room in the zone for both."""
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
        if self.call.private.get("imported"):
            self.shared.taken_over.update(existing)
            forced = {}
        order = [key for pair in zip_longest(new, dropped) for key in pair if key] + kept
        edits = {key: Edit(live.get(key), self.wanted.get(key)) for key in order}
        return [edit for key, edit in edits.items() if key in forced or not matches(edit.new, edit.old)]

    def _without_lost(self, batch: list[Edit]) -> list[Edit]:
        self._latest = self.shared.history.latest(self.call.api)
        deleted = {edit.key for edit in batch if not edit.new}
        if deleted and self._latest is None:
            detail = (
                "Without the permission dns.changes.list, a takeover by another configuration cannot be seen. "
                "Records that still had the values in state were deleted."
            )
            self.call.diagnostics.warn("The zone's history could not be read", detail)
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
            self.call.diagnostics.warn("Records were left in place", detail)

    def _apply(self, batch: list[Edit]) -> None:
        batch, change = self._start(self._without_lost(batch))
        if not batch:
            return
        self.call.accepted = True
        change_id = int(change["id"]) if change else None
        self.ownership.note_written([edit.key for edit in batch if edit.new], change_id)
        for edit in batch:
            taken = edit.old and edit.key not in self.owned
            if taken:
                self.shared.taken_over.add(edit.key)
            # Terraform destroys whatever a failed create leaves in state, so that gets no name that was there before.
            if edit.new and not (taken and self.call.prior is None):
                self.owned[edit.key] = edit.new
        if change_id is not None:
            operation = Operation(f"{self.zone.path}/changes/{change_id}", change)
            self.call.private["operation"] = {"verb": self.call.verb, "path": operation.path}
            writes.finish(self.call.api, operation, lambda: self.zone.progress(batch))
            del self.call.private["operation"]
        deleted = [edit for edit in batch if not edit.new]
        for edit in deleted:
            del self.owned[edit.key]
        if deleted and change_id is not None and self._latest is not None and change_id > self._latest + 1:
            self._restore(deleted, self._latest, change_id)

    def _start(self, batch: list[Edit]) -> tuple[list[Edit], Json]:
        """Send a change until Google accepts it, and decide it again before each resend."""
        keys, claims, api = {edit.key for edit in batch}, self.ownership.claims, self.call.api
        failure: ApiError | None = None

        def attempt() -> Json:
            nonlocal batch, failure
            while True:
                if failure:
                    if (made := self._find_made(batch)) is not None:
                        return made
                    refused, batch = batch, self._without_lost(self._edits(keys))
                    if batch == refused and not failure.transient:
                        raise failure
                try:
                    return self._send(batch) if batch else {}
                except ApiError as error:
                    failure = error
                    if error.transient or error.status not in _CONFLICTS:
                        raise

        api.deadline.sleep(0)
        try:
            change = with_retries(attempt, api.deadline)
        except ApiError as error:
            # The engine would take a 409 for a taken name, and any refusal for proof that nothing was written.
            if error.status == 409 or "unconfirmed" in claims:
                raise Problem(error.summary, error.detail) from None
            raise
        return batch, change

    def _send(self, batch: list[Edit]) -> Json:
        path, body, api = f"{self.zone.path}/changes", body_of(batch), self.call.api
        try:
            if change := api.send("POST", path, body):
                return change
            raise ApiError("POST", path, 200, None, "the reply was empty, and should have named a change.")
        except ApiError as error:
            earlier = self.ownership.claims.get("unconfirmed")
            if error.uncertain and not (earlier and earlier["digest"] == digest(body)):
                self.ownership.claims["unconfirmed"] = {
                    "digest": digest(body),
                    "after": self._latest,
                    "written": [edit.key for edit in batch if edit.new],
                    "created": [edit.key for edit in batch if not edit.old and edit.key not in self.owned],
                }
            raise
        finally:
            api.cloud.lists.invalidate()

    def _find_made(self, batch: list[Edit]) -> Json | None:
        """The change whose response was lost, if Google made it. It is empty if only the record sets tell."""
        sent = self.ownership.claims.get("unconfirmed")
        if not sent or sent["digest"] != digest(body_of(batch)):
            return None
        if sent["after"] is None:
            return {} if self.zone.progress(batch) is Progress.DONE else None
        found = self.ownership.find_unconfirmed()
        return None if found is None else {"id": found}

    def _restore(self, deleted: list[Edit], after: int, before: int) -> None:
        """Put back what another process took over between our last look at the history and our delete."""
        changes = self.shared.history.since(self.call.api, after)
        taken = {key for change in changes if change.id < before for key in change.written}
        taken -= {key for change in changes if change.id > before for key in change.written}
        if edits := [Edit(None, edit.old) for edit in deleted if edit.key in taken]:
            self.zone.change(edits)
