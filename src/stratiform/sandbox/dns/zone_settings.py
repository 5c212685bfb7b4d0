"""Checks and defaults for a managed zone's settings."""

import ipaddress
import re
from collections.abc import Callable

from stratiform.sandbox.core import Json, invalid
from stratiform.sandbox.dns.record_data import is_dns_name, network_url
from stratiform.sandbox.dns.service import bad_value, duplicate, required

ENTITY = "entity.managedZone"
_PRIVATE_ONLY = (
    "privateVisibilityConfig",
    "forwardingConfig",
    "peeringConfig",
    "reverseLookupConfig",
    "serviceDirectoryConfig",
)
NETWORK_URL = r"https?://[^/]+/compute/\w+/projects/[^/]+/global/networks/[^/]+"
_NAMESPACE_URL = r"https://servicedirectory\.googleapis\.com/v1\w*/projects/[^/]+/locations/[^/]+/namespaces/[^/]+"
_KEY_SPECS: list[Json] = [
    {"keyType": "keySigning", "algorithm": "rsasha256", "keyLength": 2048},
    {"keyType": "zoneSigning", "algorithm": "rsasha256", "keyLength": 1024},
]


def settled(given: Json) -> Json:
    zone = {"description": "", "visibility": "public", **given, "kind": "dns#managedZone"}
    if not zone.get("dnsName"):
        raise required(f"{ENTITY}.dnsName")
    if not is_dns_name(zone["dnsName"]):
        raise bad_value(f"{ENTITY}.dnsName", zone["dnsName"])
    if len(zone["description"]) > 1024:
        raise bad_value(f"{ENTITY}.description", zone["description"][:40] + "...")
    for key, value in zone.get("labels", {}).items():
        if not (re.fullmatch(r"[^\W\d_][\w-]{0,62}=[\w-]{0,63}", label := f"{key}={value}") and label == label.lower()):
            raise bad_value(f"{ENTITY}.labels", label)
    zone["cloudLoggingConfig"] = {**zone.get("cloudLoggingConfig", {}), "kind": "dns#managedZoneCloudLoggingConfig"}
    parts: dict[str, Callable[[Json], Json]] = {
        "labels": dict,
        "dnssecConfig": _dnssec,
        "privateVisibilityConfig": _visibility,
        "forwardingConfig": _forwarding,
        "peeringConfig": _peering,
        "serviceDirectoryConfig": _service_directory,
    }
    if "reverseLookupConfig" in zone:
        zone["reverseLookupConfig"] = {"kind": "dns#managedZoneReverseLookupConfig"}
    for name, settle in parts.items():
        if (part := zone.pop(name, None)) and (part := settle(part)):
            zone[name] = part
    _check_together(zone)
    return zone


def _check_together(zone: Json) -> None:
    if zone["visibility"] == "public" and (used := [name for name in _PRIVATE_ONLY if name in zone]):
        raise invalid(f"'{ENTITY}.{used[0]}' can be set only on a private zone.")
    if zone["visibility"] == "private" and zone.get("dnssecConfig", {}).get("state", "off") != "off":
        raise invalid("DNSSEC can be turned on only for a public zone.")
    for other in ("peeringConfig", "serviceDirectoryConfig"):
        if "forwardingConfig" in zone and other in zone:
            raise invalid(f"A zone cannot have both forwardingConfig and {other}.")


def _dnssec(config: Json) -> Json:
    specs = config.get("defaultKeySpecs") or _KEY_SPECS
    seen = set()
    for index, spec in enumerate(specs):
        field = f"{ENTITY}.dnssecConfig.defaultKeySpecs[{index}]"
        if "keyType" not in spec:
            raise required(f"{field}.keyType")
        if spec["keyType"] in seen:
            raise duplicate(field, spec["keyType"].replace("Signing", "_signing").upper())
        seen.add(spec["keyType"])
    specs = [{**spec, "kind": "dns#dnsKeySpec"} for spec in specs]
    defaults = {"state": "off", "nonExistence": "nsec3"}
    return {**defaults, **config, "defaultKeySpecs": specs, "kind": "dns#managedZoneDnsSecConfig"}


def _network(reference: Json, field: str, kind: str) -> Json:
    if not re.fullmatch(NETWORK_URL, reference.get("networkUrl", "")):
        raise bad_value(f"{ENTITY}.{field}.networkUrl", reference.get("networkUrl", ""))
    return {**reference, "networkUrl": network_url(reference["networkUrl"]), "kind": kind}


def _visibility(config: Json) -> Json:
    kind = "dns#managedZonePrivateVisibilityConfig"
    networks = [
        _network(one, f"privateVisibilityConfig.networks[{index}]", f"{kind}Network")
        for index, one in enumerate(config.get("networks", []))
    ]
    clusters = [{**one, "kind": f"{kind}GKECluster"} for one in config.get("gkeClusters", [])]
    lists = {name: items for name, items in (("networks", networks), ("gkeClusters", clusters)) if items}
    return {**lists, "kind": kind} if lists else {}


def _peering(config: Json) -> Json:
    kind = "dns#managedZonePeeringConfig"
    target = _network(config.get("targetNetwork", {}), "peeringConfig.targetNetwork", f"{kind}TargetNetwork")
    return {"targetNetwork": target, "kind": kind}


def _service_directory(config: Json) -> Json:
    kind, link = "dns#managedZoneServiceDirectoryConfig", config.get("namespace", {}).get("namespaceUrl", "")
    if not re.fullmatch(_NAMESPACE_URL, link):
        raise bad_value(f"{ENTITY}.serviceDirectoryConfig.namespace.namespaceUrl", link)
    return {"namespace": {"namespaceUrl": link, "kind": f"{kind}Namespace"}, "kind": kind}


def _forwarding(config: Json) -> Json:
    kind = "dns#managedZoneForwardingConfig"
    targets = []
    for index, given in enumerate(config.get("targetNameServers", [])):
        field = f"{ENTITY}.forwardingConfig.targetNameServers[{index}]"
        target = {name: value for name, value in given.items() if value}
        if sum(name in target for name in ("ipv4Address", "ipv6Address", "domainName")) != 1:
            raise invalid(f"'{field}' must have one of ipv4Address, ipv6Address and domainName.")
        for name, parse in (("ipv4Address", ipaddress.IPv4Address), ("ipv6Address", ipaddress.IPv6Address)):
            try:
                if name in target:
                    parse(target[name])
            except ValueError:
                raise bad_value(f"{field}.{name}", target[name]) from None
        # hashicorp/google panics on a target without this key, so Google must always send it.
        targets.append({"ipv4Address": "", **target, "kind": f"{kind}NameServerTarget"})
    endpoints = [{**one, "kind": f"{kind}OutboundEndpoint"} for one in config.get("outboundEndpoints", [])]
    lists = {name: items for name, items in (("targetNameServers", targets), ("outboundEndpoints", endpoints)) if items}
    return {**lists, "kind": kind} if lists else {}
