"""What a record set may hold, and how Cloud DNS respells it."""

import ipaddress
import re
from collections.abc import Iterator
from typing import Any

from stratiform.sandbox.core import Json, invalid
from stratiform.sandbox.dns.service import bad_value, required, within

_NAME = r"(?:(?:[A-Za-z0-9_/-]{1,63}\.)+|\.)"
_QUOTED = r'"(?:[^"\\]|\\.)*"'
_HEX = r"[0-9A-Fa-f][0-9A-Fa-f ]*"
_FORMATS = {
    **dict.fromkeys(("CNAME", "NS", "PTR", "ALIAS"), _NAME),
    **dict.fromkeys(("HTTPS", "SVCB"), rf"\d+ {_NAME}( .+)?"),
    **dict.fromkeys(("DNSKEY", "IPSECKEY"), r"\d+ \d+ \d+ .+"),
    **dict.fromkeys(("DS", "TLSA"), rf"\d+ \d+ \d+ {_HEX}"),
    "CAA": r"\d+ \w+ .+",
    "MX": rf"\d+ +{_NAME}",
    "NAPTR": rf"\d+ \d+ .+ {_NAME}",
    "SOA": rf"{_NAME} (?:[\w\\+-]+\.)+( \d+){{5}}",
    "SRV": rf"\d+ +\d+ +\d+ +{_NAME}",
    "SSHFP": rf"\d+ \d+ {_HEX}",
}
TYPES = ("A", "AAAA", "SPF", "TXT", *_FORMATS)
_LONGEST_STRING = 255
_POLICY_KINDS = {
    "routingPolicy": "",
    "geo": "GeoPolicy",
    "geo.items": "GeoPolicyGeoPolicyItem",
    "backupGeoTargets": "GeoPolicy",
    "backupGeoTargets.items": "GeoPolicyGeoPolicyItem",
    "wrr": "WrrPolicy",
    "wrr.items": "WrrPolicyWrrPolicyItem",
    "primaryBackup": "PrimaryBackupPolicy",
    "internalLoadBalancers": "LoadBalancerTarget",
}


def is_dns_name(name: str) -> bool:
    return len(name) <= 254 and re.fullmatch(_NAME, name) is not None


def network_url(url: str) -> str:
    """Clients build this from their Compute endpoint, and hashicorp/google can read back only an https URL."""
    return re.sub(r"^http://[^/]+/", "https://www.googleapis.com/", url)


def record_set(given: Json, field: str) -> Json:
    """The record set as it is stored and shown, or a 400."""
    for name in ("name", "type"):
        if not given.get(name):
            raise required(f"{field}.{name}")
    name, kind, ttl = given["name"], given["type"], given.get("ttl", 0)
    if not is_dns_name(name.removeprefix("*.")):
        raise bad_value(f"{field}.name", name)
    if kind not in TYPES:
        raise bad_value(f"{field}.type", kind)
    if ttl < 0:
        raise bad_value(f"{field}.ttl", ttl)
    values = _values(kind, given.get("rrdatas", []), f"{field}.rrdata")
    policy = _policy(given.get("routingPolicy", {}), kind, "routingPolicy", f"{field}.routingPolicy")
    if bool(values) == bool(policy):
        raise invalid(f"The resource record set '{field}' must have either rrdatas or a routing policy.")
    if policy and sum(style in policy for style in ("geo", "wrr", "primaryBackup")) != 1:
        raise invalid(f"The routing policy of '{field}' must have one of geo, wrr and primaryBackup.")
    if kind in ("CNAME", "SOA", "ALIAS") and len(values) > 1:
        message = f"The resource record set '{field}' may have only one record because it is of type '{kind}'."
        raise invalid(message, "invalidRecordCount")
    if kind == "NS" and name.startswith("*."):
        raise invalid(f"The resource record set '{field}' of type 'NS' cannot be a wildcard.", "wildcardNotAllowed")
    within("nameserversPerDelegation" if kind == "NS" else "resourceRecordsPerRrset", len(values))
    shown = {"name": name, "type": kind, "ttl": ttl, "rrdatas": values, "signatureRrdatas": []}
    return {**shown, **({"routingPolicy": policy} if policy else {}), "kind": "dns#resourceRecordSet"}


def same_data(one: Json, other: Json) -> bool:
    def data(record: Json) -> object:
        return record["ttl"], sorted(record["rrdatas"]), record.get("routingPolicy")

    return data(one) == data(other)


def answers(value: Any) -> Iterator[str]:
    """Every record of a record set, those in its routing policy too."""
    if isinstance(value, dict):
        yield from value.get("rrdatas", [])
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from answers(inner)


def _values(kind: str, written: list[str], field: str) -> list[str]:
    values: dict[str, None] = {}
    for index, one in enumerate(written):
        value = _respelled(kind, one)
        if value is None or value in values:
            raise bad_value(f"{field}[{index}]", one)
        values[value] = None
    return list(values)


def _respelled(kind: str, value: str) -> str | None:
    if kind in ("A", "AAAA"):
        try:
            return (
                None if "%" in value else str((ipaddress.IPv4Address if kind == "A" else ipaddress.IPv6Address)(value))
            )
        except ValueError:
            return None
    if kind in ("TXT", "SPF"):
        return _character_strings(value)
    return value if re.fullmatch(_FORMATS[kind], value) else None


def _character_strings(value: str) -> str | None:
    """As in a zone file, each unquoted word is a string of its own."""
    words = re.findall(rf'{_QUOTED}|(?:[^\s"\\]|\\.)+|\S', value)
    if not words or '"' in words or "\\" in words:
        return None
    strings = [word if word.startswith('"') else f'"{word}"' for word in words]
    too_long = any(len(re.sub(r"\\(\d{3}|.)", "x", one[1:-1]).encode()) > _LONGEST_STRING for one in strings)
    return None if too_long else " ".join(strings)


def _policy(value: Any, kind: str, key: str, field: str) -> Any:
    """Part of a routing policy, with its `kind`s and without its unset values."""
    if key == "rrdatas":
        return _values(kind, value, field)
    if key == "networkUrl":
        return network_url(value)
    if isinstance(value, list):
        return [_policy(item, kind, key, f"{field}[{index}]") for index, item in enumerate(value)]
    if not isinstance(value, dict):
        return value
    parts = {
        name: _policy(inner, kind, f"{key}.items" if name == "items" else name, f"{field}.{name}")
        for name, inner in value.items()
        if name not in ("kind", "signatureRrdatas")
    }
    parts = {name: inner for name, inner in parts.items() if inner}
    if parts and key == "wrr.items":
        parts.setdefault("weight", 0)
    return {**parts, "kind": f"dns#rRSetRoutingPolicy{_POLICY_KINDS[key]}"} if parts and key in _POLICY_KINDS else parts
