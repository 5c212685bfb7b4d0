"""Writing a draft so that all of it can be undone, even by the next run if this one is killed.

Before the first write, a journal in Terraform's data directory gets the old and the new content of each file.
"""

import fcntl
import json
import os
import shutil
import stat
from base64 import b64decode, b64encode
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from stratiform.adoption.configuration import Root
from stratiform.adoption.draft import Content, Draft, read, real_path
from stratiform.values import Problem

LOCK_FILE = ".terraform.lock.hcl"
_KEPT_SUFFIX = ".before-stratiform"


@contextmanager
def exclusive(root: Root) -> Iterator[None]:
    """Keeps a second run from taking this one's journal for that of a run that was killed."""
    descriptor = os.open(root.directory, os.O_RDONLY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Problem(f"Another `adopt` or `leave` is running in {root.directory}") from None
        yield
    finally:
        os.close(descriptor)


class Transaction:
    def __init__(self, root: Root) -> None:
        self._root = root
        self._backup = root.data / "stratiform-backup"
        self._journal = self._backup / "journal.json"

    @property
    def is_open(self) -> bool:
        return self._journal.exists()

    def write(self, draft: Draft, *, reinstalls_modules: bool) -> None:
        """Also saves what `init` will change: the lock file, and the downloads if a module's source is edited."""
        changes = draft.changes
        for path in changes:
            if read(path) != draft.before[path]:
                raise Problem(f"{self._root.relative(path)} was changed in the meantime", "run the command again.")
        shutil.rmtree(self._backup, ignore_errors=True)
        self._backup.mkdir(mode=0o700)
        if reinstalls_modules:
            shutil.copytree(self._root.data / "modules", self._backup / "modules", symlinks=True)
        lock = self._root.directory / LOCK_FILE
        journal = {
            "files": {
                self._root.relative(path): [_encode(draft.before[path]), _encode(content)]
                for path, content in changes.items()
            },
            # `init` puts a new lock file in the place of a link.
            "installed": {self._root.relative(path): _encode(read(path)) for path in (real_path(lock), lock)},
        }
        _put(self._journal, Content(json.dumps(journal).encode()))
        for path, content in changes.items():
            _put(path, content)

    def note_installed(self) -> None:
        """Call this after `init`. A later change to the lock file is someone else's, and a restore keeps it."""
        journal = json.loads(self._journal.read_bytes())
        for name, before in journal["installed"].items():
            journal["files"][name] = [before, _encode(read(self._path(name)))]
        _put(self._journal, Content(json.dumps(journal | {"installed": {}}).encode()))

    def commit(self) -> None:
        self._journal.unlink()
        shutil.rmtree(self._backup)

    def restore(self) -> list[str]:
        """Put every file back. One that someone else has edited since is kept, and there is a sentence about each."""
        journal, notes, failures = json.loads(self._journal.read_bytes()), [], []
        for name, contents in journal["files"].items():
            try:
                notes.append(self._restore_file(name, *map(_decode, contents)))
            except OSError as error:
                failures.append(f"{name} ({error.strerror})")
        for name, content in journal["installed"].items():
            if read(self._path(name)) != _decode(content):
                _put(self._path(name), _decode(content))
        if (self._backup / "modules").exists():
            with suppress(FileNotFoundError):
                (self._root.data / "modules").rename(self._backup / "discarded")
            (self._backup / "modules").rename(self._root.data / "modules")
        if failures:
            raise Problem(f"Cannot restore {', '.join(failures)}", "fix that and run the command again, which retries.")
        self.commit()
        return list(filter(None, notes))

    def _restore_file(self, name: str, before: Content | None, after: Content | None) -> str:
        path = self._path(name)
        now = _data(read(path))
        if os.path.lexists(_unfinished(path)):
            _put(_unfinished(path), None)
        if now == _data(before):
            return ""
        if now == _data(after):
            _put(path, before)
            return ""
        note = f"{name} was edited by someone else in the meantime, so it is left as it is."
        if not before:
            return note
        names = (name + _KEPT_SUFFIX + (f"-{number}" if number > 1 else "") for number in count(1))
        kept = next(each for each in names if _data(read(self._path(each))) in (None, before.data))
        _put(self._path(kept), before)
        return f"{note} Its earlier content is in {kept}."

    def _path(self, name: str) -> Path:
        return Path(os.path.normpath(self._root.directory / name))


def _put(path: Path, content: Content | None) -> None:
    """Replace a file in one step, or delete it together with the directories that it leaves empty."""
    if not content:
        path.unlink(missing_ok=True)
        with suppress(OSError):
            os.removedirs(path.parent)
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = _unfinished(path)
    unfinished.unlink(missing_ok=True)
    if content.is_link:
        unfinished.symlink_to(os.fsdecode(content.data))
    else:
        with unfinished.open("wb") as file:
            if content.mode is not None:
                unfinished.chmod(stat.S_IMODE(content.mode))
            file.write(content.data)
            file.flush()
            os.fsync(file.fileno())
    unfinished.replace(path)


def _unfinished(path: Path) -> Path:
    """Terraform skips a name that begins with a dot."""
    return path.with_name(f".{path.name}.stratiform")


def _data(content: Content | None) -> bytes | None:
    return content.data if content else None


def _encode(content: Content | None) -> tuple[str, int | None] | None:
    return (b64encode(content.data).decode(), content.mode) if content else None


def _decode(stored: tuple[str, int | None] | None) -> Content | None:
    return Content(b64decode(stored[0]), stored[1]) if stored else None
