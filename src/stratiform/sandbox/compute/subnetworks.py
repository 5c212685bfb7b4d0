"""Subnetworks."""

from collections.abc import Iterable
from ipaddress import IPv4Network, IPv6Network, ip_network

from stratiform.sandbox.compute.catalogue.places import REGIONS
from stratiform.sandbox.compute.links import expand, global_scope, last, path_of, resolve, scope_of, url
from stratiform.sandbox.compute.networks import (
    NETWORKS,
    ROUTES,
    add_route,
    automatic_subnetwork,
    is_automatic,
    network_link,
    part_of,
    route_name,
    subnetworks_of,
)
from stratiform.sandbox.compute.ranges import Range, contains, parse_range, respelled, spell
from stratiform.sandbox.compute.refusals import bad_field, check_fingerprint, in_use, required
from stratiform.sandbox.compute.resources import Resources
from stratiform.sandbox.compute.service import REGIONAL
from stratiform.sandbox.core import Deferred, Json, Request, World, fingerprint, invalid, step

PROXY_PURPOSES = ("REGIONAL_MANAGED_PROXY", "GLOBAL_MANAGED_PROXY", "INTERNAL_HTTPS_LOAD_BALANCER")
_AUTOMATIC_SPACE = IPv4Network("10.128.0.0/9")
# Internal ranges belong to an API that the sandbox lacks, so a range that names one is taken from here.
_RESERVED_SPACE = IPv4Network("100.64.0.0/10")
# The documentation prefix, so that no address here reaches a real host.
_EXTERNAL_IPV6 = IPv6Network("2001:db8::/32")
_IPV6_FIELDS = ("ipv6AccessType", "ipv6CidrRange", "internalIpv6Prefix", "externalIpv6Prefix", "ipv6GceEndpoint")
_LOG_DEFAULTS = {"aggregationInterval": "INTERVAL_5_SEC", "flowSampling": 0.5, "metadata": "EXCLUDE_ALL_METADATA"}


def ranges_of(subnetwork: Json) -> list[Json]:
    """Whatever has an IPv4 `ipCidrRange`: the subnetwork itself, unless it is IPv6 only, and its secondary ranges."""
    primary = [] if subnetwork.get("stackType") == "IPV6_ONLY" else [subnetwork]
    return [*primary, *secondary_ranges(subnetwork, 4)]


def secondary_ranges(subnetwork: Json, version: int) -> list[Json]:
    ranges = subnetwork.get("secondaryIpRanges", [])
    return [one for one in ranges if (one.get("ipVersion") == "IPV6") == (version == 6)]


def range_tag(subnetwork: str, range_name: str) -> str:
    """Carried by a VM with an alias in that range. The primary range's name is empty."""
    return f"alias:{path_of(subnetwork)}:{range_name}"


class Subnetworks(Resources):
    fixed = ("network", "description", "reservedInternalRange", "resolveSubnetMask")

    def fill(self, world: World, name: str, body: Json, old: Json | None) -> None:
        body["network"] = network_link(world, name, body)
        network = NETWORKS.find(world, body["network"])
        body.setdefault("privateIpGoogleAccess", False)
        body.setdefault("privateIpv6GoogleAccess", "DISABLE_GOOGLE_ACCESS")
        if body.setdefault("purpose", "PRIVATE") in PROXY_PURPOSES:
            if "role" not in body:
                raise required("role")
            body["state"] = "READY"
        else:
            body.setdefault("stackType", "IPV4_ONLY")
        if "ipCollection" in body:
            body["ipCollection"] = url(expand(body["ipCollection"], scope_of(name), "publicDelegatedPrefixes"))
        # The ranges that a new auto-mode network starts with are known not to overlap.
        if old or not _is_as_generated(network, name, body):
            _fill_ranges(world, name, body, network)
        if "ipCidrRange" in body:
            body["gatewayAddress"] = str(ip_network(body["ipCidrRange"])[1])
        _fill_ipv6(world, body, network)
        _fill_secondary_ipv6(world, name, body, old, network)
        _fill_logging(body)
        body["fingerprint"] = fingerprint({**body, "fingerprint": None})

    def patched(self, request: Request, old: Json) -> Json:
        check_fingerprint(request.body.get("fingerprint"), old["fingerprint"], "subnetwork")
        new = super().patched(request, old)
        if new.get("ipCidrRange") != old.get("ipCidrRange"):
            raise bad_field("ipCidrRange", new.get("ipCidrRange"), "Use expandIpCidrRange to change it.")
        _keep_secondary_addresses(old, new)
        before, after = ({one.get("rangeName", "") for one in body.get("secondaryIpRanges", [])} for body in (old, new))
        if before - after and after - before:
            raise invalid("Cannot add and remove secondary IP ranges in the same request.")
        for range_name in before - after:
            if users := request.store.tagged(range_tag(old["selfLink"], range_name), limit=1):
                raise in_use(path_of(old["selfLink"]), users[0].name)
        return new

    def save(self, world: World, name: str, body: Json) -> Json:
        if "ipCidrRange" in body:
            route = {"destRange": body["ipCidrRange"], "nextHopNetwork": body["network"], "priority": 0}
            description = f"Default local route to the subnetwork {body['ipCidrRange']}."
            add_route(world, body["network"], body["id"], {"description": description, **route})
        return super().save(world, name, body)

    def tags(self, name: str, body: Json) -> Iterable[str]:
        return [*super().tags(name, body), part_of(body["network"])]

    def check_delete(self, request: Request, name: str, body: Json) -> None:
        super().check_delete(request, name, body)
        if is_automatic(NETWORKS.find(request.world, body["network"]), body):
            raise invalid(f"Cannot delete '{name}', an automatic subnetwork of an auto mode network.")

    def removal(self, name: str) -> Deferred:
        return _remove(name)


