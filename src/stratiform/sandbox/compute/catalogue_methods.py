"""Serving the catalogue."""

from collections.abc import Callable, Iterable

from stratiform.sandbox.compute.catalogue import places
from stratiform.sandbox.compute.catalogue.accelerators import GPUS, accelerator_type
from stratiform.sandbox.compute.catalogue.disk_types import DISK_TYPES, disk_type
from stratiform.sandbox.compute.catalogue.machines import SHAPES, machine_type
from stratiform.sandbox.compute.catalogue.node_types import NODE_TYPES, node_type
from stratiform.sandbox.compute.lists import aggregated_list, plain_list, sorted_page
from stratiform.sandbox.compute.refusals import missing
from stratiform.sandbox.compute.service import SERVICE, ZONAL, check_place
from stratiform.sandbox.core import Filter, Json, Request, page_of


def _found(request: Request, document: Json | None) -> Json:
    if document is None:
        raise missing(request.path)
    return document


def _serve_places(noun: str, names: Iterable[str], find: Callable[[str, str], Json | None]) -> None:
    @SERVICE.get(f"projects/{{project}}/{noun}s/{{name}}")
    def get(request: Request) -> Json:
        return _found(request, find(request.project, request["name"]))

    @SERVICE.get(f"projects/{{project}}/{noun}s")
    def list_all(request: Request) -> Json:
        documents = (_found(request, find(request.project, name)) for name in names)
        return plain_list(request, noun, sorted_page(request, documents))


def _serve_zonal(noun: str, names: Iterable[str], find: Callable[[str, str, str], Json | None]) -> None:
    @SERVICE.get(f"{ZONAL}/{noun}s/{{name}}")
    def get(request: Request) -> Json:
        check_place(request)
        return _found(request, find(request.project, request["zone"], request["name"]))

    @SERVICE.get(f"{ZONAL}/{noun}s")
    def list_all(request: Request) -> Json:
        check_place(request)
        documents = (find(request.project, request["zone"], name) for name in names)
        return plain_list(request, noun, sorted_page(request, filter(None, documents)))

    @SERVICE.get(f"projects/{{project}}/aggregated/{noun}s")
    def aggregate(request: Request) -> Json:
        # There are tens of thousands of machine types in all, so only those that the page reaches are built.
        matches = Filter(request.query.get("filter", ""))
        wanted = [name for name in names if name == matches.required.get("name", name)]

        def build(key: Json) -> Json:
            return find(request.project, *key["name"].split("/")) or {}

        keys = ({"name": f"{zone}/{name}"} for zone in places.ZONES for name in wanted)
        found, token = page_of(request, keys, keep=lambda key: bool(document := build(key)) and matches(document))
        return aggregated_list(request, noun, ([build(key) for key in found], token))


_serve_places("region", places.REGIONS, places.region)
_serve_places("zone", places.ZONES, places.zone)
_serve_zonal("machineType", SHAPES, machine_type)
_serve_zonal("acceleratorType", GPUS, accelerator_type)
_serve_zonal("diskType", DISK_TYPES, disk_type)
_serve_zonal("nodeType", NODE_TYPES, node_type)
