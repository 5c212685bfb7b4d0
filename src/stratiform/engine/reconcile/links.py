"""Telling a short name from a link to an object of the same name in another project, region or zone.

A codec compares two values with no context, so it lets `default` match any link that ends in that name. Where that
would be wrong, the short name is written out in full before anything is compared.
"""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from stratiform.engine.identity import place_of
from stratiform.schema import Field, Resource, Scope
from stratiform.schema.spelling import relative
from stratiform.values import Path, State, Value, find_all

_PARTS = {"projects": "project", "regions": "region", "locations": "region", "zones": "zone"}


class Lookalike(NamedTuple):
    """A short name, and a link that ends in it although it is somewhere else."""

    path: Path
    short: str
    link: str
    full: str
    """The path that the short name stands for."""
    holder: Any
    """The block or the list that has the short name under `key`."""
    key: str | int

    def write_out(self) -> None:
        self.holder[self.key] = self.full


def lookalikes(resource: Resource, state: State, other: State, located: State) -> Iterator[Lookalike]:
    """The short names in `state` that resemble a link in `other`. `located` gives the resource's own place."""
    # Not the provider's region or zone, which may have changed since the object was created.
    place = place_of(located)
    for field in resource.links:
        links = [text for _, _, _, _, text in _texts(field, other) if relative(text).startswith("projects/")]
        for block, path, holder, key, short in _texts(field, state) if links else ():
            assert field.codec.place
            own = field.codec.place(Scope(state, block, place))
            for link in links:
                if (full := _in_own_place(relative(short), relative(link), own)) not in (None, relative(link)):
                    yield Lookalike(path, short, link, str(full), holder, key)
                    break


def _texts(field: Field, state: State) -> Iterator[tuple[State, Path, Value, str | int, str]]:
    for block, path in find_all(state, field.path):
        value = block[field.name]
        if isinstance(value, list):
            yield from ((block, (*path, n), value, n, item) for n, item in enumerate(value) if isinstance(item, str))
        elif value and isinstance(value, str):
            yield block, path, block, field.name, value


def _in_own_place(short: str, link: str, place: Mapping[str, str]) -> str | None:
    """The link as it would be if the parts that the short name leaves out were the resource's own."""
    if short.startswith("projects/") or not link.endswith(f"/{short}"):
        return None

    def own(segment: re.Match[str]) -> str:
        theirs, ours = segment[2], place.get(_PARTS[segment[1]])
        # A project's number cannot be compared with its id, and a global resource is in no region.
        comparable = ours and "global" not in (ours, theirs) and ours.isdigit() == theirs.isdigit()
        return f"{segment[1]}/{ours if comparable else theirs}/"

    return re.sub(rf"\b({'|'.join(_PARTS)})/([^/]+)/", own, link.removesuffix(short)) + short
