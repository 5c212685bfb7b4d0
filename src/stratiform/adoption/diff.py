"""A proposal's edits as a unified diff, with no credentials in it."""

import re
from collections.abc import Iterator
from difflib import unified_diff
from pathlib import Path

from stratiform.adoption.configuration import Root
from stratiform.adoption.copies import RECORD
from stratiform.adoption.draft import Content
from stratiform.adoption.proposal import Proposal
from stratiform.hcl import Node, parse

_URL_SECRETS = re.compile(r"(?<=://)[^/@\s\"]+(?=@)|(?<=sshkey=)[^&\s\"]+|(?<=secret=)[^&\s\"]+|(?<=token=)[^&\s\"]+")
_SECRET_NAME = re.compile(
    r"(^|_)(credentials|password|secret|token|(access|api|encrypted|encryption|private|raw|secret)_key(_raw|_rsa)?)$"
)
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
    hidden = ((node.value, _HIDDEN) for node in _secrets(file.root))
    text = file.replaced(hidden).decode("utf-8-sig", errors="replace")
    return without_secrets(text).splitlines()


def _secrets(parent: Node) -> Iterator[Node]:
    """The arguments that are named like a secret and hold a string. Any may be among the lines around an edit."""
    for node in parent.items:
        is_secret = _SECRET_NAME.search(node.name) or (node.name == "default" and _is_secret_variable(parent))
        if node.bracket:
            yield from _secrets(node)
        elif is_secret and any(node.value.start <= each.start < node.value.end for each in node.file.strings):
            yield node


def _is_secret_variable(block: Node) -> bool:
    marked = block.get("sensitive")
    return bool(marked and marked.text == "true") or any(map(_SECRET_NAME.search, (block.name, *block.labels)))
