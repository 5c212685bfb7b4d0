"""Making responses fit for a bug report.

Text is replaced unless it is known to be Google's own, so a field that is new to us is safe too. The same text always
gets the same stand-in, so that links still lead to their objects.
"""

import re
from contextlib import suppress
from functools import cache
from ipaddress import ip_interface
from urllib.parse import unquote

from stratiform.values import Json
from tests.support.discovery import FORMATS, api

_DOCUMENTS = ("composer.v1", "compute.v1", "container.v1", "dataproc.v1", "dns.v1")
_LONGEST_COUNT = 6
"""A number with more digits may be the id of a project or an object."""
_SECRET_FIELD = re.compile(r"(?i).*(key|value|content|password|secret|token|certificate|description)s?")
_GOOGLES_FIELDS = {
    "kind": r"(compute|dns)#\w+",
    "imageVersion": r"\d\.\d+(\.\d+)?(-RC\d+)?-(deb|debian|ubuntu|rocky)\d+"
    r"|composer-[\d.]+-airflow-[\d.]+(-build\.\d+)?",
    "pythonVersion": r"\d",
    "recurrence": r"FREQ=(DAILY|WEEKLY;BYDAY=[A-Z]{2}(,[A-Z]{2})*)",
}
_GOOGLES_TEXT = re.compile(f"|{FORMATS['date-time']}|{FORMATS['google-duration']}")
_GOOGLES_PREFIX = re.compile(r"https://(www|compute|dataproc)\.googleapis\.com/(compute/)?(v1/)?|gs://|")
_GOOGLES_SEGMENT = re.compile(
    r"(africa|asia|australia|europe|me|northamerica|southamerica|us)-(north|south|east|west|central)+\d\d?(-[a-z])?"
    r"|([a-z]\d[a-z]?-(standard|highmem|highcpu|highgpu|custom|micro|small|medium)|custom)(-\d{1,6}g?){0,2}"
    r"|(pd|hyperdisk|local)-(standard|balanced|ssd|extreme)|nvidia-(tesla-)?[a-z]\d{1,3}|nic\d\d?"
    r"|default|global|A|AAAA|CAA|CNAME|MX|NS|PTR|SOA|SRV|TXT|\*|"
)
_GOOGLES_LABELS = ("goog-dataproc-cluster-name", "goog-dataproc-cluster-uuid", "goog-dataproc-location")
_ADDRESSES = {4: int(ip_interface("198.18.0.0").ip), 6: int(ip_interface("2001:db8::").ip)}


class Redactor:
    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}

    def exchange(self, service: str, path: str, body: Json) -> Json:
        """One request and its response. The query is left out."""
        path = path.partition("?")[0]
        document = api(f"{service}.v1") if f"{service}.v1" in _DOCUMENTS else None
        method = document and document.method("GET", path)
        schema, schemas = (method["response"], document.schemas) if method else ({}, {})
        return {"path": self._name(unquote(path)), "response": self._value(body, schema, schemas, "")}

    def _value(self, value: object, schema: Json, schemas: Json, field: str) -> object:
        """`schema` is from Google's discovery document, and empty for what that does not describe."""
        schema = schemas[schema["$ref"]] if "$ref" in schema else schema
        if isinstance(value, list):
            return [self._value(item, schema.get("items", {}), schemas, field) for item in value]
        if isinstance(value, dict) and "properties" in schema:
            return {
                key: self._value(item, schema["properties"].get(key, {}), schemas, key) for key, item in value.items()
            }
        if isinstance(value, dict):
            return dict(self._entry(key, item, schema, schemas) for key, item in value.items())
        if isinstance(value, str):
            return self._text(value, schema, field) if schema else self._opaque(value)
        return self._count(value) if type(value) in (int, float) else value

    def _entry(self, key: str, value: object, schema: Json, schemas: Json) -> tuple[str, object]:
        """An entry of a map, such as labels or properties. Its key is the user's text too."""
        if key in _GOOGLES_LABELS and isinstance(value, str):
            return key, self._name(value)
        return self._opaque(key), self._value(value, schema.get("additionalProperties", {}), schemas, "value")

    def _text(self, text: str, schema: Json, field: str) -> str:
        if "enum" in schema:
            return text
        if _SECRET_FIELD.fullmatch(field):
            return self._opaque(text)
        if schema.get("format") in ("int64", "uint64") and text.isdecimal():
            return str(self._count(int(text)))
        if _GOOGLES_TEXT.fullmatch(text) or re.fullmatch(_GOOGLES_FIELDS.get(field, ""), text) or text in _scopes():
            return text
        with suppress(ValueError):
            return self._address(text)
        return self._name(text) if re.fullmatch(r"[\w./:@*-]+", text) else self._opaque(text)

    def _name(self, text: str) -> str:
        """A name, link, email or DNS name, with the same parts as before."""
        prefix = _GOOGLES_PREFIX.match(text)[0]

        def part(found: re.Match[str]) -> str:
            is_collection = found[0] in _collections() and f"{found[0]}/" in f"{text}/" and "/" in text
            return found[0] if is_collection or _GOOGLES_SEGMENT.fullmatch(found[0]) else self._opaque(found[0])

        return prefix + re.sub(r"[^/.:@]+", part, text.removeprefix(prefix))

    def _address(self, text: str) -> str:
        """An address, or a range of the same size."""
        real = ip_interface(text)
        size = real.network.num_addresses
        start = (_ADDRESSES[real.version] // size + self._number(text)) * size % 2**real.max_prefixlen
        return str(type(real.ip)(start)) + (f"/{real.network.prefixlen}" if "/" in text else "")

    def _count(self, number: float) -> float:
        return number if abs(number) < 10**_LONGEST_COUNT else 10**_LONGEST_COUNT + self._number(str(number))

    def _opaque(self, text: str) -> str:
        return text and f"name-{self._number(text)}"

    def _number(self, text: str) -> int:
        return self._numbers.setdefault(text, len(self._numbers) + 1)


@cache
def _collections() -> set[str]:
    """The fixed words in the APIs' paths, such as `projects` and `subnetworks`."""
    templates = (template for name in _DOCUMENTS for methods in api(name).methods.values() for template, _ in methods)
    return {word for template in templates for word in template.split("/") if word.isalpha()}


@cache
def _scopes() -> set[str]:
    return {scope for name in _DOCUMENTS for scope in api(name).document["auth"]["oauth2"]["scopes"]}
