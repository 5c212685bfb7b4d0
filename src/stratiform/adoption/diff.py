"""A proposal's edits as a unified diff, with no credentials in it."""

import re
from collections.abc import Iterator
from difflib import unified_diff
from pathlib import Path

from stratiform.adoption.configuration import Root
from stratiform.adoption.copies import RECORD
from stratiform.adoption.draft import Content
from stratiform.adoption.proposal import Proposal
from stratiform.engine import PROVIDER
from stratiform.hcl import parse

_URL_SECRETS = re.compile(r"(?<=://)[^/@\s\"]+(?=@)|(?<=sshkey=)[^&\s\"]+|(?<=secret=)[^&\s\"]+|(?<=token=)[^&\s\"]+")
_HIDDEN = "(sensitive)"


def lines(root: Root, proposal: Proposal) -> Iterator[str]:
    """A module's copy is compared with its download, and one that is dropped takes one line."""
    draft = proposal.draft
    for copy in proposal.copies:
        place, source = root.relative(copy.directory), without_secrets(copy.source)
        yield f"Copy {source} to {place}" if proposal.adopting else f"Delete {place}, and use {source} again"
    for path, after in draft.changes.items():
        before = draft.original(path)
        # Inner copies come first.
        if copy_of := next((copy for copy in proposal.copies if path.is_relative_to(copy.directory)), None):
            if not copy_of.package or path.name == RECORD:
                continue
            before = draft.original(copy_of.package / path.relative_to(copy_of.directory))
        if before != after:
            names = [root.relative(path) if content else "/dev/null" for content in (before, after)]
            yield from unified_diff(_shown(path, before), _shown(path, after), names[0], names[1], lineterm="")


def without_secrets(text: str) -> str:
    """A module's source may be a URL with a password or a key in it."""
    return _URL_SECRETS.sub(_HIDDEN, text)


def _shown(path: Path, content: Content | None) -> list[str]:
    file = parse(path, content.data if content else b"")
    secrets = {field.name for field in PROVIDER.by_path.values() if field.sensitive}
    settings = [node for _, block in file.root.blocks("provider", 1) for node in block.walk() if node.name in secrets]
    literals = [
        node for node in settings if any(node.value.start <= each.start < node.value.end for each in file.strings)
    ]
    text = file.replaced((node.value, _HIDDEN) for node in literals).decode("utf-8-sig", errors="replace")
    return without_secrets(text).splitlines()
