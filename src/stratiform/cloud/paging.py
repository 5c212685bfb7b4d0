"""The pages of a list, which all of Google's APIs link in the same way."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from stratiform.values import Json


def each_page(read: Callable[[dict[str, Any]], Json], query: Mapping[str, Any]) -> Iterator[Json]:
    """`read` is given each page's query. A page is not read until it is asked for."""
    page = read({**query})
    yield page
    while token := page.get("nextPageToken"):
        page = read({**query, "pageToken": token})
        yield page
