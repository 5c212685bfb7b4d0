"""Checks of one value."""

import ipaddress
import re
from collections.abc import Callable
from typing import Any, NamedTuple

from stratiform.schema.spelling import instant, seconds


class Check(NamedTuple):
    expects: str
    """Completes "It must be ...", for the error and for the reference."""
    passes: Callable[[Any], object]
    """Sees each item of a list or set, and each (key, value) pair of a map."""
    tolerates: Callable[[Any], object] | None = None
    """Which failing values Google might accept all the same. They get a warning, and not an error."""


def liftable(check: Check, floor: Check | None = None) -> Check:
    """A limit that Google may have lifted. A value beyond it is only a warning, as long as it passes `floor`."""
    return check._replace(tolerates=floor.passes if floor else lambda _: True)


def at_least(low: float) -> Check:
    return Check(f"at least {low}", lambda value: value >= low)


def between(low: float, high: float) -> Check:
    return Check(f"from {low} to {high}", lambda value: low <= value <= high)


def matches(pattern: str, expects: str) -> Check:
    return Check(expects, lambda value: re.fullmatch(pattern, value))


def resource_name(longest: int = 63) -> Check:
    return matches(
        rf"[a-z]([-a-z0-9]{{0,{longest - 2}}}[a-z0-9])?",
        f"up to {longest} lower-case letters, digits and hyphens, starting with a letter and not ending in a hyphen",
    )


def duration(shortest: str = "0s", longest: str = "") -> Check:
    def passes(value: str) -> bool:
        length = seconds(value)
        return length is not None and (seconds(shortest) or 0) <= length <= (seconds(longest) or length)

    return Check("a duration such as 600s or 10m" + (f", from {shortest} to {longest}" if longest else ""), passes)


def _parses(parse: Callable[[str], object]) -> Callable[[str], bool]:
    def passes(value: str) -> bool:
        try:
            parse(value)
        except ValueError:
            return False
        return True

    return passes


def _is_label(pair: tuple[str, str]) -> bool:
    key, value = pair
    well_formed = re.fullmatch(r"[^\W\d_][\w-]{0,62}", key) and re.fullmatch(r"[\w-]{0,63}", value)
    return bool(well_formed) and (key + value) == (key + value).lower()


_is_network = _parses(ipaddress.ip_network)

IPV4 = Check("an IPv4 address such as 10.0.0.2", _parses(ipaddress.IPv4Address))
IPV6 = Check("an IPv6 address such as 2001:db8::2", _parses(ipaddress.IPv6Address))
CIDR = Check(
    "a CIDR range that starts at its first address, such as 10.0.0.0/24", lambda v: "/" in v and _is_network(v)
)
CIDR_OR_SIZE = Check(
    "a CIDR range such as 10.0.0.0/24, or only a size such as /24",
    lambda value: re.fullmatch(r"/([12]?\d|3[0-2])", value) or CIDR.passes(value),
)
RFC3339 = Check("an RFC 3339 time such as 2030-01-31T08:00:00Z", instant)
LABEL = Check(
    "a key and a value of up to 63 lower-case letters, digits, _ and -, with the key starting with a letter", _is_label
)
