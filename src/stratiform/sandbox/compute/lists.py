"""The envelopes and the ordering of Compute's lists."""

from collections.abc import Iterable

from stratiform.sandbox.compute.links import scope_of, url
from stratiform.sandbox.core import Json, Request, invalid, listing, page_of
from stratiform.sandbox.core.paging import Page

_NEWEST_FIRST = "creationTimestamp desc"


def plain_list(request: Request, noun: str, found: Page) -> Json:
    return listing("items", found, kind=f"compute#{noun}List", id=request.path, selfLink=url(request.path))


def aggregated_list(request: Request, noun: str, found: Page) -> Json:
    items, token = found
    field = request.path.rpartition("/")[2]
    scopes: Json = {}
    for item in items:
        scope = scope_of(item["selfLink"]).split("/", 2)[2]
        scopes.setdefault(scope, {}).setdefault(field, []).append(item)
    # gcloud crashes when `items` is left out.
    return plain_list(request, f"{noun}Aggregated", ([], token)) | {"items": scopes}


def wants_newest_first(request: Request) -> bool:
    order = request.query.get("orderBy", "")
    if order not in ("", "name", _NEWEST_FIRST):
        raise invalid(f"Invalid value for field 'orderBy': '{order}'. Sort by 'name' or '{_NEWEST_FIRST}'.")
    if order and request.query.get("filter"):
        raise invalid("Specifying both a list filter and a sort order is not supported.")
    return order == _NEWEST_FIRST


def sorted_page(request: Request, items: Iterable[Json]) -> Page:
    """A page of objects that are all in memory, in the order that the request asks for."""
    if not wants_newest_first(request):
        return page_of(request, items)
    ordered = sorted(items, key=lambda item: item.get("creationTimestamp") or item["insertTime"], reverse=True)
    ranks, token = page_of(request, ({"name": f"{rank:09}"} for rank in range(len(ordered))))
    return [ordered[int(rank["name"])] for rank in ranks], token
