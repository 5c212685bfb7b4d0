"""Reading a module's files, as far as they can be read. Terraform itself reports what is wrong with them."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from stratiform.hcl import SUFFIXES, File, Node, module_paths, parse


def files(directory: Path, suffixes: Collection[str] | None = None) -> Iterator[File]:
    """The files that a CLI with these suffixes reads, or by default those that either CLI reads."""
    entries = list(directory.glob("*"))
    views = [suffixes] if suffixes else [SUFFIXES, SUFFIXES[:1]]
    for path in dict.fromkeys(path for view in views for path in module_paths(entries, view)):
        with suppress(OSError):
            yield parse(path, path.read_bytes())


def blocks(
    directory: Path, block_type: str, labels: int, suffixes: Collection[str] | None = None
) -> Iterator[tuple[tuple[str, ...], Node]]:
    for file in files(directory, suffixes):
        yield from file.root.blocks(block_type, labels)


def strings(directory: Path) -> Iterator[str]:
    """Each quoted string and heredoc, as it is written."""
    for file in files(directory):
        yield from (file.text[start:end] for start, end in file.strings)
