"""Objects as files over Hadoop's WebHDFS protocol, which lets Spark read and write gs:// paths with no extra jar.

The path /BUCKET/NAME is an object. As with Google's connector, a directory is a prefix of some object's name, and an
empty one is an object whose name ends with a slash.
"""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from urllib.parse import quote, urlencode

from stratiform.sandbox.core import ApiError, Json, Reply, Request, World, already_exists, invalid, not_found
from stratiform.sandbox.core.errors import NotServed
from stratiform.sandbox.storage import contents, generations, listings
from stratiform.sandbox.storage.api import require_bucket
from stratiform.sandbox.storage.buckets import SERVICE

BLOCK_BYTES = 128 * 2**20
_EXCEPTIONS = {404: "java.io.FileNotFoundException", 409: "org.apache.hadoop.fs.FileAlreadyExistsException"}


@dataclass(frozen=True)
class Entry:
    """A file or a directory, which may not exist."""

    world: World
    bucket: str
    name: str

    @classmethod
    def at(cls, world: World, path: str) -> "Entry":
        bucket, _, name = path.strip("/").partition("/")
        require_bucket(world.store, bucket)
        return cls(world, bucket, name)

    def __str__(self) -> str:
        return f"gs://{self.bucket}/{self.name}"

    @property
    def prefix(self) -> str:
        return f"{self.name}/" if self.name else ""

    @property
    def parent(self) -> "Entry":
        return replace(self, name=self.name.rpartition("/")[0])

    def file(self) -> Json | None:
        return generations.find(self.world.store, self.bucket, self.name)

    def required_file(self) -> Json:
        return generations.require(self.world.store, self.bucket, self.name)

    def inside(self, delimiter: str = "") -> Iterator[Json | str]:
        return (entry for _, entry in listings.entries(self.world.store, self.bucket, self.prefix, delimiter))

    def objects(self) -> list[Json]:
        """The file, or everything in the directory."""
        return [file] if (file := self.file()) else [entry for entry in self.inside() if isinstance(entry, dict)]

    def is_directory(self) -> bool:
        return not self.name or next(self.inside(), None) is not None

    def make_directory(self) -> None:
        if self.file():
            raise already_exists(f"{self} is a file.")
        if not self.is_directory():
            with contents.written(self.world.store, []) as content:
                generations.create(self.world, self.bucket, self.prefix, content, {}, {})


def _status(file: Json | None, suffix: str = "") -> Json:
    """A file's status, or with None a directory's."""
    modified = int(datetime.fromisoformat(file["updated"]).timestamp() * 1000) if file else 0
    sizes = {"length": int(file["size"]) if file else 0, "blockSize": BLOCK_BYTES, "replication": 1}
    times = {"modificationTime": modified, "accessTime": modified}
    access = {"owner": "root", "group": "root", "permission": "777"}
    return {"pathSuffix": suffix, "type": "FILE" if file else "DIRECTORY", **sizes, **times, **access}


def _get_status(request: Request, entry: Entry) -> Json:
    file = entry.file()
    if not (file or entry.is_directory()):
        raise not_found(f"File not found: {entry}")
    return {"FileStatus": _status(file)}


def _list(request: Request, entry: Entry) -> Json:
    own = _get_status(request, entry)["FileStatus"]
    statuses = []
    for child in entry.inside("/"):
        file, name = (None, child) if isinstance(child, str) else (child, child["name"])
        if suffix := name.removeprefix(entry.prefix).rstrip("/"):
            statuses.append(_status(file, suffix))
    return {"FileStatuses": {"FileStatus": [own] if own["type"] == "FILE" else statuses}}


def _list_in_one_batch(request: Request, entry: Entry) -> Json:
    return {"DirectoryListing": {"partialListing": _list(request, entry), "remainingEntries": 0}}


def _summarize(request: Request, entry: Entry) -> Json:
    _get_status(request, entry)
    sizes = [int(file["size"]) for file in entry.objects() if not file["name"].endswith("/")]
    counts = {"length": sum(sizes), "spaceConsumed": sum(sizes), "fileCount": len(sizes), "directoryCount": 1}
    return {"ContentSummary": {**counts, "quota": -1, "spaceQuota": -1}}


def _locate_blocks(request: Request, entry: Entry) -> Json:
    """One block on no host. Spark 3 and Spark 4 each read their own part of the response."""
    size = _get_status(request, entry)["FileStatus"]["length"]
    block = {"blockPoolId": "sandbox", "blockId": 1, "numBytes": size, "generationStamp": 1}
    located = {"block": block, "blockToken": {"urlString": "AAAAAA"}, "startOffset": 0, "isCorrupt": False}
    located |= {"locations": [], "cachedLocations": []}
    whole = {"fileLength": size, "isUnderConstruction": False, "isLastBlockComplete": True, "locatedBlocks": [located]}
    hosts: Json = {name: [] for name in ("hosts", "names", "cachedHosts", "topologyPaths", "storageTypes")}
    location = {"offset": 0, "length": size, "corrupt": False, **hosts}
    return {"LocatedBlocks": whole, "BlockLocations": {"BlockLocation": [location]}}


