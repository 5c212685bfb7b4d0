"""DNS names and record data: how they are sent, and which spellings mean the same."""

import ipaddress
import re
from collections.abc import Iterator

from stratiform.schema import Codec
from stratiform.schema.checks import IPV4, IPV6, Check
from stratiform.schema.codecs import by
from stratiform.services.dns.text import TEXT_TYPES, strings_of
from stratiform.values import Value

_LONGEST_NAME = 254
_ENDS_IN_A_NAME = {"ALIAS", "CNAME", "MX", "NS", "PTR", "SRV"}
_CASELESS = _ENDS_IN_A_NAME | {"DS", "SOA", "SSHFP", "TLSA"}
ADDRESSES = {"A": IPV4, "AAAA": IPV6}


def absolute(name: str) -> str:
    return name.strip().removesuffix(".") + "."


def canonical(name: str) -> str:
    return absolute(name).lower()


def in_zone(name: str, zone: str) -> bool:
    return zone == "." or f".{canonical(name)}".endswith(f".{canonical(zone)}")


def _is_name(name: str) -> bool:
    name = name.strip() and absolute(name)
    return len(name) <= _LONGEST_NAME and bool(re.fullmatch(r"\.|(?:(?:[\w*/+-]|\\\d{3}){1,63}\.)+", name, re.ASCII))


DNS_NAME = Check("a DNS name such as www.example.com., in ASCII, with up to 63 characters between dots", _is_name)
NAME = Codec(clean=absolute, encode=lambda name, _: canonical(name), same=by(canonical), keeps_spelling=True)


def as_sent(record_type: str, values: list[str]) -> list[str]:
    """The values without repeats, and with the dot that Cloud DNS wants after a host name."""
    sent: dict[object, str] = {}
    for value in map(str.strip, values):
        if record_type in _ENDS_IN_A_NAME and "." in value:
            value = absolute(value)
        sent.setdefault(meaning(record_type, value), value)
    return list(sent.values())


def same_values(record_type: str, wanted: list[str], stored: list[str]) -> bool:
    if wanted == stored:
        return True
    return {meaning(record_type, value) for value in wanted} == {meaning(record_type, value) for value in stored}


def meaning(record_type: str, value: str) -> object:
    if record_type in TEXT_TYPES:
        return strings_of(value)
    value = " ".join(value.split())
    if record_type == "AAAA" and IPV6.passes(value):
        return ipaddress.IPv6Address(value)
    return value.lower().removesuffix(".") if record_type in _CASELESS else value


def faults(record_type: str, values: list[Value]) -> Iterator[str]:
    """What is wrong with one name's values, each to follow that name in a sentence."""
    check = ADDRESSES.get(record_type)
    for value in values:
        if value is None:
            yield "holds a null"
        elif isinstance(value, str) and check and not check.passes(value.strip()):
            yield f'holds "{value[:80]}", which is not {check.expects}'
        elif isinstance(value, str) and not value.strip():
            yield "holds an empty value"