def _keep_secondary_addresses(old: Json, new: Json) -> None:
    """A secondary range that stays keeps its addresses. A patch that gives it others is refused."""
    present = {one["rangeName"]: one["ipCidrRange"] for one in old.get("secondaryIpRanges", [])}
    for index, one in enumerate(new.get("secondaryIpRanges", [])):
        addresses = present.get(one.get("rangeName"))
        if addresses and respelled(one.setdefault("ipCidrRange", addresses)) != respelled(addresses):
            field = f"secondaryIpRanges[{index}].ipCidrRange"
            raise bad_field(field, one["ipCidrRange"], f"Existing secondary range cannot be modified: {addresses}.")


def _is_as_generated(network: Json, name: str, body: Json) -> bool:
    usual = REGIONS[last(scope_of(name))].automatic_range
    return is_automatic(network, body) and body.get("ipCidrRange") == usual


def _fill_ranges(world: World, name: str, body: Json, network: Json) -> None:
    taken: dict[Range, str] = {
        ip_network(one["ipCidrRange"]): row.name
        for row in subnetworks_of(world, body["network"])
        if row.name != name
        for one in ranges_of(row.body)
    }
    names = [one.get("rangeName") for one in body.get("secondaryIpRanges", [])]
    if None in names or len(set(names)) < len(names):
        raise bad_field("secondaryIpRanges", names, "Each range needs a name of its own.")
    if body.get("stackType") == "IPV6_ONLY" and "ipCidrRange" in body:
        raise bad_field("ipCidrRange", body["ipCidrRange"], "An IPv6-only subnetwork has no IPv4 range.")
    # Ranges that give their addresses come first, so that the others are taken from what is left.
    for one in sorted(ranges_of(body), key=lambda one: "ipCidrRange" not in one):
        field = "ipCidrRange" if one is body else "secondaryIpRanges.ipCidrRange"
        if "ipCidrRange" not in one:
            if "reservedInternalRange" not in one:
                raise required(field)
            free = (block for block in _RESERVED_SPACE.subnets(new_prefix=24) if not any(map(block.overlaps, taken)))
            one["ipCidrRange"] = str(next(free, _RESERVED_SPACE))
        block = parse_range(one["ipCidrRange"], field)
        if not 4 <= block.prefixlen <= 29:
            raise bad_field(field, block, "The prefix length must be from 4 to 29.")
        if network["autoCreateSubnetworks"] and not is_automatic(network, body) and block.overlaps(_AUTOMATIC_SPACE):
            raise bad_field(field, block, f"In an auto mode network it cannot overlap {_AUTOMATIC_SPACE}.")
        if clash := next((other for other in taken if other.overlaps(block)), None):
            raise invalid(f"Invalid IPCidrRange: {block} conflicts with {clash} of subnetwork '{taken[clash]}'.")
        taken[block] = name


def _fill_ipv6(world: World, body: Json, network: Json) -> None:
    if body.get("stackType", "IPV4_ONLY") == "IPV4_ONLY":
        for field in _IPV6_FIELDS:
            body.pop(field, None)
        return
    if "ipv6AccessType" not in body:
        raise required("ipv6AccessType")
    is_internal = body["ipv6AccessType"] == "INTERNAL"
    if is_internal and "internalIpv6Range" not in network and "ipCollection" not in body:
        raise bad_field("ipv6AccessType", "INTERNAL", "The network must have enableUlaInternalIpv6 set.")
    field = "internalIpv6Prefix" if is_internal else "externalIpv6Prefix"
    body.pop("externalIpv6Prefix" if is_internal else "internalIpv6Prefix", None)
    if field not in body:
        body[field] = _next_prefix(world, network.get("internalIpv6Range") if is_internal else None)
    body[field] = body["ipv6CidrRange"] = spell(parse_range(body[field], field, version=6))
    if not is_internal:
        body["ipv6GceEndpoint"] = "VM_ONLY" if "ipCollection" in body else "VM_AND_FR"


def _next_prefix(world: World, internal_range: str | None) -> str:
    """A new /64 of a network's internal range, or else an external one."""
    space = ip_network(internal_range or _EXTERNAL_IPV6)
    number = world.store.next(f"prefixes:{space}") % 2 ** (64 - space.prefixlen)
    return f"{space[number << 64]}/64"


