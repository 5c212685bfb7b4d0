"""Reading a request's body and sending a response's. The content of an object passes through a file."""

import asyncio
import tempfile
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import ExitStack
from typing import IO

from starlette.requests import Request
from starlette.responses import Response, StreamingResponse

from stratiform.sandbox.core import ApiError, Reply
from stratiform.sandbox.core.dispatch import Dispatcher

_UPLOAD_BYTES_IN_MEMORY = 2**20


async def read(
    request: Request, dispatcher: Dispatcher, limit: int, files: ExitStack
) -> tuple[bytes, IO[bytes] | None]:
    """The body, either as bytes or in a temporary file that `files` closes. Only an upload has no limit on its size."""
    is_upload = dispatcher.is_upload(request.scope["raw_path"].decode("latin-1"))
    too_large = ApiError(413, f"The body is larger than the sandbox's limit of {limit // 2**20} MiB.")
    if not is_upload and int(request.headers.get("content-length", 0)) > limit:
        raise too_large
    body, chunks = bytearray(), request.stream()
    async for chunk in chunks:
        body += chunk
        if is_upload and len(body) > _UPLOAD_BYTES_IN_MEMORY:
            try:
                file = files.enter_context(tempfile.TemporaryFile(dir=dispatcher.world.store.files))  # noqa: SIM115
                file.write(body)
                async for rest in chunks:
                    file.write(rest)
            except OSError as error:
                raise ApiError(413, f"The sandbox cannot store the upload: {error.strerror}.") from None
            return b"", file
        if len(body) > limit:
            raise too_large
    return bytes(body), None


def response(reply: Reply, headers: Mapping[str, str]) -> Response:
    if reply.stream is None:
        return Response(reply.content, reply.status, headers, reply.media_type)
    return StreamingResponse(_on_this_thread(reply.stream), reply.status, headers, reply.media_type)


async def _on_this_thread(pieces: Iterator[bytes]) -> AsyncIterator[bytes]:
    for piece in pieces:
        yield piece
        # Lets other requests have a turn, and lets the server notice a client that has left.
        await asyncio.sleep(0)
