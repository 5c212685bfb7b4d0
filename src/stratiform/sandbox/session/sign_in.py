"""The override that gives a configuration's Google providers the dummy token, in place of their credentials.

A saved plan holds the override too, so Google would refuse that plan if it were applied outside the sandbox.
"""

import json
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

TOKEN = "stratiform-sandbox"
_PROVIDER_NAME = re.compile(r"google(-beta)?|stratiform")
_SETTINGS = ("credentials", "impersonate_service_account", "impersonate_service_account_delegates")
_WORD = re.compile(
    r"""
    (?P<comment> \#[^\n]* | //[^\n]* | /\*.*?\*/ )
    | <<-?(?P<marker>[\w-]+)\s*?\n .*? ^\s*(?P=marker)\s*?$
    | " (?: \\. | \$\$\{ | \$\{ (?: [^}"] | "(?:\\.|[^"\\\n])*+" )*+ \} | [^"\\\n] )*+ "
    | [\w-]+ | == | [{}=]
    """,
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)

Block = tuple[str, dict[str, Any]]


def override(directory: Path, suffixes: Collection[str]) -> str:
    """An override file's text, or "" if none is needed. Terraform itself reports files that it cannot read."""
    providers: dict[str, list[dict[str, Any]]] = {}
    for path in sorted(directory.iterdir()):
        if path.name.startswith(".") or not path.name.removesuffix(".json").endswith(tuple(suffixes)):
            continue
        with suppress(OSError, ValueError):
            text = path.read_text("utf-8-sig")
            for name, settings in _json_blocks(text) if path.suffix == ".json" else _hcl_blocks(text):
                if _PROVIDER_NAME.fullmatch(name):
                    unset = {setting: None for setting in _SETTINGS if setting in settings}
                    alias = {"alias": settings["alias"]} if "alias" in settings else {}
                    providers.setdefault(name, []).append({**alias, **unset, "access_token": TOKEN})
    return json.dumps({"provider": providers}) if providers else ""


def _hcl_blocks(text: str) -> Iterator[Block]:
    """Each provider block, with the first token of each of its arguments."""
    tokens = [found[0] for found in _WORD.finditer(text) if not found["comment"]]
    depth, name = 0, ""
    settings: dict[str, Any] = {}
    for at, token in enumerate(tokens):
        if token == "{":
            if depth == 0 and at >= 2 and tokens[at - 2] == "provider":
                name, settings = tokens[at - 1].strip('"'), {}
            depth += 1
        elif token == "}":
            depth -= 1
            if depth == 0 and name:
                yield name, settings
                name = ""
        elif depth == 1 and tokens[at - 1] == "=":
            settings[tokens[at - 2]] = token.strip('"')


def _json_blocks(text: str) -> Iterator[Block]:
    for document in _objects(json.loads(text)):
        for providers in _objects(document.get("provider")):
            for name, blocks in providers.items():
                yield from ((name, block) for block in _objects(blocks))


def _objects(value: Any) -> list[dict[str, Any]]:
    return [one for one in (value if isinstance(value, list) else [value]) if isinstance(one, dict)]
