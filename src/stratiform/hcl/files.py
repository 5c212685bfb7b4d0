"""A module's files: which of them count, in what order, and what one holds."""

from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from stratiform.hcl import json_syntax, native
from stratiform.hcl.nodes import Node, Span, Syntax

SUFFIXES = (".tf", ".tofu")
"""What OpenTofu reads, with or without ".json" after it. Terraform reads only the first."""
_BOM = "\ufeff"


class File:
    def __init__(self, path: Path, content: bytes) -> None:
        self.path = path
        self.is_json = path.suffix == ".json"
        text = content.decode(errors="surrogateescape")
        self._mark = _BOM if text.startswith(_BOM) else ""
        self.text = text.removeprefix(_BOM)
        try:
            syntax = (json_syntax if self.is_json else native).parse(self)
        except RecursionError:
            syntax = Syntax(Node(self, None, "", Span(0, 0), Span(0, 0)), [], [], 0)
        self.root, self.comments, self.strings, self.error = syntax

    def line(self, offset: int) -> int:
        return self.text.count("\n", 0, offset) + 1

    def place(self, offset: int) -> str:
        return f"{self.path.name}:{self.line(offset)}"

    def references(self) -> Iterator[tuple[int, tuple[str, ...]]]:
        """Each reference, with its offset. `a.b[0].c` gives the names a, b and c."""
        return json_syntax.references(self) if self.is_json else native.references(self.text)

    def replaced(self, parts: Iterable[tuple[Span, str]]) -> bytes:
        """The file's bytes with other text in these spans, which must not overlap."""
        pieces, done = [self._mark], 0
        for span, text in sorted(parts):
            pieces += [self.text[done : span.start], text]
            done = span.end
        return "".join([*pieces, self.text[done:]]).encode(errors="surrogateescape")


def module_paths(paths: Iterable[Path], suffixes: Collection[str] = SUFFIXES) -> list[Path]:
    """Those of a directory's entries that the CLI reads, with the override files last."""
    wanted = {path for path in paths if _plain(path).suffix in suffixes and not path.name.startswith(".")}
    # OpenTofu reads x.tofu in place of x.tf.
    hidden = {_as_tf(path) for path in wanted if _plain(path).suffix == ".tofu"}
    return sorted(wanted - hidden, key=lambda path: (is_override(path), path.name))


def is_override(path: Path) -> bool:
    return f"_{_plain(path).stem}".endswith("_override")


def _plain(path: Path) -> Path:
    return Path(path.name.removesuffix(".json"))


def _as_tf(path: Path) -> Path:
    return path.with_name(".tf".join(path.name.rsplit(".tofu", 1)))
