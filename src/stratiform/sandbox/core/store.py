"""JSON objects in SQLite. Every lookup uses an index, so its cost does not grow with the store."""

import fcntl
import json
import shutil
import sqlite3
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from stratiform.sandbox.refusal import Refusal

Json = dict[str, Any]

VERSION = 1
FILE_NAME = "sandbox.sqlite"
FILES = "sandbox-files"
_SCHEMA = f"""
BEGIN;
CREATE TABLE objects (kind TEXT, name TEXT, parent TEXT, project TEXT, body TEXT, UNIQUE (kind, name));
CREATE INDEX by_parent ON objects (kind, parent, name);
CREATE INDEX by_project ON objects (kind, project);
CREATE TABLE tags (tag TEXT, kind TEXT, name TEXT, PRIMARY KEY (tag, kind, name)) WITHOUT ROWID;
CREATE INDEX by_object ON tags (kind, name);
CREATE TABLE counters (name TEXT PRIMARY KEY, value INTEGER) WITHOUT ROWID;
CREATE TABLE agenda (due REAL, stalled INTEGER, task TEXT);
CREATE INDEX by_due ON agenda (stalled, due);
PRAGMA user_version = {VERSION};
COMMIT;
"""
_LAST_CHARACTER = "\U0010ffff"
_FIRST_BATCH, _LARGEST_BATCH = 8, 512


class Row(NamedTuple):
    kind: str
    name: str
    body: Json


def owned_by(kind: str, name: str) -> str:
    """The tag of an object that is deleted along with its owner, such as the owner's IAM policy."""
    return f"owned-by:{kind}:{name}"