def _fill_secondary_ipv6(world: World, name: str, body: Json, old: Json | None, network: Json) -> None:
    """A range comes from the network's internal range, or from the delegated prefix that `ipCollection` names."""
    ranges, field = secondary_ranges(body, 6), "secondaryIpRanges.ipCidrRange"
    if not ranges:
        return
    present = {one["rangeName"] for one in secondary_ranges(old or {}, 6)}
    others = [row.body for row in subnetworks_of(world, body["network"]) if row.name != name]
    taken = {one["ipCidrRange"] for other in others for one in secondary_ranges(other, 6)}
    taken |= {one["ipv6CidrRange"] for one in [body, *others] if "ipv6CidrRange" in one}
    for one in ranges:
        if "reservedInternalRange" in one:
            raise bad_field("secondaryIpRanges.reservedInternalRange", one["reservedInternalRange"], "Must be IPv4.")
        if "ipCollection" in one:
            one["ipCollection"] = url(expand(one["ipCollection"], scope_of(name), "publicDelegatedPrefixes"))
        elif "ipCidrRange" in one and one["rangeName"] not in present:
            raise bad_field(field, one["ipCidrRange"], "An IPv6 range can be given only with an ipCollection.")
        elif "internalIpv6Range" not in network:
            raise bad_field("secondaryIpRanges.ipVersion", "IPV6", "The network must have enableUlaInternalIpv6 set.")
        if "ipCidrRange" not in one:
            one["ipCidrRange"] = _next_prefix(world, None if "ipCollection" in one else network["internalIpv6Range"])
        block = parse_range(one["ipCidrRange"], field, version=6)
        if block.prefixlen != 64 or spell(block) in taken:
            raise bad_field(field, block, "An IPv6 range must be a /64 that the network does not use yet.")
        one["ipCidrRange"] = spell(block)
        taken.add(spell(block))


def _fill_logging(body: Json) -> None:
    if "logConfig" not in body and "enableFlowLogs" not in body:
        return
    logs = {"enable": body.get("enableFlowLogs", False), **body.get("logConfig", {})}
    if not 0 <= logs.get("flowSampling", 0) <= 1:
        raise bad_field("logConfig.flowSampling", logs["flowSampling"], "Must be from 0 to 1.")
    if logs.get("metadata") != "CUSTOM_METADATA":
        logs.pop("metadataFields", None)
    body["enableFlowLogs"] = logs["enable"]
    body["logConfig"] = {**_LOG_DEFAULTS, **logs} if logs["enable"] else logs


SUBNETWORKS = Subnetworks("subnetwork", REGIONAL).serve("create", "get", "list", "aggregate", "patch", "delete")


@SUBNETWORKS.edit("expandIpCidrRange")
def expand_range(request: Request, subnetwork: Json) -> None:
    wider = parse_range(request.body.get("ipCidrRange", ""), "ipCidrRange")
    present = subnetwork.get("ipCidrRange")
    if present in (None, str(wider)) or not contains(wider, ip_network(subnetwork["ipCidrRange"])):
        raise bad_field("ipCidrRange", wider, f"The new range must be larger than, and contain, {present}.")
    subnetwork["ipCidrRange"] = str(wider)


@SUBNETWORKS.edit("setPrivateIpGoogleAccess")
def set_private_access(request: Request, subnetwork: Json) -> None:
    subnetwork["privateIpGoogleAccess"] = request.body.get("privateIpGoogleAccess", False)


def choose_subnetwork(world: World, region: str, choice: Json, field: str) -> Json:
    """The subnetwork that a `network`, a `subnetwork`, both or neither stand for. `region` is a path."""
    network = None
    if "network" in choice or "subnetwork" not in choice:
        reference = choice.get("network", "global/networks/default")
        network = NETWORKS.find(world, resolve(reference, global_scope(region), "networks", f"{field}.network"))
    if network and "subnetwork" not in choice:
        if not network["autoCreateSubnetworks"]:
            why = "Subnetwork should be specified for custom subnetmode network."
            raise bad_field(f"{field}.network", network["selfLink"], why)
        return SUBNETWORKS.require(world, automatic_subnetwork(network["selfLink"], last(region)))
    name = resolve(choice["subnetwork"], region, "subnetworks", f"{field}.subnetwork")
    if last(scope_of(name)) != last(region):
        raise bad_field(f"{field}.subnetwork", name, f"The subnetwork must be in region {last(region)}.")
    subnetwork = SUBNETWORKS.find(world, name)
    if network and subnetwork["network"] != network["selfLink"]:
        raise bad_field(f"{field}.subnetwork", name, f"It is not in the network '{path_of(network['selfLink'])}'.")
    return subnetwork


@step("compute.add_automatic_subnetwork")
def _add_automatic(world: World, network: str, region: str) -> None:
    body = {"network": network, "ipCidrRange": REGIONS[region].automatic_range}
    SUBNETWORKS.add(world, automatic_subnetwork(network, region), body)


@step("compute.remove_subnetwork")
def _remove(world: World, name: str) -> None:
    if subnetwork := world.store.get(SUBNETWORKS.kind, name):
        world.store.delete(ROUTES.kind, route_name(subnetwork["network"], subnetwork["id"]))
        world.store.delete(SUBNETWORKS.kind, name)
