"""Reading a zone's record sets, and writing them through Cloud DNS's atomic changes."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import NamedTuple

from stratiform.cloud import ApiError, path_to
from stratiform.cloud.writes import Progress
from stratiform.engine import Call
from stratiform.services.dns.spelling import canonical, same_values
from stratiform.values import Json, Value


class Edit(NamedTuple):
    """One record set as it is and as it should be. None means that there is none."""

    old: Json | None
    new: Json | None

    @property
    def subject(self) -> Json:
        return self.new or self.old or {}


class Size(NamedTuple):
    additions: int
    deletions: int
    data: int

    def within(self, limit: "Size") -> bool:
        return all(used <= most for used, most in zip(self, limit, strict=True))


_QUOTAS = ("rrsetAdditionsPerChange", "rrsetDeletionsPerChange", "totalRrdataSizePerChange")
_CAUTIOUS_LIMIT = Size(100, 100, 10_000)
"""A change up to this size is sent without asking for the project's quotas. It is also the limit if they are hidden."""


class Zone:
    """The zone that a call's resource is, or is in."""

    def __init__(self, call: Call) -> None:
        self._call = call
        name = call.state.get("managed_zone") or call.state["name"]
        self._project = path_to("projects/{project}", call.state)
        self.path = self._project + path_to("/managedZones/{managed_zone}", {"managed_zone": name})

    @property
    def taken_over(self) -> set[tuple[str, str]]:
        """The names and types that a resource has overwritten in this run, and that their old owner must not delete.

        With `create_before_destroy`, the old owner is the same resource, and its values are the same too.
        """
        return self._call.provider.cloud.memo.once(f"taken over in {self.path}", set)

    def dns_name(self) -> str:
        return canonical(self._call.api.get(self.path)["dnsName"])

    def find(self, name: str, record_type: str) -> Json | None:
        path = self.path + path_to("/rrsets/{name}/{type}", {"name": canonical(name), "type": record_type})
        return self._call.find(path, "rrsets")

    def find_all(self, names: Collection[str], record_type: str) -> dict[str, Json]:
        """Those of these canonical names that exist. It lists the zone for as long as that is the shorter way."""
        missing, found = set(names), {}
        try:
            if len(missing) > 1:
                listed = 0
                for pages, page in enumerate(self._call.api.pages(f"{self.path}/rrsets", "rrsets"), 1):
                    listed += len(page)
                    for record in page:
                        name = canonical(record.get("name", ""))
                        if record.get("type") == record_type and name in missing:
                            missing.remove(name)
                            found[name] = record
                    if pages >= len(missing):
                        break
                else:
                    # Every zone has an SOA record, so an empty list proves nothing.
                    if listed:
                        return found
        except ApiError as error:
            if error.not_found:
                return {}
            raise
        return found | {name: live for name in sorted(missing) if (live := self.find(name, record_type))}

    def batches(self, edits: list[Edit]) -> list[list[Edit]]:
        """As few changes as the project's quotas allow. A record's deletion and addition are never parted."""
        batches = list(_split(edits, _CAUTIOUS_LIMIT))
        if len(batches) > 1:
            with suppress(ApiError):
                quota = self._call.api.look_up(self._project).get("quota") or {}
                limit = Size(*(quota.get(key) or low for key, low in zip(_QUOTAS, _CAUTIOUS_LIMIT, strict=True)))
                return list(_split(edits, limit))
        return batches

    def change(self, edits: list[Edit]) -> None:
        """Make the edits, all or none."""

        def witness() -> Progress:
            # The change is atomic, so one record tells for all.
            probe = edits[0]
            live = self.find(probe.subject["name"], probe.subject["type"])
            return Progress.DONE if matches(probe.new, live) else Progress.NOT_SEEN

        body = {
            "additions": [edit.new for edit in edits if edit.new],
            "deletions": [_settings(edit.old) for edit in edits if edit.old],
        }
        self._call.write("POST", f"{self.path}/changes", {k: v for k, v in body.items() if v}, witness=witness)


def is_zones_own(record: Json, dns_name: str) -> bool:
    """Cloud DNS makes these with the zone. They can be replaced, but not deleted."""
    return record["type"] in ("NS", "SOA") and canonical(record["name"]) == canonical(dns_name)


def matches(wanted: Json | None, live: Json | None) -> bool:
    if wanted is None or live is None:
        return wanted is live
    return (
        wanted.get("ttl", 0) == live.get("ttl", 0)
        and same_values(wanted["type"], wanted.get("rrdatas", []), live.get("rrdatas", []))
        and _settings(wanted.get("routingPolicy")) == _settings(live.get("routingPolicy"))
    )


def _settings(value: Value) -> Value:
    """Without what Google adds to an object by itself."""
    if isinstance(value, dict):
        kept = {key: _settings(item) for key, item in value.items() if key not in ("kind", "signatureRrdatas")}
        return {key: item for key, item in kept.items() if item and item != "none"}
    return [_settings(item) for item in value] if isinstance(value, list) else value


def _split(edits: list[Edit], limit: Size) -> Iterator[list[Edit]]:
    batch: list[Edit] = []
    total = Size(0, 0, 0)
    for edit in edits:
        data = sum(len(value.encode()) for record in edit if record for value in record.get("rrdatas", ()))
        size = Size(edit.new is not None, edit.old is not None, data)
        total = Size(*map(sum, zip(total, size, strict=True)))
        if batch and not total.within(limit):
            yield batch
            batch, total = [], size
        batch.append(edit)
    if batch:
        yield batch
