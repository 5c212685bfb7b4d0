"""A module's files: which of them count, in what order, and what one holds."""

from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from stratiform.hcl import json_syntax, native
from stratiform.hcl.nodes import File

SUFFIXES = (".tf", ".tofu")
"""What OpenTofu reads, with or without ".json" after it. Terraform reads only the first."""


def parse(path: Path, content: bytes) -> File:
    file = File(path, content)
    try:
        (json_syntax if file.is_json else native).read(file)
    except RecursionError:
        file.error = 0
    return file


def references(file: File) -> Iterator[tuple[int, tuple[str, ...]]]:
    """Each reference, with its offset. `a.b[0].c` gives the names a, b and c."""
    return json_syntax.references(file) if file.is_json else native.references(file.text)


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
