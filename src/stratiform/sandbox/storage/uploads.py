"""The body of an upload, and its checksums."""

import base64
import functools
import hashlib
import re

from stratiform.sandbox.core import Json, Request, invalid, unimplemented
from stratiform.sandbox.core.definitions import definition
from stratiform.sandbox.core.dispatch import parse_json

CASTAGNOLI = 0x82F63B78


def read(request: Request) -> tuple[Json, bytes]:
    """The object's metadata and its content."""
    kind, content_type = request.query.get("uploadType", "media"), request.headers.get("content-type", "")
    if kind == "media":
        return {"contentType": content_type}, request.raw
    if kind != "multipart":
        raise unimplemented(f"storage.objects.insert with uploadType={kind}")
    boundary = re.search(r"""boundary=["']?([^"';]+)""", content_type)
    # gcloud ends lines with a bare line feed, and the content's own last byte may be a carriage return.
    newline = b"\r\n" if request.raw.lstrip().partition(b"\n")[0].endswith(b"\r") else b"\n"
    parts = (newline + request.raw).split(newline + b"--" + boundary[1].encode()) if boundary else []
    if len(parts) != 4:
        raise invalid("A multipart upload needs a boundary and two parts: the metadata, then the content.")
    (_, _, metadata), (headers, _, content) = (part.partition(newline * 2) for part in parts[1:3])
    declared = re.search(r"(?im)^content-type:[ \t]*([^\r\n]*)", headers.decode("latin-1"))
    given = definition("storage.v1").read(parse_json(metadata), "Object", keep_nulls=False)
    return {"contentType": declared[1] if declared else ""} | given, content


def checksums(content: bytes) -> dict[str, str]:
    table, crc = _crc_table(), 0xFFFFFFFF
    for byte in content:
        crc = table[(crc ^ byte) & 0xFF] ^ (crc >> 8)
    digests = {
        "md5Hash": hashlib.md5(content, usedforsecurity=False).digest(),
        "crc32c": (crc ^ 0xFFFFFFFF).to_bytes(4),
    }
    return {field: base64.b64encode(digest).decode() for field, digest in digests.items()}


@functools.cache
def _crc_table() -> list[int]:
    table = list(range(256))
    for _ in range(8):
        table = [(entry >> 1) ^ (CASTAGNOLI if entry & 1 else 0) for entry in table]
    return table
