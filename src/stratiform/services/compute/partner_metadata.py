"""Partner metadata: for each namespace, a JSON object that a configuration holds as text."""

import json
import re
from typing import Any

from stratiform.schema import Codec, mapping
from stratiform.schema.checks import Check
from stratiform.schema.codecs import by
from stratiform.values import Value

_NAMESPACE = re.compile(r"[a-z]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*")


def parsed(namespaces: dict[str, str] | None) -> dict[str, Value]:
    """The map as the API has it, where a namespace with no entries does not exist."""
    objects = {name: _parse(text) for name, text in (namespaces or {}).items()}
    return {name: each for name, each in objects.items() if each not in ({}, {"entries": {}})}


def _parse(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text


def _as_text(namespaces: dict[str, Value]) -> dict[str, str]:
    """Each object as `jsonencode` writes it."""
    return {
        name: json.dumps(each, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
        for name, each in namespaces.items()
    }


def _is_namespace(pair: tuple[str, str]) -> bool:
    name, value = pair[0], _parse(pair[1])
    has_entries = isinstance(value, dict) and value.keys() <= {"entries"} and isinstance(value.get("entries", {}), dict)
    return has_entries and bool(_NAMESPACE.fullmatch(name))


PARTNER_METADATA = mapping(
    "partner_metadata",
    "Structured metadata, by namespace. Write each value with `jsonencode`.",
    codec=Codec(encode=lambda namespaces, _: parsed(namespaces), decode=_as_text, same=by(parsed)),
    check=Check('a lower-case domain name as the key, and JSON such as {"entries": {"a": 1}}', _is_namespace),
    beta=True,
    not_in_upstream=True,
)
