"""An object's content as a response: whole, by range, or decompressed."""

import re
import zlib
from collections.abc import Iterator

from stratiform.sandbox.core import ApiError, Json, Reply, Request, invalid
from stratiform.sandbox.storage import contents

_RANGE = re.compile(r"bytes=([0-9]{0,19})-([0-9]{0,19})", re.IGNORECASE)
_HEADER_VALUE = re.compile(r"[!-~]([ -~]*[!-~])?")
_GZIP_FORMAT = 31


def reply(request: Request, stored: Json) -> Reply:
    size, headers = int(stored["size"]), _headers(stored)
    if stored.get("contentEncoding") == "gzip" and "gzip" not in request.headers.get("accept-encoding", ""):
        del headers["Content-Encoding"]
        _check_gzip(contents.read(request.store, stored))
        headers["X-GUploader-Response-Body-Transformations"] = "gunzipped"
        return Reply(headers=headers, stream=_decompressed(contents.read(request.store, stored)))
    wanted = _range(request.headers.get("range", ""), size)
    start, end = wanted or (0, size)
    if wanted:
        headers["Content-Range"] = f"bytes {start}-{end - 1}/{size}"
    status, pieces = 206 if wanted else 200, contents.read(request.store, stored, start, end)
    if end - start <= contents.CHUNK_BYTES:
        return Reply(b"".join(pieces), status, headers)
    return Reply(status=status, headers=headers | {"Content-Length": str(end - start)}, stream=pieces)


def _headers(stored: Json) -> dict[str, str]:
    hashes = {"crc32c": stored["crc32c"], "md5": stored.get("md5Hash")}
    headers = {
        "Content-Type": stored.get("contentType", ""),
        "Content-Encoding": stored.get("contentEncoding", ""),
        "Content-Language": stored.get("contentLanguage", ""),
        "Content-Disposition": stored.get("contentDisposition", ""),
        "Cache-Control": stored.get("cacheControl", ""),
        "ETag": stored["etag"],
        "X-Goog-Generation": stored["generation"],
        "X-Goog-Metageneration": stored["metageneration"],
        "X-Goog-Storage-Class": stored["storageClass"],
        "X-Goog-Stored-Content-Length": stored["size"],
        "X-Goog-Stored-Content-Encoding": stored.get("contentEncoding", "identity"),
        "X-Goog-Hash": ",".join(f"{name}={digest}" for name, digest in hashes.items() if digest),
    }
    # Metadata is any text, and what a header cannot hold is left out.
    valid = {name: value for name, value in headers.items() if _HEADER_VALUE.fullmatch(value)}
    return {"Content-Type": "application/octet-stream"} | valid


def _range(header: str, size: int) -> tuple[int, int] | None:
    """The start and the end, or None for everything. As HTTP asks, a malformed range is ignored."""
    match = _RANGE.fullmatch(header.strip())
    first, last = match.groups() if match else ("", "")
    if not (first or last) or (first and last and int(last) < int(first)):
        return None
    start = int(first) if first else max(size - int(last), 0)
    if start == size == 0:
        return None
    if start >= size:
        raise ApiError(416, "The requested range cannot be satisfied.", reason="requestedRangeNotSatisfiable")
    return start, min(int(last) + 1, size) if first and last else size


def _check_gzip(pieces: Iterator[bytes]) -> None:
    """Reads all of the content first, because an error cannot be reported once the response has begun."""
    try:
        for _ in _decompressed(pieces):
            pass
    except zlib.error:
        raise invalid("The object's contentEncoding is gzip, but its content is not in that format.") from None


def _decompressed(pieces: Iterator[bytes]) -> Iterator[bytes]:
    inflater = zlib.decompressobj(_GZIP_FORMAT)
    for piece in pieces:
        while piece:
            yield inflater.decompress(piece, contents.CHUNK_BYTES)
            piece = inflater.unconsumed_tail or inflater.unused_data
            if inflater.eof:
                inflater = zlib.decompressobj(_GZIP_FORMAT)
    yield inflater.flush()
