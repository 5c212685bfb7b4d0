"""The tree that both syntaxes are read into."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

_BOM = "\ufeff"


class Span(NamedTuple):
    """A part of a file's text, as offsets in characters."""

    start: int
    end: int


@dataclass(eq=False, repr=False)
class Node:
    """A whole file, a block, an argument, an entry of an object or an element of a list."""

    file: File
    parent: Node | None
    name: str
    """The block's type, the argument's name or the entry's key. An element has none."""
    span: Span
    value: Span
    """The expression, or a block's braces with all that is between them."""
    bracket: str = ""
    """The character that opens a block, an object or a list. Any other expression has none, and no items."""
    is_block: bool = False
    """Only native syntax tells a block from an argument."""
    labels: tuple[str, ...] = ()
    items: list[Node] = field(default_factory=list)

    @property
    def text(self) -> str:
        return self.file.text[self.value.start : self.value.end]

    @property
    def string(self) -> str | None:
        """The value, if it is a string with no template in it."""
        if self.text.startswith('"') and "${" not in self.text and "%{" not in self.text:
            with suppress(ValueError):
                return str(json.loads(self.text, strict=False))
        return None

    @property
    def expression(self) -> str:
        """The value of an argument such as `provider`, which JSON and old configurations put in quotes."""
        return self.text if self.string is None else self.string

    def get(self, name: str) -> Node | None:
        return next((item for item in self.items if item.name == name), None)

    def blocks(self, block_type: str, labels: int = 0) -> Iterator[tuple[tuple[str, ...], Node]]:
        """The nested blocks of a type that takes this many labels, each with its labels."""
        for item in self.items:
            if item.name == block_type and self.file.is_json:
                yield from item._labelled(labels)
            elif item.name == block_type and item.is_block and len(item.labels) == labels:
                yield item.labels, item

    def nested(self) -> Iterator[tuple[str, Node]]:
        """What a block sets, by name. A `dynamic` block gives its `content`, and in JSON a list gives its objects."""
        for item in self.items:
            if item.name not in ("dynamic", "//"):
                several = self.file.is_json and item.bracket == "[" and item.items
                yield from ((item.name, one) for one in several or [item])
        for (name,), dynamic in self.blocks("dynamic", 1):
            yield from ((name, content) for _, content in dynamic.blocks("content"))

    def walk(self) -> Iterator[Node]:
        yield self
        for item in self.items:
            yield from item.walk()

    def _labelled(self, labels: int) -> Iterator[tuple[tuple[str, ...], Node]]:
        """In JSON each label is a level of objects, and a list of objects may stand for any level."""
        if self.bracket == "[":
            for element in self.items:
                yield from element._labelled(labels)
        elif self.bracket and not labels:
            yield (), self
        else:
            for item in self.items:
                yield from (((item.name, *rest), block) for rest, block in item._labelled(labels - 1))


class File:
    """A file's text, and what a parser found in it. `hcl.parse` makes one."""

    def __init__(self, path: Path, content: bytes) -> None:
        self.path = path
        self.is_json = path.suffix == ".json"
        text = content.decode(errors="surrogateescape")
        self._mark = _BOM if text.startswith(_BOM) else ""
        self.text = text.removeprefix(_BOM)
        whole = Span(0, len(self.text))
        self.root = Node(self, None, "", whole, whole, is_block=not self.is_json)
        self.comments: list[Span] = []
        self.strings: list[Span] = []
        """Quoted strings and heredocs, with their delimiters."""
        self.error: int | None = None
        """The offset of the first thing that could not be parsed. The tree then holds only what could be."""
        self.reason = ""
        """What is wrong there, if that is known."""

    def line(self, offset: int) -> int:
        return self.text.count("\n", 0, offset) + 1

    def replaced(self, parts: Iterable[tuple[Span, str]]) -> bytes:
        """The file's bytes with other text in these spans, which must not overlap."""
        pieces, done = [self._mark], 0
        for span, text in sorted(parts):
            pieces += [self.text[done : span.start], text]
            done = span.end
        return "".join([*pieces, self.text[done:]]).encode(errors="surrogateescape")
