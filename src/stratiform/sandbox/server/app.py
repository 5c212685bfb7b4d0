"""The ASGI application. Handlers run on the event loop, one at a time, so they need no locks."""

import asyncio
import re
import secrets
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import asdict, replace
from urllib.parse import parse_qs

from starlette.requests import ClientDisconnect, Request
from starlette.types import Receive, Scope, Send

from stratiform.sandbox.core import ApiError, Reply, invalid, not_found
from stratiform.sandbox.core.dispatch import Dispatcher, Incoming, json_reply, parse_json
from stratiform.sandbox.core.errors import NotServed
from stratiform.sandbox.core.processes import TOKEN_HEADER
from stratiform.sandbox.server import bodies
from stratiform.sandbox.server.faults import Fault, Faults
from stratiform.sandbox.server.journal import NO_ANSWER, Journal
from stratiform.sandbox.server.versions import served_path

MAX_BODY_BYTES = 16 * 2**20
MAX_URL_BYTES = 60_000
_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?", re.IGNORECASE)
_RETRY_SECONDS = 0.02
_PAGE = ("/", "/favicon.ico")
# hashicorp/google asks it for the user's email at every start, and carries on without one.
_USER_INFO_HOST = "openidconnect.googleapis.com"

Observer = Callable[[Incoming, Reply], None]
HangUp = Callable[[Scope, bytes], None]
"""Sends some last bytes, and closes the request's connection."""


class Application:
    def __init__(
        self, dispatcher: Dispatcher, latency_ms: float, hang_up: HangUp, observer: Observer | None, connect: str
    ) -> None:
        self.dispatcher = dispatcher
        self.faults = Faults()
        self.journal = Journal()
        self._latency = latency_ms / 1000
        self._hang_up = hang_up
        self._observer = observer
        self._connect = connect

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        path = served_path(scope["raw_path"].decode("latin-1"))
        if not path.startswith("/"):
            await self._close(scope, receive, self._refuse_to_pass_on(request.method, path))
            return
        try:
            _admit(request, path)
            if (processes := self.dispatcher.world.processes) and path not in _PAGE:
                _authenticate(request, processes.token)
            query = parse_qs(scope["query_string"].decode("latin-1"), keep_blank_values=True)
            origin = f"http://{request.headers['host']}"
            is_control = path in _PAGE or path.startswith("/_sandbox/")
            with ExitStack() as files:
                raw, file = await bodies.read(request, self.dispatcher, MAX_BODY_BYTES, files)
                incoming = Incoming(request.method, path, query, request.headers, raw, origin, file=file)
                reply = self._control(incoming) if is_control else await self._call(incoming, receive)
        except ApiError as error:
            reply = self.dispatcher.refuse(path, error)
            if path != "/favicon.ico":
                self.journal.note(request.method, path, reply)
        except ClientDisconnect:
            return
        if reply.status == NO_ANSWER:
            await self._close(scope, receive, b"")
            return
        # Stored objects are served from this origin, and must never run as a page of it.
        headers = {"X-Content-Type-Options": "nosniff", "Content-Security-Policy": "sandbox", **reply.headers}
        await bodies.response(reply, headers)(scope, receive, send)

    async def _close(self, scope: Scope, receive: Receive, last_bytes: bytes) -> None:
        """uvicorn logs an error if a request ends with no response before its connection has closed."""
        self._hang_up(scope, last_bytes)
        while (await receive())["type"] != "http.disconnect":
            pass

    def _refuse_to_pass_on(self, method: str, target: str) -> bytes:
        """The whole response to a client that uses the sandbox as its proxy.

        Of a refused HTTPS tunnel, clients show only the status line. So the message goes there, which ASGI cannot do.
        """
        authority = target.split("://", 1)[-1].partition("/")[0]
        host = re.sub(r"[^\w.:-]", "", authority.rpartition("@")[2], flags=re.ASCII).removesuffix(":443")
        error = NotServed(f"the API at {host}")
        reply = self.dispatcher.refuse("", error)
        if host != _USER_INFO_HOST:
            self.journal.note(method, host, reply)
        headers = f"Content-Type: {reply.media_type}\r\nContent-Length: {len(reply.content)}\r\nConnection: close"
        return f"HTTP/1.1 {reply.status} {error.message}\r\n{headers}\r\n\r\n".encode() + reply.content

    async def _call(self, incoming: Incoming, receive: Receive) -> Reply:
        if self._latency:
            await _pause(self._latency, receive)
        fault = self.faults.take(incoming.method, incoming.path)
        reply = self._misbehave(fault, incoming) if fault else self._work(incoming)
        deadline = time.monotonic() + reply.patience
        while reply.patience and time.monotonic() < deadline and await _pause(_RETRY_SECONDS, receive):
            reply = self._work(incoming)
        self.journal.record(incoming, reply)
        return reply

    def _work(self, incoming: Incoming) -> Reply:
        reply = self.dispatcher.answer(incoming)
        if self._observer:
            self._observer(incoming, reply)
        return reply

    def _misbehave(self, fault: Fault, incoming: Incoming) -> Reply:
        match fault.action:
            case "fail_operation":
                return self._work(replace(incoming, operation_failure=fault.error()))
            case "stall_operation":
                return self._work(replace(incoming, operation_stalls=True))
            case "garble":
                return fault.garbled(self._work(incoming))
            case "drop_connection":
                return Reply(status=NO_ANSWER)
            case "lose_response":
                self._work(incoming)
        headers = {} if fault.retry_after is None else {"Retry-After": str(fault.retry_after)}
        return replace(self.dispatcher.refuse(incoming.path, fault.error()), headers=headers)

    def _control(self, incoming: Incoming) -> Reply:
        match incoming.method, incoming.path.rstrip("/"):
            case "GET" | "HEAD", "":
                # Jinja2 is slow to import, and most runs never show the page.
                from stratiform.sandbox.server.page import render

                return render(self.dispatcher, self.journal, incoming.query, self._connect)
            case "GET", "/_sandbox/requests" if incoming.query.get("failed") == ["true"]:
                return json_reply(self.journal.failed_entries())
            case "GET", "/_sandbox/requests":
                return json_reply(self.journal.entries())
            case "DELETE", "/_sandbox/requests":
                self.journal.clear()
            case "GET", "/_sandbox/unserved":
                return json_reply(self.journal.unserved)
            case "GET", "/_sandbox/notices":
                self.dispatcher.world.settle()
                return json_reply(list(self.dispatcher.world.notices.values()))
            case "GET", "/_sandbox/faults":
                return json_reply([asdict(fault) for fault in self.faults.waiting])
            case "POST", "/_sandbox/faults":
                return json_reply(asdict(self.faults.add(parse_json(incoming.raw))))
            case "DELETE", "/_sandbox/faults":
                self.faults.waiting.clear()
                self.dispatcher.world.store.release_stalled()
            case _:
                raise not_found(f"The sandbox has no control route {incoming.method} {incoming.path}.")
        return json_reply({})


