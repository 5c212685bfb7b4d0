"""Connecting a VM's network interfaces."""

import hashlib
from collections.abc import Iterator
from ipaddress import IPv4Address, IPv4Network

from stratiform.sandbox.compute.allocation import (
    EXTERNAL,
    EXTERNAL_POOL,
    Pool,
    aliases_of,
    held_tag,
    holder,
    place_aliases,
    reservation,
)
from stratiform.sandbox.compute.interface_rules import count_problem, sharing_problem
from stratiform.sandbox.compute.links import expand, last, path_of, project_of, region_scope, scope_of, url
from stratiform.sandbox.compute.refusals import LateFailure, bad_field, required
from stratiform.sandbox.compute.subnetworks import choose_subnetwork, range_tag
from stratiform.sandbox.core import ApiError, Json, World, fingerprint
from stratiform.sandbox.projects.org_policies import allows

EXTERNAL_IP_CONSTRAINT = "constraints/compute.vmExternalIpAccess"
# The producer's side of Private Service Connect is not simulated, so its interfaces draw on this range.
_ATTACHMENT_RANGE = IPv4Network("10.127.0.0/16")
_IPV6_FIELDS = ("ipv6Address", "internalIpv6PrefixLength", "ipv6AccessConfigs", "ipv6AccessType")


def describe(interfaces: list[Json]) -> None:
    """Fill in what templates and VMs have in common: names, kinds and the defaults of access configs."""
    vnics: list[str] = []
    for index, interface in enumerate(interfaces):
        field = f"networkInterfaces[{index}]"
        interface["kind"] = "compute#networkInterface"
        interface.pop("macAddress", None)
        for setting in ("enableVpcScopedDns", "serviceClassId"):
            if interface.get(setting) and "networkAttachment" not in interface:
                raise bad_field(f"{field}.{setting}", interface[setting], "It needs a networkAttachment.")
        if vlan := interface.get("vlan"):
            if not 2 <= vlan <= 255:
                raise bad_field(f"{field}.vlan", vlan, "Must be from 2 to 255.")
            if not vnics or interface.setdefault("parentNicName", vnics[-1]) not in vnics:
                raise bad_field(f"{field}.vlan", vlan, "A dynamic interface must come after its parent.")
            interface["name"] = f"{interface['parentNicName']}.{vlan}"
            if any(other["name"] == interface["name"] for other in interfaces[:index]):
                raise bad_field(f"{field}.vlan", vlan, "Another interface of the same parent has this VLAN.")
        else:
            interface["name"] = f"nic{len(vnics)}"
            vnics.append(interface["name"])
        _describe_access(interface, "accessConfigs", field, name="external-nat", type="ONE_TO_ONE_NAT")
        _describe_access(interface, "ipv6AccessConfigs", field, name="external-ipv6", type="DIRECT_IPV6")


def _describe_access(interface: Json, kind: str, field: str, **defaults: str) -> None:
    configs = interface.get(kind, [])
    if len(configs) > 1:
        raise bad_field(f"{field}.{kind}", len(configs), "At most one access config is supported.")
    for config in configs:
        config |= {"networkTier": "PREMIUM", **defaults, **config, "kind": "compute#accessConfig"}
        if kind == "accessConfigs" and "publicPtrDomainName" in config and not config.get("setPublicPtr"):
            why = "It can be set only if setPublicPtr is true."
            raise bad_field(f"{field}.{kind}[0].publicPtrDomainName", config["publicPtrDomainName"], why)


def access_configs(interface: Json) -> list[Json]:
    return [*interface.get("accessConfigs", []), *interface.get("ipv6AccessConfigs", [])]


