"""The override that gives a configuration's Google providers the sandbox's token in place of their credentials.

A saved plan holds the override too, so Google would refuse that plan if it were applied outside the sandbox.
"""

import json
import re
from collections.abc import Collection
from pathlib import Path

from stratiform.sandbox.session import hcl

TOKEN = "stratiform-sandbox"
_PROVIDER_NAME = re.compile(r"google(-beta)?|stratiform")
_SETTINGS = ("credentials", "impersonate_service_account", "impersonate_service_account_delegates")


def override(directory: Path, suffixes: Collection[str], token: str = TOKEN) -> str:
    """An override file's text, or "" if none is needed."""
    providers: dict[str, list[hcl.Body]] = {}
    for document in hcl.documents(directory, suffixes):
        for name, settings in hcl.labelled(document.get("provider")):
            if _PROVIDER_NAME.fullmatch(name):
                unset = {setting: None for setting in _SETTINGS if setting in settings}
                alias = {"alias": settings["alias"]} if "alias" in settings else {}
                providers.setdefault(name, []).append({**alias, **unset, "access_token": token})
    return json.dumps({"provider": providers}) if providers else ""
