"""A driver's output in Cloud Storage.

Clients read the objects URI.000000000, URI.000000001 and so on, until they meet an empty one. Here the first holds all
of the output and grows, and the second is the empty one.
"""

from collections.abc import Iterable
from contextlib import suppress

from stratiform.sandbox.core import ApiError, Store, World
from stratiform.sandbox.storage import contents, generations


def _part(uri: str, number: int) -> tuple[str, str]:
    bucket, _, name = uri.removeprefix("gs://").partition("/")
    return bucket, f"{name}.{number:09}"


def _create(world: World, uri: str, number: int, pieces: Iterable[bytes]) -> None:
    """If the bucket has been deleted, the output is lost and the job goes on."""
    with suppress(ApiError), contents.written(world.store, pieces) as content:
        generations.create(world, *_part(uri, number), content, {"contentType": "text/plain"}, {})


def begin(world: World, uri: str, line: str) -> None:
    """Replaces the output of any earlier job with the same id."""
    if ending := generations.find(world.store, *_part(uri, 1)):
        generations.retire(world, ending)
    _create(world, uri, 0, [f"{line}\n".encode()])


def append(world: World, uri: str, text: bytes) -> None:
    """The generation stays the same, because gcloud reads each new range from the generation that it last saw."""
    stored = generations.find(world.store, *_part(uri, 0))
    if stored is None:
        _create(world, uri, 0, [text])
        return
    with (world.store.files / stored["file"]).open("r+b") as target:
        target.seek(int(stored["size"]))
        target.write(text)
    stored.pop("md5Hash", None)
    generations.put(world.store, stored | contents.grown(world.store, stored))


def end(world: World, uri: str) -> None:
    _create(world, uri, 1, [])


def tail(store: Store, uri: str, size: int) -> list[str]:
    """The lines in the last `size` bytes. One that was cut short is left out, unless it is the only one."""
    stored = generations.find(store, *_part(uri, 0))
    if stored is None:
        return []
    start = max(int(stored["size"]) - size, 0)
    lines = b"".join(contents.read(store, stored, start)).decode(errors="replace").splitlines()
    return lines[1:] if start and len(lines) > 1 else lines
