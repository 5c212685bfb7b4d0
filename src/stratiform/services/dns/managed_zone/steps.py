"""The writes of a zone that are more than the declared request."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from stratiform.cloud import ApiError
from stratiform.engine import Lookup, PatchRequest, Transition
from stratiform.engine.steps import Delete, Expansion, Step, Steps
from stratiform.services.dns.changes import Edit, Zone, body_of, is_zones_own
from stratiform.services.dns.checks import listed
from stratiform.services.dns.managed_zone.methods import CHANGE
from stratiform.values import Json, Problem, as_text


def put(request: PatchRequest) -> Steps:
    """Keep a forwarding that has only outbound endpoints. No configuration can write one, so state leaves it out."""

    def body(live: Json) -> Json:
        whole, forwarding = request.body(live), live.get("forwardingConfig", {})
        if forwarding.get("outboundEndpoints") and not forwarding.get("targetNameServers"):
            whole["forwardingConfig"] = forwarding | whole.get("forwardingConfig", {})
        return whole

    return [request.step()._replace(body=body)]


def delete(zone: Transition) -> Steps:
    """Google deletes a zone only once it holds no records but its own."""
    emptying = [Expansion("delete its records", _delete_records)] if zone.planned["force_destroy"] else []
    return [*emptying, Delete(explain=_explain_not_empty)]


def _delete_records(lookup: Lookup) -> Iterator[Step]:
    zone = Zone(lookup)

    def done(batch: list[Edit], _: Json) -> bool:
        return zone.shows(batch)

    for batch in zone.batches([Edit(record, None) for record in _records(lookup)]):
        yield Step(CHANGE, "delete records", body_of(batch), done=partial(done, batch), skip_if_done=False)


def _explain_not_empty(lookup: Lookup, failure: Problem) -> Problem | None:
    if not isinstance(failure, ApiError) or "containerNotEmpty" not in failure.reasons:
        return None
    names = ""
    with suppress(ApiError):
        names = ": " + listed([f"{record['name']} ({record['type']})" for record in _records(lookup)])
    detail = (
        f"{failure.detail}\n\nIt holds records besides its own NS and SOA{names}\n\n"
        "Delete them, or set `force_destroy = true` and apply that first. If this configuration manages them, "
        "take their `managed_zone` from this resource's `id`, so that they are deleted before it."
    )
    return Problem("The zone still holds records", detail)


def _records(lookup: Lookup) -> list[Json]:
    """The record sets that keep the zone from being deleted."""
    records = lookup.api.items(f"{lookup.path}/rrsets", "rrsets")
    return [record for record in records if not is_zones_own(record, as_text(lookup.state["dns_name"]))]
