"""Finding a Compute Engine object in one zone or region, or in all of them."""

import json
from collections.abc import Iterable
from functools import partial
from itertools import islice

from stratiform.cloud import ApiError, path_to
from stratiform.cloud.paging import each_page
from stratiform.engine import Session
from stratiform.schema.spelling import last_segment, region_of
from stratiform.values import Json, Value, as_text

_ZONES_NAMED = 8
_MOST_PAGES = 20


def bare_name(value: Value) -> str:
    """The bare name in a name or a link, or "" if there is none to go by."""
    return last_segment(as_text(value)).strip(".").lower()


def find_everywhere(session: Session, project: str, collection: str, name: str) -> dict[str, Json]:
    """The objects of one name, by zone or region. Raises LookupError if the list is not whole."""
    path = path_to("projects/{project}/aggregated/{collection}", {"project": project, "collection": collection})
    query = {"filter": f"name = {json.dumps(name)}"}
    found: dict[str, Json] = {}
    for page in islice(each_page(partial(session.client("compute").look_up, path), query), _MOST_PAGES):
        if page.get("unreachables") or not page:
            break
        for place, group in (page.get("items") or {}).items():
            found |= {last_segment(place): item for item in group.get(collection) or () if item.get("name") == name}
        if not page.get("nextPageToken"):
            return found
    raise LookupError(collection)


def find_in(session: Session, project: str, scope: str, where: str, collection: str, name: str) -> Json | None:
    values = {"project": project, "where": where, "name": name}
    try:
        found: Json = session.client("compute").look_up(
            path_to(f"projects/{{project}}/{scope}/{{where}}/{collection}/{{name}}", values)
        )
    except ApiError as error:
        if error.not_found:
            return None
        raise
    return found


def nearest(zones: Iterable[str], where: str) -> str:
    region, continent = "-".join(where.split("-")[:2]), where.partition("-")[0]
    ranked = sorted(zones, key=lambda zone: (region_of(zone) != region, not zone.startswith(f"{continent}-"), zone))
    more = len(ranked) - _ZONES_NAMED
    return ", ".join(ranked[:_ZONES_NAMED]) + (f" and {more} more" if more > 0 else "")
