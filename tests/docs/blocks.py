"""The code blocks of the manual's hand-written pages."""

import re
from typing import NamedTuple

from tests.support.workspace import ROOT

_BLOCK = re.compile(r"(?:<!-- ([^\n]*) -->\n)?^ *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)


class Block(NamedTuple):
    page: str
    remark: str
    """The comment on the line above: "Run in PATH", "Tested in PATH", "Not tested: REASON", or none."""
    language: str
    code: str


def blocks():
    pages = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), *ROOT.glob("modules/*/README.md")])
    texts = {str(page.relative_to(ROOT)): page.read_text() for page in pages}
    written = {name: text for name, text in texts.items() if "<!-- Generated" not in text}
    return [Block(name, *found) for name, text in written.items() for found in _BLOCK.findall(text)]
