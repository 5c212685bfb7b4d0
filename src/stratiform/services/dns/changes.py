"""Reading a zone's record sets, and writing them through Cloud DNS's atomic changes."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import NamedTuple

from stratiform.cloud import ApiError, path_to
from stratiform.cloud.writes import Progress
from stratiform.engine import Call
from stratiform.schema import Method, Response
from stratiform.services.dns.spelling import canonical, same_values
from stratiform.values import Json, Value

CHANGE = Method("POST", "{self}/changes", Response.DNS_CHANGE)
"""A method of the zone. It makes all of its additions and deletions, or none."""


class Edit(NamedTuple):
    """One record set as it is and as it should be. None means that there is none."""

    old: Json | None
    new: Json | None

    @property
    def key(self) -> str:
        return key_of(self.new or self.old or {})


def key_of(record: Json) -> str:
    """What a record set is called in its zone: `NAME/TYPE`."""
    return f"{canonical(record['name'])}/{record['type']}"


def body_of(edits: list[Edit]) -> Json:
    body = {
        "additions": [edit.new for edit in edits if edit.new],
        "deletions": [settings(edit.old) for edit in edits if edit.old],
    }
    return {part: records for part, records in body.items() if records}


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

    def dns_name(self) -> str:
        return canonical(self._call.api.get(self.path)["dnsName"])

    def find(self, key: str) -> Json | None:
        name, _, record_type = key.rpartition("/")
        path = self.path + path_to("/rrsets/{name}/{type}", {"name": name, "type": record_type})
        return self._call.find(path, "rrsets")

    def find_all(self, keys: Collection[str]) -> dict[str, Json]:
        """Those of these record sets that exist. It lists the zone for as long as that is the shorter way."""
        missing, found = set(keys), {}
        try:
            if len(missing) > 1:
                listed = 0
                for pages, page in enumerate(self._call.api.pages(f"{self.path}/rrsets", "rrsets"), 1):
                    listed += len(page)
                    for record in page:
                        if (key := key_of(record)) in missing:
                            missing.remove(key)
                            found[key] = record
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
        return found | {key: live for key in sorted(missing) if (live := self.find(key))}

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
        self._call.write("POST", f"{self.path}/changes", body_of(edits), witness=lambda: self.progress(edits))

    def progress(self, edits: list[Edit]) -> Progress:
        return Progress.DONE if self.shows(edits) else Progress.NOT_SEEN

    def shows(self, edits: list[Edit]) -> bool:
        """Whether the record sets are as these edits leave them."""
        live = self.find_all([edit.key for edit in edits])
        return all(matches(edit.new, live.get(edit.key)) for edit in edits)


def is_zones_own(record: Json, dns_name: str) -> bool:
    """Cloud DNS makes these with the zone. They can be replaced, but not deleted."""
    return record["type"] in ("NS", "SOA") and canonical(record["name"]) == canonical(dns_name)


def matches(wanted: Json | None, live: Json | None) -> bool:
    if wanted is None or live is None:
        return wanted is live
    return (
        wanted.get("ttl", 0) == live.get("ttl", 0)
        and same_values(wanted["type"], wanted.get("rrdatas", []), live.get("rrdatas", []))
        and settings(wanted.get("routingPolicy")) == settings(live.get("routingPolicy"))
    )


def settings(value: Value) -> Value:
    """Without what Google adds to an object by itself."""
    if isinstance(value, dict):
        kept = {key: settings(item) for key, item in value.items() if key not in ("kind", "signatureRrdatas")}
        return {key: item for key, item in kept.items() if item and item != "none"}
    return [settings(item) for item in value] if isinstance(value, list) else value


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
