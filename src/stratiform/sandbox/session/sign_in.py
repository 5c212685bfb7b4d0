"""The override that gives a configuration's Google providers the sandbox's token in place of their credentials.

A saved plan holds the override too, so Google would refuse that plan if it were applied outside the sandbox.
"""

import json
from collections.abc import Collection
from pathlib import Path

from stratiform.sandbox.session import hcl

TOKEN = "stratiform-sandbox"
_PROVIDER_NAMES = ("google", "google-beta", "stratiform")
_SETTINGS = ("credentials", "impersonate_service_account", "impersonate_service_account_delegates")


def override(directory: Path, suffixes: Collection[str], token: str = TOKEN) -> str:
    """An override file's text, or "" if none is needed."""
    providers: dict[str, list[dict[str, str | None]]] = {}
    for (name,), block in hcl.blocks(directory, "provider", 1, suffixes):
        if name in _PROVIDER_NAMES:
            unset = {setting: None for setting in _SETTINGS if block.get(setting)}
            alias = {"alias": node.expression} if (node := block.get("alias")) else {}
            providers.setdefault(name, []).append({**alias, **unset, "access_token": token})
    return json.dumps({"provider": providers}) if providers else ""
