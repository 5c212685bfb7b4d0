"""Static addresses, internal and external."""

from collections.abc import Iterable

from stratiform.sandbox.compute.allocation import (
    EXTERNAL,
    EXTERNAL_POOL,
    Pool,
    held_tag,
    holder,
    reservation,
    reserved_tag,
)
from stratiform.sandbox.compute.links import scope_of
from stratiform.sandbox.compute.ranges import parse_address
from stratiform.sandbox.compute.refusals import bad_field
from stratiform.sandbox.compute.resources import Resources, users_of
from stratiform.sandbox.compute.service import REGIONAL
from stratiform.sandbox.compute.subnetworks import choose_subnetwork
from stratiform.sandbox.core import Json, Request, Row, World


def _space(address: Json) -> str:
    return str(address.get("subnetwork", EXTERNAL))


class Addresses(Resources):
    labelled = True

    def fill(self, world: World, name: str, body: Json, old: Json | None) -> None:
        if old:
            return
        body.setdefault("networkTier", "PREMIUM")
        is_internal = body.setdefault("addressType", "EXTERNAL") == "INTERNAL"
        if is_internal:
            body.setdefault("purpose", "GCE_ENDPOINT")
        if is_internal or body.get("ipVersion") == "IPV6":
            _place_in_subnetwork(world, name, body)
        elif "subnetwork" in body:
            raise bad_field("subnetwork", body["subnetwork"], "An external IPv4 address has no subnetwork.")
        else:
            body["address"] = str(parse_address(body.get("address") or EXTERNAL_POOL.allocate(world), "address"))
        if other := reservation(world, _space(body), body["address"]):
            raise bad_field("address", body["address"], f"It is already reserved by '{other.name}'.")

    def uses(self, body: Json) -> Iterable[str]:
        return [body["subnetwork"]] if "subnetwork" in body else []

    def tags(self, name: str, body: Json) -> Iterable[str]:
        return [*super().tags(name, body), reserved_tag(_space(body), body["address"])]

    def view(self, world: World, row: Row) -> Json:
        users = users_of(world, held_tag(_space(row.body), row.body["address"])) or users_of(world, f"uses:{row.name}")
        return {**row.body, "status": "IN_USE" if users else "RESERVED", **users}

    def check_delete(self, request: Request, name: str, body: Json) -> None:
        super().check_delete(request, name, body)
        if user := holder(request.world, _space(body), body["address"]):
            raise self.in_use(name, user)


def _place_in_subnetwork(world: World, name: str, body: Json) -> None:
    subnetwork = choose_subnetwork(world, scope_of(name), body, "address")
    field = "ipv6CidrRange" if body.get("ipVersion") == "IPV6" else "ipCidrRange"
    if field not in subnetwork:
        raise bad_field("subnetwork", subnetwork["selfLink"], "It has no range of that IP version.")
    pool = Pool.of(subnetwork, field)
    body["subnetwork"] = subnetwork["selfLink"]
    if "address" in body:
        # Reserving an address that a VM holds makes it static.
        user = holder(world, pool.space, body["address"]) or name
        body["address"] = pool.check(world, body["address"], "address", user)
    else:
        body["address"] = pool.allocate(world)
    if pool.block.version == 6:
        body["prefixLength"] = 96


ADDRESSES = Addresses("address", REGIONAL, "addresses").serve("create", "get", "list", "aggregate", "delete")