def mac_address(instance: Json, interface: Json) -> str:
    """42:01 and then the internal IPv4 address, or four bytes of a hash for an interface that has none."""
    digest = hashlib.sha256(f"{instance['id']}/{interface['name']}".encode()).digest()
    # The address of a Private Service Connect interface is not checked, so it may be any text.
    is_in_subnetwork = "networkIP" in interface and "networkAttachment" not in interface
    ending = IPv4Address(interface["networkIP"]).packed if is_in_subnetwork else digest[:4]
    return f"42:01:{ending.hex(':')}"


def connect(world: World, name: str, instance: Json, old: Json | None, cpus: int) -> None:
    """Place each interface in its subnetwork and give it its addresses. One that is unchanged keeps them."""
    interfaces = instance.get("networkInterfaces")
    if not interfaces:
        raise required("networkInterfaces")
    describe(interfaces)
    if problem := count_problem(interfaces, cpus):
        raise bad_field("networkInterfaces", len(interfaces), problem)
    before = {interface["name"]: interface for interface in (old or {}).get("networkInterfaces", [])}
    fields = [f"networkInterfaces[{index}]" for index in range(len(interfaces))]
    subnetworks = [_attach(world, name, one, field) for one, field in zip(interfaces, fields, strict=True)]
    if problem := sharing_problem(interfaces):
        raise LateFailure(400, problem)
    for interface, subnetwork, field in zip(interfaces, subnetworks, fields, strict=True):
        previous = before.get(interface["name"], {})
        if subnetwork and interface != previous:
            _address_ipv4(world, name, interface, subnetwork, field)
            _address_ipv6(world, name, interface, subnetwork, field)
            place_aliases(world, name, interface, subnetwork, field, version=6)
        _link_access(name, interface)
        _address_externally(world, name, instance, interface, previous, field)
        interface["fingerprint"] = fingerprint({**interface, "fingerprint": None})


def _attach(world: World, name: str, interface: Json, field: str) -> Json | None:
    interface.setdefault("stackType", "IPV4_ONLY")
    if "networkAttachment" in interface:
        link = url(expand(interface["networkAttachment"], region_scope(name), "networkAttachments"))
        interface["networkAttachment"] = link
        if "networkIP" not in interface:
            interface["networkIP"] = Pool(link, _ATTACHMENT_RANGE, link).allocate(world)
        return None
    subnetwork = choose_subnetwork(world, region_scope(name), interface, field)
    if subnetwork["purpose"] not in ("PRIVATE", "PRIVATE_RFC_1918"):
        why = f"A subnetwork with purpose {subnetwork['purpose']} cannot hold VMs."
        raise bad_field(f"{field}.subnetwork", subnetwork["selfLink"], why)
    if subnetwork["stackType"] not in ("IPV4_IPV6", interface["stackType"]):
        raise bad_field(f"{field}.stackType", interface["stackType"], f"The subnetwork is {subnetwork['stackType']}.")
    interface |= {"network": subnetwork["network"], "subnetwork": subnetwork["selfLink"]}
    return subnetwork


def _link_access(name: str, interface: Json) -> None:
    """A link to a security policy or a delegated prefix is taken on trust, because the sandbox holds neither."""
    for config in access_configs(interface):
        for key, collection in [("securityPolicy", "securityPolicies"), ("ipCollection", "publicDelegatedPrefixes")]:
            if key in config:
                config[key] = url(expand(config[key], region_scope(name), collection))


def _take(world: World, name: str, pool: Pool, wanted: str | None, field: str) -> str:
    if wanted is None:
        return pool.allocate(world)
    if "/addresses/" in wanted:
        static = world.store.get("compute.address", expand(wanted, region_scope(name), "addresses"))
        wanted = static["address"] if static else wanted
    return pool.check(world, wanted, field, name)


def _address_ipv4(world: World, name: str, interface: Json, subnetwork: Json, field: str) -> None:
    if interface["stackType"] == "IPV6_ONLY":
        if "accessConfigs" in interface:
            raise bad_field(f"{field}.stackType", "IPV6_ONLY", "An IPv6-only interface takes no IPv4 access config.")
        interface.pop("networkIP", None)
        return
    interface["networkIP"] = _take(world, name, Pool.of(subnetwork), interface.get("networkIP"), f"{field}.networkIP")
    place_aliases(world, name, interface, subnetwork, field, version=4)


