"""The bytes of objects, in files under the store.

A file has a random name, so nothing that a client sends becomes a path. Copies of an object share one file. Each row
that needs a file carries its tag, and the file is removed when no row does.
"""

import base64
import hashlib
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import IO

import google_crc32c

from stratiform.sandbox.core import Json, Store, World, step

CHUNK_BYTES = 2**20
FIELDS = ("file", "size", "crc32c", "md5Hash", "componentCount")
"""The fields of a stored object that describe its content. Clients see all but `file`."""


def tag(file: str) -> str:
    return f"file:{file}"


def new_file(store: Store) -> str:
    file = uuid.uuid4().hex
    (store.files / file).touch()
    return file


def chunks(source: IO[bytes], length: int = 2**63) -> Iterator[bytes]:
    """The next `length` bytes, or all that remain."""
    while length > 0 and (chunk := source.read(min(length, CHUNK_BYTES))):
        length -= len(chunk)
        yield chunk


@contextmanager
def written(store: Store, pieces: Iterable[bytes]) -> Iterator[Json]:
    """Writes a new file, and gives its `FIELDS`. If the block fails, the file is removed."""
    file = new_file(store)
    try:
        with (store.files / file).open("wb") as target:
            target.writelines(pieces)
        yield measured(store, file)
    except BaseException:
        (store.files / file).unlink()
        raise


def measured(store: Store, file: str) -> Json:
    md5, crc, size = hashlib.md5(usedforsecurity=False), 0, 0
    with (store.files / file).open("rb") as source:
        for chunk in chunks(source):
            md5.update(chunk)
            crc, size = google_crc32c.extend(crc, chunk), size + len(chunk)
    return {"file": file, "size": str(size), "crc32c": _text(crc.to_bytes(4)), "md5Hash": _text(md5.digest())}


def grown(store: Store, content: Json) -> Json:
    """The fields of a file that was appended to. Only the new bytes are read, so there is no MD5."""
    crc, size = int.from_bytes(base64.b64decode(content.get("crc32c", ""))), int(content.get("size", 0))
    with (store.files / content["file"]).open("rb") as source:
        source.seek(size)
        for chunk in chunks(source):
            crc, size = google_crc32c.extend(crc, chunk), size + len(chunk)
    return {"file": content["file"], "size": str(size), "crc32c": _text(crc.to_bytes(4))}


def _text(digest: bytes) -> str:
    return base64.b64encode(digest).decode()


def read(store: Store, content: Json, start: int = 0, end: int | None = None) -> Iterator[bytes]:
    """The bytes from `start` up to `end`. The file is opened at once, so a later delete does not cut them short."""
    source = (store.files / content["file"]).open("rb")

    def pieces() -> Iterator[bytes]:
        with source:
            source.seek(start)
            yield from chunks(source, (int(content["size"]) if end is None else end) - start)

    return pieces()


def release(world: World, file: str) -> None:
    """Removes a file unless a row still needs it. That waits for the commit, because it cannot be undone."""
    world.later(0, _remove_unused(file))


@step("storage.remove_unused_file")
def _remove_unused(world: World, file: str) -> None:
    if not world.store.tagged(tag(file), limit=1):
        (world.store.files / file).unlink(missing_ok=True)
