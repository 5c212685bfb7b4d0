"""`objects.insert`: media and multipart uploads, and the start of a resumable one."""

import os
import re
from collections.abc import Iterator

from stratiform.sandbox.core import Json, Reply, Request, invalid
from stratiform.sandbox.core.definitions import definition
from stratiform.sandbox.core.dispatch import parse_json
from stratiform.sandbox.storage import buckets, contents, generations, resumable
from stratiform.sandbox.storage.buckets import SERVICE

MAX_METADATA_BYTES = 2**20
_ENDING_BYTES = 1024


@SERVICE.post("b/{bucket}/o", raw=True)
def insert(request: Request) -> Json | Reply:
    bucket = buckets.require(request)["name"]
    match request.query.get("uploadType", "media"):
        case "media":
            given, pieces = {"contentType": request.headers.get("content-type", "")}, contents.chunks(request.raw)
        case "multipart":
            given, pieces = _parts(request)
        case "resumable":
            given = {"contentType": request.headers.get("x-upload-content-type", "")}
            given |= _metadata(request.raw.read(MAX_METADATA_BYTES))
            return resumable.start(request, _name(request, given), given)
        case other:
            raise invalid(f"uploadType must be media, multipart or resumable, not '{other}'.")
    with contents.written(request.store, pieces) as content:
        given |= resumable.declared_checksums(request.headers)
        stored = generations.create(request.world, bucket, _name(request, given), content, given, request.query)
    return generations.shown(stored, request.origin)


def _name(request: Request, given: Json) -> str:
    return request.query.get("name") or str(given.get("name", ""))


def _metadata(raw: bytes) -> Json:
    return definition("storage.v1").read(parse_json(raw), "Object", keep_nulls=False)


def _parts(request: Request) -> tuple[Json, Iterator[bytes]]:
    """The metadata and the content. Only the two ends of the body are searched, since it may be very large."""
    malformed = invalid(
        "A multipart upload needs a boundary and two parts: at most 1 MiB of metadata, then the content."
    )
    boundary = re.search(r"""boundary=["']?([^"';]+)""", request.headers.get("content-type", ""))
    if not boundary:
        raise malformed
    head = request.raw.read(MAX_METADATA_BYTES)
    # gcloud ends lines with a bare line feed, and the content's own last byte may be a carriage return.
    newline = b"\r\n" if head.lstrip().partition(b"\n")[0].endswith(b"\r") else b"\n"
    delimiter = newline + b"--" + boundary[1].encode()
    parts = (newline + head).split(delimiter, 2)
    ending = request.raw.seek(max(request.raw.seek(0, os.SEEK_END) - _ENDING_BYTES, 0))
    closing = request.raw.read().rfind(delimiter + b"--")
    if len(parts) != 3 or newline * 2 not in parts[2] or closing < 0:
        raise malformed
    (_, _, metadata), (headers, _, rest) = (part.partition(newline * 2) for part in parts[1:])
    declared = re.search(r"(?im)^content-type:[ \t]*([^\r\n]*)", headers.decode("latin-1"))
    given = {"contentType": declared[1] if declared else ""} | _metadata(metadata)
    start = request.raw.seek(len(head) - len(rest))
    return given, contents.chunks(request.raw, ending + closing - start)
