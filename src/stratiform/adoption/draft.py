"""The files as they will be, held in memory on top of those on disk."""

import os
import stat
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from stratiform.hcl import File, editing, parse
from stratiform.hcl.editing import Edit

_NOT_SOURCE = (".git", ".terraform")


class Content(NamedTuple):
    data: bytes
    """For a symbolic link, its target."""
    mode: int | None = None
    """As `lstat` gives it. A new file has none, and gets the usual one."""

    @property
    def is_link(self) -> bool:
        return stat.S_ISLNK(self.mode or 0)


def read(path: Path) -> Content | None:
    if not os.path.lexists(path):
        return None
    return Content(os.fsencode(path.readlink()) if path.is_symlink() else path.read_bytes(), path.lstat().st_mode)


def real_path(path: Path) -> Path:
    """Like `Path.resolve`, which raises for a loop of links."""
    return Path(os.path.realpath(path))


class Draft:
    def __init__(self) -> None:
        self.before: dict[Path, Content | None] = {}
        """What was on disk when each file was first read."""
        self._after: dict[Path, Content | None] = {}
        self._parsed: dict[Path, tuple[bytes, File]] = {}

    @property
    def changes(self) -> dict[Path, Content | None]:
        """The new content of each file that differs. A file to delete has none."""
        return {path: content for path, content in sorted(self._after.items()) if content != self.before[path]}

    def original(self, path: Path) -> Content | None:
        if path not in self.before:
            self.before[path] = read(path)
        return self.before[path]

    def get(self, path: Path) -> Content | None:
        return self._after.get(path, self.original(path))

    def put(self, path: Path, content: Content | None) -> None:
        self.original(path)
        self._after[path] = content

    def entries(self, directory: Path) -> list[Path]:
        """The files in a directory."""
        new = [path for path in self._after if path.parent == directory]
        return self._existing([*filter(os.path.isfile, directory.iterdir()), *new])

    def tree(self, directory: Path) -> list[Path]:
        """The files and links at any depth, without the directories of git and Terraform."""
        found = [path for path in self._after if path.is_relative_to(directory)]
        for parent, directories, files in os.walk(directory):
            directories[:] = [name for name in directories if name not in _NOT_SOURCE]
            found += [Path(parent, name) for name in files if name not in _NOT_SOURCE]
            found += filter(Path.is_symlink, (Path(parent, name) for name in directories))
        return self._existing(found)

    def file(self, path: Path) -> File:
        """The parsed file, which is empty if there is none. A link is followed."""
        data = (self.get(real_path(path)) or Content(b"")).data
        if path not in self._parsed or self._parsed[path][0] != data:
            self._parsed[path] = data, parse(path, data)
        return self._parsed[path][1]

    def apply(self, edits: Iterable[Edit]) -> None:
        by_path = defaultdict(list)
        for edit in edits:
            by_path[real_path(edit.file.path)].append(edit)
        for path, group in by_path.items():
            self.put(path, (self.get(path) or Content(b""))._replace(data=editing.apply(group[0].file, group)))

    def _existing(self, paths: Iterable[Path]) -> list[Path]:
        return sorted({path for path in paths if self._after.get(path, True)})
