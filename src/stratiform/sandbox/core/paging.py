"""Lists, a page at a time. A token holds the last name served, so writes between pages skip and repeat nothing."""

import base64
from collections.abc import Callable, Iterable

from stratiform.sandbox.core.errors import invalid
from stratiform.sandbox.core.filters import Filter
from stratiform.sandbox.core.request import Request
from stratiform.sandbox.core.store import Json, Row

Page = tuple[list[Json], str | None]
_MARK = "after "


def page(
    request: Request,
    kind: str,
    parent: str | None = None,
    *,
    prefix: str = "",
    tag: str | None = None,
    view: Callable[[Row], Json] = lambda row: row.body,
    keep: Callable[[Json], bool] | None = None,
) -> Page:
    """A page of stored objects, and the next page's token. `keep` defaults to the request's `filter`."""
    rows = request.store.rows(kind, parent, prefix=prefix, tag=tag, after=_position(request))
    return _fill(request, ((row.name, view(row)) for row in rows), keep)


def page_of(
    request: Request, items: Iterable[Json], *, key: str = "name", keep: Callable[[Json], bool] | None = None
) -> Page:
    """The same for objects that are not in the store, such as a catalogue."""
    after = _position(request)
    return _fill(
        request, ((one[key], one) for one in sorted(items, key=lambda one: one[key]) if one[key] > after), keep
    )


def page_after(request: Request, items_after: Callable[[str], Iterable[tuple[str, Json]]]) -> Page:
    """The same for a list in an order of its own. The function gives the positions and items after a position."""
    return _fill(request, items_after(_position(request)), lambda _: True)


def listing(field: str, found: Page, **others: object) -> Json:
    """A list response. As with Google, an empty list is left out."""
    items, token = found
    return {**others, **({field: items} if items else {}), **({"nextPageToken": token} if token else {})}


def _fill(request: Request, named: Iterable[tuple[str, Json]], keep: Callable[[Json], bool] | None) -> Page:
    largest = request.service.page_size
    size = min(request.integer("pageSize") or request.integer("maxResults") or largest, largest)
    keep = keep or Filter(request.query.get("filter", ""))
    items: list[Json] = []
    last = ""
    for name, item in named:
        if keep(item):
            if len(items) == size:
                return items, base64.urlsafe_b64encode((_MARK + last).encode()).decode()
            items.append(item)
            last = name
    return items, None


def _position(request: Request) -> str:
    if not (token := request.query.get("pageToken")):
        return ""
    try:
        position = base64.urlsafe_b64decode(token).decode()
    except ValueError:
        position = ""
    if not position.startswith(_MARK):
        raise invalid(f"Invalid value for pageToken: '{token}'.")
    return position.removeprefix(_MARK)
