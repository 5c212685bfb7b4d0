"""Choosing which of the user's files a mirror copies. A write to any other file goes through a link."""

import os
import re
from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from pathlib import Path

from stratiform.sandbox.session import hcl

MAX_COPIES = 1000
MAX_COPY_BYTES = 2**20
_RELATIVE_PATH = re.compile(r"""(?:(?<![\w./])(?=\.\.?/)|\$\{path\.(?:module|root)\}/+)([^"'$\s\0][^"'$\n\0]*)""")


def choose(root: Path, left_out: Collection[Path], written: Iterable[Path]) -> set[Path]:
    """The files to copy and the directories to make, with all their parents. None of them is a link.

    They are the root module's directory and whatever the configuration names by a relative path, such as a local
    module, nearest first and up to a limit. The `written` files are chosen whatever their size.
    """
    barred = [path for path in left_out if not root.is_relative_to(path)]
    named = _named_paths(root, barred)
    starts = [path for path in named if _is_worth_copying(path)]
    chosen = {root, *islice(_contents(root, starts, barred), MAX_COPIES)}
    chosen |= {_nearest_existing(path.parent) for path in named}
    chosen |= {_nearest_existing(path) for path in written if not _is_within(path, barred)}
    return {parent for path in chosen for parent in (path, *path.parents)}


def real_path(path: Path) -> Path:
    """Like `Path.resolve`, which raises for a loop of links."""
    return Path(os.path.realpath(path))


def _named_paths(root: Path, barred: Collection[Path]) -> list[Path]:
    """The root, and each relative path in its files or in those of a directory that they name. Some do not exist."""
    found = [root]
    for directory in filter(os.path.isdir, found):
        for text in _RELATIVE_PATH.findall("\n".join(hcl.strings(directory))):
            # A path in a command ends at a space. A module's source is relative to its caller, and others to the root.
            paths = {real_path(base / one) for base in (directory, root) for one in (text, text.split()[0])}
            found += sorted(path for path in paths if path not in found and not _is_within(path, barred))
    return found


def _contents(root: Path, starts: list[Path], barred: Collection[Path]) -> Iterator[Path]:
    """The starts and what they hold, level by level. A link to a file stands for that file."""
    queue, seen = list(starts), set(starts)
    for path in queue:
        yield path
        for entry in sorted(path.iterdir()) if path.is_dir() else ():
            is_hidden, is_directory = entry.name.startswith("."), os.path.isdir(entry)  # noqa: PTH112 (never raises)
            # "../../" may lead to a home directory, so above the root only the visible files are taken.
            if path in root.parents and (is_hidden or is_directory):
                continue
            if is_directory and (is_hidden or entry.is_symlink()):
                continue
            target = real_path(entry)
            if target not in seen and entry not in barred and target not in barred and _is_worth_copying(target):
                seen.add(target)
                queue.append(target)


def _is_within(path: Path, places: Iterable[Path]) -> bool:
    return any(map(path.is_relative_to, places))


def _nearest_existing(path: Path) -> Path:
    return next(one for one in (path, *path.parents) if os.access(one, os.R_OK))


def _is_worth_copying(path: Path) -> bool:
    if not os.access(path, os.R_OK):
        return False
    if path.is_dir():
        return os.access(path, os.X_OK)
    return path.is_file() and path.stat().st_size <= MAX_COPY_BYTES