def _redirect(request: Request) -> Reply:
    """Hadoop first asks where content is, and only then sends or fetches it."""
    query = urlencode(request.query | {"content": "true"})
    return Reply(status=307, headers={"Location": f"{request.origin}{request.base}{quote(request.path)}?{query}"})


def _open(request: Request, entry: Entry) -> Reply:
    file = entry.required_file()
    if not request.flag("content"):
        return _redirect(request)
    start = min(request.integer("offset"), int(file["size"]))
    end = min(start + request.integer("length", 2**62), int(file["size"]))
    headers = {"Content-Length": str(end - start), "Content-Type": "application/octet-stream"}
    return Reply(headers=headers, stream=contents.read(request.store, file, start, end))


def _create(request: Request, entry: Entry) -> Reply:
    if entry.is_directory() or (entry.file() and not request.flag("overwrite")):
        raise already_exists(f"{entry} already exists.")
    if not request.flag("content"):
        return _redirect(request)
    with contents.written(request.store, contents.chunks(request.raw)) as content:
        generations.create(request.world, entry.bucket, entry.name, content, {}, {})
    return Reply(status=201)


def _make_directory(request: Request, entry: Entry) -> Json:
    entry.make_directory()
    return {"boolean": True}


def _rename(request: Request, source: Entry) -> Json:
    target = Entry.at(request.world, request.query.get("destination", ""))
    if target.is_directory() and target != source:
        target = replace(target, name=target.prefix + source.name.rpartition("/")[2])
    moved = source.objects()
    if not (moved and source.name) or target.objects() or f"{target}/".startswith(f"{source}/"):
        return {"boolean": bool(moved) and target == source}
    for file in moved:
        name = target.name + file["name"].removeprefix(source.name)
        generations.create(request.world, target.bucket, name, file, file, {})
        generations.retire(request.world, file)
    source.parent.make_directory()
    return {"boolean": True}


def _delete(request: Request, entry: Entry) -> Json:
    deleted = entry.objects()
    if not request.flag("recursive") and any(file["name"] not in (entry.name, entry.prefix) for file in deleted):
        raise invalid(f"{entry} is not empty.")
    for file in deleted:
        generations.retire(request.world, file)
    if deleted:
        entry.parent.make_directory()
    return {"boolean": bool(deleted)}


_OPERATIONS: dict[tuple[str, str], Callable[[Request, Entry], Json | Reply]] = {
    ("GET", "GETFILESTATUS"): _get_status,
    ("GET", "LISTSTATUS"): _list,
    ("GET", "LISTSTATUS_BATCH"): _list_in_one_batch,
    ("GET", "GETCONTENTSUMMARY"): _summarize,
    ("GET", "GET_BLOCK_LOCATIONS"): _locate_blocks,
    ("GET", "GETFILEBLOCKLOCATIONS"): _locate_blocks,
    ("GET", "OPEN"): _open,
    ("PUT", "CREATE"): _create,
    ("PUT", "MKDIRS"): _make_directory,
    ("PUT", "RENAME"): _rename,
    ("DELETE", "DELETE"): _delete,
    # Objects have no such attributes, and Google's connector ignores these calls too.
    **{("PUT", name): lambda request, entry: Reply() for name in ("SETPERMISSION", "SETOWNER", "SETTIMES")},
}


def _reply(body: Json, error: ApiError | None = None) -> Reply:
    """It has no Content-Type, because the Hadoop in Spark 4.3 lacks the class that parses that header."""
    return Reply(json.dumps(body).encode(), error.code if error else 200, error=error)


@SERVICE.mount("/webhdfs/v1/")
def answer(request: Request) -> Reply:
    name = request.query.get("op", "").upper()
    if name == "GETHOMEDIRECTORY":
        return _reply({"Path": "/"})
    try:
        if (request.method, name) not in _OPERATIONS:
            raise NotServed(f"the file operation {name} on gs:// paths")
        with request.store.transaction():
            result = _OPERATIONS[request.method, name](request, Entry.at(request.world, request.path))
    except ApiError as error:
        java = _EXCEPTIONS.get(error.code, "java.io.IOException")
        exception = {"exception": java.rpartition(".")[2], "javaClassName": java, "message": error.message}
        return _reply({"RemoteException": exception}, error)
    return result if isinstance(result, Reply) else _reply(result)