class Store:
    """An object has a kind ("compute.instance") and a name ("projects/p/zones/z/instances/vm").

    Bodies are copies: change one, then `put` it.
    """

    def __init__(self, directory: Path | None, *, fresh: bool = False) -> None:
        """With no directory, the rows are in memory and the files are temporary. With `fresh`, all is erased first."""
        with ExitStack() as resources:
            try:
                path = _claim(directory, resources) if directory else ":memory:"
                if directory and fresh:
                    _erase(directory)
                connection = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
                self._db = resources.enter_context(closing(connection))
                self._prepare(path)
                home = directory or Path(resources.enter_context(tempfile.TemporaryDirectory(prefix="stratiform-")))
                self.files = home / FILES
                """The directory for what is too large for a row, such as the content of Cloud Storage's objects."""
                self.files.mkdir(exist_ok=True)
            except (OSError, sqlite3.Error) as error:
                raise Refusal(f"Cannot keep the sandbox's store in {directory}: {error}.") from error
            self.close = resources.pop_all().close

    def _prepare(self, path: Path | str) -> None:
        (version,) = self._db.execute("PRAGMA user_version").fetchone()
        if version > VERSION:
            raise Refusal(f"{path} was written by a newer Stratiform. Upgrade, or choose another --data directory.")
        # A commit has reached the operating system when it returns, which is all that surviving SIGKILL takes.
        self._db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;")
        if version == 0:
            self._db.executescript(_SCHEMA)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing. Transactions nest."""
        self._db.execute("SAVEPOINT work")
        try:
            yield
        except BaseException:
            self._db.execute("ROLLBACK TO work")
            raise
        finally:
            self._db.execute("RELEASE work")

    def get(self, kind: str, name: str) -> Json | None:
        found = self._db.execute("SELECT body FROM objects WHERE kind = ? AND name = ?", (kind, name)).fetchone()
        return json.loads(found[0]) if found else None

    def put(
        self,
        kind: str,
        name: str,
        body: Json,
        *,
        tags: Iterable[str] | None = None,
        parent: str | None = None,
        project: str | None = None,
    ) -> Json:
        """Create or replace. `tags` are index keys for `rows` and `tagged`; None keeps those it has.

        The parent and project are fixed by the first put. They default to the name less its last two segments,
        and to the segment after "projects/".
        """
        if parent is None:
            parent = name.rsplit("/", 2)[0]
        if project is None:
            project = name.split("/")[1] if name.startswith("projects/") else ""
        self._db.execute(
            "INSERT INTO objects VALUES (?, ?, ?, ?, ?) ON CONFLICT (kind, name) DO UPDATE SET body = excluded.body",
            (kind, name, parent, project, json.dumps(body, separators=(",", ":"))),
        )
        if tags is not None:
            self._db.execute("DELETE FROM tags WHERE kind = ? AND name = ?", (kind, name))
            self._db.executemany("INSERT INTO tags VALUES (?, ?, ?)", [(tag, kind, name) for tag in set(tags)])
        return body

    def delete(self, kind: str, name: str) -> None:
        """Delete an object, and every object that is tagged as `owned_by` it."""
        self._db.execute("DELETE FROM tags WHERE kind = ? AND name = ?", (kind, name))
        self._db.execute("DELETE FROM objects WHERE kind = ? AND name = ?", (kind, name))
        for owned in self.tagged(owned_by(kind, name)):
            self.delete(owned.kind, owned.name)

    def rows(
        self, kind: str, parent: str | None = None, *, prefix: str = "", tag: str | None = None, after: str = ""
    ) -> Iterator[Row]:
        """Objects in name order, read lazily. It is safe to write while iterating."""
        # Left to itself, SQLite 3.54 scans a range of names. INDEXED BY and the unary plus keep it from that.
        source, key = "objects o" if parent is None else "objects o INDEXED BY by_parent", "o.name"
        if tag is not None:
            source, key = (
                "tags t CROSS JOIN objects o ON t.tag = :tag AND o.kind = t.kind AND o.name = +t.name",
                "t.name",
            )
        of_kind = "o.kind = :kind" if tag is None else "t.kind = :kind"
        of_parent = "" if parent is None else "AND o.parent = :parent"
        query = f"""SELECT o.name, o.body FROM {source} WHERE {of_kind} {of_parent}
            AND {key} >= :start AND {key} < :end ORDER BY {key} LIMIT :batch"""
        values = {"kind": kind, "parent": parent, "tag": tag, "end": prefix + _LAST_CHARACTER}
        batch = _FIRST_BATCH
        while True:
            start = max(prefix, after + "\0" if after else "")
            found = self._db.execute(query, {**values, "start": start, "batch": batch}).fetchall()
            yield from (Row(kind, name, json.loads(body)) for name, body in found)
            if len(found) < batch:
                return
            after, batch = found[-1][0], min(batch * 4, _LARGEST_BATCH)

    def tagged(self, tag: str, *, limit: int = -1) -> list[Row]:
        """Objects of any kind that carry the tag."""
        query = "SELECT kind, name, body FROM tags CROSS JOIN objects USING (kind, name) WHERE tag = ? LIMIT ?"
        return [Row(kind, name, json.loads(body)) for kind, name, body in self._db.execute(query, (tag, limit))]

    def newest(self, kind: str, project: str, limit: int = -1) -> list[Row]:
        query = "SELECT name, body FROM objects WHERE kind = ? AND project = ? ORDER BY rowid DESC LIMIT ?"
        return [Row(kind, name, json.loads(body)) for name, body in self._db.execute(query, (kind, project, limit))]

    def created_after(self, kind: str, name: str) -> list[tuple[str, str]]:
        """The kind and name of each object that is newer than this one."""
        query = "SELECT kind, name FROM objects WHERE rowid > (SELECT rowid FROM objects WHERE kind = ? AND name = ?)"
        return self._db.execute(query, (kind, name)).fetchall()

    def kinds(self) -> list[tuple[str, str]]:
        """Each project, paired with each kind that it has objects of."""
        return self._db.execute("SELECT project, kind FROM objects GROUP BY kind, project").fetchall()

    def next(self, counter: str, by: int = 1) -> int:
        """Add to a counter, which starts at 0, and return its new value."""
        query = "INSERT INTO counters VALUES (?1, ?2) ON CONFLICT (name) DO UPDATE SET value = value + ?2"
        self._db.execute(query, (counter, by))
        return int(self._db.execute("SELECT value FROM counters WHERE name = ?", (counter,)).fetchone()[0])

    def schedule(self, due: float, task: Json, *, stalled: bool = False) -> None:
        self._db.execute("INSERT INTO agenda VALUES (?, ?, ?)", (due, stalled, json.dumps(task)))

    def due(self, now: float) -> list[tuple[int, Json]]:
        query = "SELECT rowid, task FROM agenda WHERE stalled = 0 AND due <= ? ORDER BY due, rowid"
        return [(number, json.loads(task)) for number, task in self._db.execute(query, (now,))]

    def unschedule(self, number: int) -> None:
        self._db.execute("DELETE FROM agenda WHERE rowid = ?", (number,))

    def release_stalled(self) -> None:
        self._db.execute("UPDATE agenda SET stalled = 0 WHERE stalled = 1")


def make_data_directory(directory: Path) -> None:
    if not directory.is_dir():
        directory.mkdir(parents=True, exist_ok=True)
        (directory / ".gitignore").write_text("*\n")


def _erase(directory: Path) -> None:
    """Only the store's own files, since the user may keep others in the directory."""
    for ending in ("-wal", "-shm", ""):
        (directory / f"{FILE_NAME}{ending}").unlink(missing_ok=True)
    if (directory / FILES).exists():
        shutil.rmtree(directory / FILES)


def _claim(directory: Path, resources: ExitStack) -> Path:
    """Lock the directory. The system drops the lock when its process dies, however that happens."""
    make_data_directory(directory)
    lock = resources.enter_context((directory / "sandbox.lock").open("a"))
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise Refusal(f"Another sandbox is using {directory}. Stop it, or choose another --data directory.") from None
    return directory / FILE_NAME
