"""Cloud Routers, with their NAT gateways."""

from collections.abc import Iterable

from stratiform.sandbox.compute.addresses import ADDRESSES
from stratiform.sandbox.compute.links import resolve, scope_of
from stratiform.sandbox.compute.networks import network_link
from stratiform.sandbox.compute.refusals import bad_field, required
from stratiform.sandbox.compute.resources import Resources
from stratiform.sandbox.compute.service import REGIONAL
from stratiform.sandbox.compute.subnetworks import choose_subnetwork
from stratiform.sandbox.core import Json, World

_NAT_DEFAULTS = {"type": "PUBLIC", "endpointTypes": ["ENDPOINT_TYPE_VM"], "enableEndpointIndependentMapping": False}


class Routers(Resources):
    fixed = ("network",)

    def fill(self, world: World, name: str, body: Json, old: Json | None) -> None:
        body["network"] = network_link(world, name, body)
        body.setdefault("encryptedInterconnectRouter", False)
        if body.get("bgp"):
            body["bgp"] = {"advertiseMode": "DEFAULT", "keepaliveInterval": 20, **body["bgp"]}
        names = [nat.get("name") for nat in body.get("nats", [])]
        if None in names or len(set(names)) < len(names):
            raise bad_field("nats", names, "Each NAT needs a name of its own.")
        for index, nat in enumerate(body.get("nats", [])):
            _fill_nat(world, scope_of(name), body["network"], nat, f"nats[{index}]")

    def uses(self, body: Json) -> Iterable[str]:
        yield body["network"]
        for nat in body.get("nats", []):
            yield from nat.get("natIps", []) + nat.get("drainNatIps", [])
            yield from (subnetwork["name"] for subnetwork in nat.get("subnetworks", []))


def _fill_nat(world: World, region: str, network: str, nat: Json, field: str) -> None:
    nat |= {**_NAT_DEFAULTS, **nat}
    # Google's provider sends this, but it is no field of the API.
    nat.pop("initialNatIps", None)
    if not nat.keys() & {"sourceSubnetworkIpRangesToNat", "sourceSubnetworkIpRangesToNat64"}:
        raise required(f"{field}.sourceSubnetworkIpRangesToNat")
    if nat.get("natIpAllocateOption") == "AUTO_ONLY":
        nat.setdefault("autoNetworkTier", "PREMIUM")
    for key in nat.keys() & {"natIps", "drainNatIps"}:
        paths = [resolve(reference, region, "addresses", f"{field}.{key}") for reference in nat[key]]
        nat[key] = [ADDRESSES.find(world, path)["selfLink"] for path in paths]
    for subnetwork in nat.get("subnetworks", []):
        choice = {"network": network, "subnetwork": subnetwork.get("name", "")}
        subnetwork["name"] = choose_subnetwork(world, region, choice, field)["selfLink"]


ROUTERS = Routers("router", REGIONAL).serve("create", "get", "list", "aggregate", "patch", "update", "delete")
