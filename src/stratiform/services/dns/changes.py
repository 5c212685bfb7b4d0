"""Reading a zone's record sets, and making the bodies of Cloud DNS's atomic changes."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from stratiform.cloud import ApiError, path_to
from stratiform.engine import Lookup
from stratiform.schema import Method, Response
from stratiform.services.dns.codecs import canonical, same_values
from stratiform.values import Json, Value, as_text, known

CHANGE = Method("POST", "projects/{project}/managedZones/{managed_zone}/changes", Response.DNS_CHANGE)
"""The one method that creates, updates and deletes record sets. It makes all of its edits, or none."""


class Edit(NamedTuple):
    """One record set as it is and as it should be. None means that there is none."""

    old: Json | None
    new: Json | None

    @property
    def key(self) -> str:
        return key_of(self.new or self.old or {})


def key_of(record: Mapping[str, Value]) -> str:
    """What a record set is called in its zone: `NAME/TYPE`."""
    return f"{canonical(as_text(record['name']))}/{record['type']}"


def body_of(edits: list[Edit]) -> Json:
    body = {
        "additions": [edit.new for edit in edits if edit.new],
        "deletions": [settings(edit.old) for edit in edits if edit.old],
    }
    return Json({part: records for part, records in body.items() if records})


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
    """The zone that a resource is, or is in."""

    def __init__(self, lookup: Lookup) -> None:
        self._lookup = lookup
        self._place = {
            "project": lookup.state["project"],
            "zone": lookup.state.get("managed_zone") or lookup.state["name"],
        }

    @property
    def path(self) -> str:
        return path_to("projects/{project}/managedZones/{zone}", self._place)

    def at_plan(self) -> Json:
        """The zone, read once in a run. It is empty while the zone's name or project is unknown."""
        return Json(self._lookup.api.look_up(self.path) if known(self._place) else {})

    def dns_name(self) -> str:
        return canonical(self._lookup.api.get(self.path)["dnsName"])

    def find(self, key: str) -> Json | None:
        name, _, record_type = key.rpartition("/")
        path = self.path + path_to("/rrsets/{name}/{type}", {"name": name, "type": record_type})
        return self._lookup.find(path, self._lookup.resource.listed_as, self._lookup.resource.listed_by)

    def find_all(self, keys: Collection[str]) -> dict[str, Json]:
        """Those of these record sets that exist. It lists the zone for as long as that is the shorter way."""
        missing, found = set(keys), {}
        try:
            if len(missing) > 1:
                listed = 0
                for pages, page in enumerate(self._lookup.api.pages(f"{self.path}/rrsets", "rrsets"), 1):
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
                quota = self._lookup.api.look_up(path_to("projects/{project}", self._place)).get("quota") or {}
                limit = Size(*(quota.get(key) or low for key, low in zip(_QUOTAS, _CAUTIOUS_LIMIT, strict=True)))
                return list(_split(edits, limit))
        return batches

    def shows(self, edits: list[Edit]) -> bool:
        """Whether the record sets are as these edits leave them."""
        live = self.find_all([edit.key for edit in edits])
        return all(matches(edit.new, live.get(edit.key)) for edit in edits)


def is_zones_own(record: Json, dns_name: str) -> bool:
    """Whether it is the NS or SOA record set that came with the zone. These can be replaced, but not deleted."""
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
    """An object without what Google adds to it by itself."""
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