def _admit(request: Request, path: str) -> None:
    """Refuse other sites' pages, and clients that take the sandbox for their metadata server."""
    host = request.headers.get("host", "")
    if not _LOOPBACK.fullmatch(host):
        raise ApiError(403, f"The Stratiform sandbox answers only for its own loopback address, not for '{host}'.")
    if request.headers.get("origin", f"http://{host}") != f"http://{host}":
        raise ApiError(403, "The Stratiform sandbox does not answer other sites' pages.")
    if path.startswith("/computeMetadata/") or "metadata-flavor" in request.headers:
        raise not_found("The Stratiform sandbox has no metadata server.")
    if len(path) + len(request.scope["query_string"]) > MAX_URL_BYTES:
        raise invalid(f"The URL is longer than the sandbox's limit of {MAX_URL_BYTES} bytes.")


def _authenticate(request: Request, token: str) -> None:
    offered = [name.removeprefix(TOKEN_HEADER) for name in request.headers if name.startswith(TOKEN_HEADER)]
    offered.append(request.headers.get("authorization", "").rpartition(" ")[2])
    if not any(secrets.compare_digest(one.encode(), token.encode()) for one in offered):
        raise ApiError(
            401,
            "This Stratiform sandbox runs jobs, so it needs the access token that it made when it started. Use "
            "`stratiform sandbox run`, or `stratiform sandbox env` with the sandbox's --data directory. "
            "A plan that was saved in an earlier run must be made again.",
        )


async def _pause(seconds: float, receive: Receive) -> bool:
    """Wait, unless the connection ends first, as it does at shutdown. True if it is still open."""
    try:
        await asyncio.wait_for(receive(), seconds)
    except TimeoutError:
        return True
    return False
