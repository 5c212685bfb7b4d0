"""How a value is spelled by people, in a request and in a response, and which spellings mean the same."""

import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from stratiform.schema.spelling import COMPUTE_URL, instant, last_segment, relative, seconds
from stratiform.values import Problem, State, Value


class Scope(NamedTuple):
    """What a value may be completed from on its way into a request."""

    root: State
    siblings: State
    place: Mapping[str, str]
    """The project, region and zone, as far as they are known."""


class Codec(NamedTuple):
    """Each function sees only wholly known values that are not None, and of the type that its field's kind has."""

    clean: Callable[[Any], Value] | None = None
    """From what was typed to what is planned."""
    encode: Callable[[Any, Scope], Value] | None = None
    """Returning None leaves it out of the request."""
    decode: Callable[[Any], Value] | None = None
    same: Callable[[Any, Any], bool] | None = None
    """Whether the wanted value accepts the stored one. Either may be blank, but not both."""
    keeps_spelling: bool = False
    """A read leaves state's spelling alone while it means the same; by default state takes Google's."""
    place: Callable[[Scope], Mapping[str, str]] | None = None
    """For a link: the project, region and zone that a short name is in. It is not the same as a link to elsewhere."""


def own_place(scope: Scope) -> Mapping[str, str]:
    return scope.place


def by(meaning: Callable[[Any], object]) -> Callable[[Any, Any], bool]:
    """An equivalence: two values are the same when they have the same meaning."""
    return lambda wanted, stored: bool(meaning(wanted) == meaning(stored))


def each(codec: Codec, *, unordered: bool = False) -> Codec:
    """Apply a codec to every item of a list or set."""
    clean, encode, decode, same = codec.clean, codec.encode, codec.decode, codec.same

    def all_same(wanted: list[Value], stored: list[Value]) -> bool:
        if same is None or len(wanted) != len(stored):
            return False
        if unordered:
            return all(any(same(item, other) for other in stored) for item in wanted) and all(
                any(same(item, other) for item in wanted) for other in stored
            )
        return all(map(same, wanted, stored))

    return Codec(
        clean=(lambda items: [clean(item) for item in items]) if clean else None,
        encode=(lambda items, scope: [encode(item, scope) for item in items]) if encode else None,
        decode=(lambda items: [decode(item) for item in items]) if decode else None,
        same=all_same,
        keeps_spelling=codec.keeps_spelling,
        place=codec.place,
    )


def renamed(spellings: Mapping[Value, Value]) -> Codec:
    """For values that the API spells differently: ours to theirs."""
    back = {theirs: ours for ours, theirs in spellings.items()}
    return Codec(encode=lambda value, _: spellings.get(value, value), decode=lambda value: back.get(value, value))


def same_link(wanted: str, stored: str) -> bool:
    """A name or a partial path accepts any link that ends in it; whole links must agree from `projects/` on."""
    shorter, longer = sorted((relative(wanted), relative(stored)), key=len)
    return shorter == longer or (
        bool(shorter) and not shorter.startswith("projects/") and longer.endswith(f"/{shorter}")
    )


def expand_link(value: str, collection: str, place: Mapping[str, str]) -> str:
    """The `projects/...` path for a name, a partial path or a URL; `collection` is like `global/networks`."""
    path = relative(value)
    if path.startswith("projects/"):
        return path
    try:
        if "/" not in path:
            path = f"{collection.format_map(place)}/{path}"
        return f"projects/{place['project']}/{path}"
    except KeyError as missing:
        part = missing.args[0]
        raise Problem(f'No {part} for "{value}"', f"Give its full path, or set `{part}` on the provider.") from None


def link(collection: str, *, url: bool = False) -> Codec:
    """A reference to another object, sent as a `projects/...` path or as a full Compute URL."""
    prefix = COMPUTE_URL if url else ""
    return LINK._replace(encode=lambda value, scope: prefix + expand_link(value, collection, scope.place))


def _same_range(wanted: str, stored: str) -> bool:
    return wanted.startswith("/") and stored.endswith(wanted)


def _ip_address(value: str) -> object:
    import ipaddress

    try:
        return ipaddress.ip_interface(value)
    except ValueError:
        return value


def _clean_duration(value: str) -> str:
    length = seconds(value)
    return value if length is None or re.fullmatch(r"[\d.]+s", value) else f"{length:.9f}".rstrip("0").rstrip(".") + "s"


_AUTH = "https://www.googleapis.com/auth/"
_SCOPE_ALIASES = {
    "cloud-source-repos": "source.full_control",
    "cloud-source-repos-ro": "source.read_only",
    "compute-ro": "compute.readonly",
    "compute-rw": "compute",
    "logging-write": "logging.write",
    "monitoring-read": "monitoring.read",
    "monitoring-write": "monitoring.write",
    "service-control": "servicecontrol",
    "service-management": "service.management.readonly",
    "sql": "sqlservice",
    "sql-admin": "sqlservice.admin",
    "storage-full": "devstorage.full_control",
    "storage-ro": "devstorage.read_only",
    "storage-rw": "devstorage.read_write",
    "trace": "trace.append",
    "useraccounts-ro": "cloud.useraccounts.readonly",
    "useraccounts-rw": "cloud.useraccounts",
    "userinfo-email": "userinfo.email",
}


def scope_url(scope: str) -> str:
    return scope if "/" in scope else _AUTH + _SCOPE_ALIASES.get(scope.lower(), scope.lower())


LINK = Codec(same=same_link, place=own_place)
"""A reference that is sent as it was typed."""
SHORT_NAME = Codec(clean=lambda value: last_segment(value).lower(), decode=last_segment, same=by(last_segment))
"""A zone, region or machine type: people and Google may give a link, and we hold the name."""
ANY_CASE = Codec(same=by(str.lower))
UPPER_CASE = Codec(clean=lambda value: value.strip().upper(), same=by(lambda value: value.strip().upper()))
INT64 = Codec(encode=lambda value, _: str(value))
DURATION = Codec(clean=_clean_duration, same=by(seconds))
"""Google's `600s`, also typed as `10m`."""
TIMESTAMP = Codec(same=by(lambda value: instant(value) or value), keeps_spelling=True)
IP_ADDRESS = Codec(same=by(_ip_address))
RANGE_OR_SIZE = Codec(same=_same_range)
"""A CIDR range, or only `/N` to let Google pick a range of that size."""
BUCKET = Codec(
    clean=lambda value: value.removeprefix("gs://").rstrip("/"),
    same=by(lambda value: value.removeprefix("gs://").rstrip("/")),
)
SCOPES = Codec(
    clean=lambda scopes: sorted(set(map(scope_url, scopes))), same=by(lambda scopes: set(map(scope_url, scopes)))
)