def _address_ipv6(world: World, name: str, interface: Json, subnetwork: Json, field: str) -> None:
    if interface["stackType"] == "IPV4_ONLY":
        for key in _IPV6_FIELDS:
            interface.pop(key, None)
        return
    pool = Pool.of(subnetwork, "ipv6CidrRange")
    interface["ipv6AccessType"] = subnetwork["ipv6AccessType"]
    if subnetwork["ipv6AccessType"] == "INTERNAL":
        if "ipv6AccessConfigs" in interface:
            raise bad_field(f"{field}.ipv6AccessConfigs", "", "The subnetwork's IPv6 range is internal.")
        interface["ipv6Address"] = _take(world, name, pool, interface.get("ipv6Address"), f"{field}.ipv6Address")
        interface["internalIpv6PrefixLength"] = interface.get("internalIpv6PrefixLength") or 96
        return
    (config,) = interface.setdefault("ipv6AccessConfigs", [{}])
    _describe_access(interface, "ipv6AccessConfigs", field, name="external-ipv6", type="DIRECT_IPV6")
    config["externalIpv6"] = _take(world, name, pool, config.get("externalIpv6"), f"{field}.externalIpv6")
    config["externalIpv6PrefixLength"] = config.get("externalIpv6PrefixLength") or 96


def _address_externally(world: World, name: str, instance: Json, interface: Json, previous: Json, field: str) -> None:
    for config in interface.get("accessConfigs", []):
        if "accessConfigs" not in previous and not allows(world.store, project_of(name), EXTERNAL_IP_CONSTRAINT, name):
            fix = f"Add instance {name} to the constraint to use external IP with it."
            raise ApiError(412, f"Constraint {EXTERNAL_IP_CONSTRAINT} violated for project {project_of(name)}. {fix}")
        others = [
            address for one in instance["networkInterfaces"] if one is not interface for address in _external(one)
        ]
        address = config.get("natIP")
        if address and address not in _external(previous):
            _check_static(world, name, address, others, f"{field}.accessConfigs[0].natIP")
        if instance["status"] in ("TERMINATED", "SUSPENDED"):
            if address and not reservation(world, EXTERNAL, address):
                del config["natIP"]
        elif not address:
            config["natIP"] = EXTERNAL_POOL.allocate(world, others)


def _check_static(world: World, name: str, address: str, others: list[str], field: str) -> None:
    static, region = reservation(world, EXTERNAL, address), region_scope(name)
    if static is None or scope_of(static.name) != region:
        raise bad_field(field, address, f"The specified external IP address was not found in region '{last(region)}'.")
    if address in others or holder(world, EXTERNAL, address) not in (None, name):
        raise bad_field(field, address, "The specified external IP address is already in use.")


def _external(interface: Json) -> list[str]:
    return [config["natIP"] for config in interface.get("accessConfigs", []) if "natIP" in config]


def holdings(interface: Json) -> Iterator[str]:
    """The tags by which a VM holds an interface's addresses, network and subnetwork."""
    yield from (held_tag(EXTERNAL, address) for address in _external(interface))
    if "networkAttachment" in interface:
        return
    subnetwork = interface["subnetwork"]
    yield from (f"uses:{path_of(link)}" for link in (interface["network"], subnetwork))
    ipv6 = [config["externalIpv6"] for config in interface.get("ipv6AccessConfigs", [])]
    for address in filter(None, [interface.get("networkIP"), interface.get("ipv6Address"), *ipv6]):
        yield held_tag(subnetwork, address)
    for alias in aliases_of(interface):
        yield range_tag(subnetwork, alias.get("subnetworkRangeName", ""))
