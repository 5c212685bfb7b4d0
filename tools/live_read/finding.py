"""Finding a project's objects of a resource type, from the REST path in its declaration."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from stratiform.cloud import ApiError, Cloud, path_to
from stratiform.schema import Resource
from stratiform.values import Json, dig

_PLACEHOLDER = r"\{(\w+)\}"
# A `stratiform_dns_records` is all of a zone's record sets of one type, and has no collection of its own.
_STANDS_FOR = {"records": "rrsets"}


class Found(NamedTuple):
    resource: Resource
    id: str
    body: Json | None
    """The object as it was listed, or None if the type stands for several objects."""


class Finder:
    def __init__(self, cloud: Cloud, project: str, regions: list[str]) -> None:
        self._cloud = cloud
        self._project = project
        self._chosen = regions
        self.unlisted: dict[str, ApiError] = {}
        """The collections that Google would not list, by path."""

    def find(self, resource: Resource) -> Iterator[Found]:
        """Lists no more than the caller takes."""
        template, collection, names = re.fullmatch(r"(.*)/(\w+)((?:/\{\w+\})+)", resource.path).groups()
        seen = set()
        for where, item in self._objects(resource.service, template, _STANDS_FOR.get(collection, collection)):
            own = {name: dig(item, resource.by_path[name].api or name) for name in re.findall(_PLACEHOLDER, names)}
            # Some APIs give the whole path as the name.
            id_ = resource.path.format_map(
                where | {name: value.split(f"/{collection}/")[-1] for name, value in own.items()}
            )
            # The default network has a subnet in every region, and they are all alike.
            key = "default" if id_.endswith("/subnetworks/default") else id_
            if key not in seen:
                seen.add(key)
                yield Found(resource, id_, None if collection in _STANDS_FOR else item)

    def _objects(self, service: str, template: str, collection: str) -> Iterator[tuple[dict[str, str], Json]]:
        """Each object of a collection, with the values of the placeholders in its parent's path."""
        if service == "compute" and (scope := re.search(r"(zones|regions)/\{(\w+)\}$", template)):
            for item in self._list(service, f"projects/{{project}}/aggregated/{collection}", {}):
                place = re.search(rf"/{scope[1]}/([^/]+)/", item["selfLink"])
                if place and (not self._chosen or re.sub("-[a-z]$", "", place[1]) in self._chosen):
                    yield {"project": self._project, scope[2]: place[1]}, item
            return
        for where in self._parents(service, template):
            for item in self._list(service, f"{template}/{collection}", where):
                yield where, item

    def _parents(self, service: str, template: str) -> Iterator[dict[str, str]]:
        name = re.findall(_PLACEHOLDER, template)[-1]
        if name == "project":
            yield {"project": self._project}
        elif name in ("region", "location"):
            yield from ({"project": self._project, name: region} for region in self._regions)
        else:
            above, collection, _ = template.rsplit("/", 2)
            yield from (where | {name: item["name"]} for where, item in self._objects(service, above, collection))

    @cached_property
    def _regions(self) -> list[str]:
        return self._chosen or [item["name"] for item in self._list("compute", "projects/{project}/regions", {})]

    def _list(self, service: str, template: str, where: dict[str, str]) -> Iterator[Json]:
        path, query = path_to(template, {"project": self._project} | where), {}
        try:
            while True:
                page = self._cloud.client(service).get(path, query)
                # An aggregated list holds one list for each zone or region.
                for part in page.get("items", {}).values() if "/aggregated/" in path else [page]:
                    lists = (value for value in part.values() if isinstance(value, list))
                    yield from (item for items in lists for item in items if isinstance(item, dict))
                if not page.get("nextPageToken"):
                    return
                query = {"pageToken": page["nextPageToken"]}
        except ApiError as error:
            if error.status in (0, 401):
                raise
            self.unlisted[path] = error
