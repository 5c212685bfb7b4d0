"""Batch requests: several calls in one multipart body. Each succeeds or fails by itself."""

import email
import re
import secrets
from email.message import Message
from http.client import responses
from urllib.parse import parse_qs, urlsplit

from stratiform.sandbox.core import Reply, Request, invalid
from stratiform.sandbox.core.dispatch import Dispatcher, Incoming
from stratiform.sandbox.storage.buckets import SERVICE

MAX_CALLS = 100
_CALL = re.compile(rb"\s*([A-Z]+) ([!-~]+)[^\n]*(?:\n[^\r\n][^\n]*)*(.*)", re.DOTALL)


@SERVICE.mount("/batch/storage/v1")
def answer_batch(request: Request) -> Reply:
    content_type = request.headers.get("content-type", "")
    message = email.message_from_bytes(f"Content-Type: {content_type}\n\n".encode() + request.raw.read())
    parts = [part for part in message.walk() if part.get_content_type() == "application/http"]
    if request.method != "POST" or not 0 < len(parts) <= MAX_CALLS:
        raise invalid(f"A batch request is a POST of 1 to {MAX_CALLS} parts of the type application/http.")
    calls = [_call(part, request.origin) for part in parts]
    dispatcher = Dispatcher(request.world, [SERVICE])
    boundary, lines = f"batch_{secrets.token_hex()}", []
    for part, call in zip(parts, calls, strict=True):
        reply = dispatcher.answer(call)
        identifier = " ".join(str(part.get("Content-ID", "")).strip("<>").split())
        lines += [f"--{boundary}", "Content-Type: application/http", f"Content-ID: <response-{identifier}>", ""]
        lines += [f"HTTP/1.1 {reply.status} {responses[reply.status]}", "Content-Type: application/json"]
        lines += [f"Content-Length: {len(reply.content)}", "", reply.content.decode()]
    content = "\r\n".join([*lines, f"--{boundary}--", ""]).encode()
    return Reply(content, media_type=f"multipart/mixed; boundary={boundary}")


def _call(part: Message, origin: str) -> Incoming:
    payload = part.get_payload(decode=True)
    written = _CALL.fullmatch(payload) if isinstance(payload, bytes) else None
    if not written:
        raise invalid("Each part of a batch request must be an HTTP request.")
    url = urlsplit(re.sub(r"^https?://[^/]*", "", written[2].decode()))
    query = parse_qs(url.query, keep_blank_values=True)
    if not url.path.startswith(SERVICE.base) or "media" in query.get("alt", []):
        raise invalid(f"A batch request holds only calls to {SERVICE.base}, and no upload or download.")
    return Incoming(written[1].decode(), url.path, query, {}, written[3].strip(), origin)
