"""A sandbox on a loopback port, served by a thread of this process."""

import asyncio
import os
import re
import socket
import string
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from urllib.parse import quote

import h11
import uvicorn
from starlette.types import Scope
from uvicorn.protocols.http.h11_impl import H11Protocol

from stratiform.sandbox.core import Service, Store, World
from stratiform.sandbox.core.dispatch import Dispatcher
from stratiform.sandbox.core.processes import Processes
from stratiform.sandbox.core.service import all_services
from stratiform.sandbox.refusal import Refusal
from stratiform.sandbox.server.app import Application, Observer
from stratiform.sandbox.server.connect import connect_command

HOST = "127.0.0.1"
_SETTLE_SECONDS = 0.5
_KEEP_ALIVE_SECONDS = 3600
_HADOOP_PATH = re.compile(rb"\A[A-Z]+ /webhdfs/\S+")


@contextmanager
def serving(
    data: Path | None = None,
    *,
    port: int = 0,
    latency_ms: float = 0,
    operation_seconds: float = 0,
    fresh: bool = False,
    observer: Observer | None = None,
    services: Sequence[Service] | None = None,
    processes: Callable[[str], Processes] | None = None,
) -> Iterator[str]:
    """Serve until the block ends, and give the URL. With no `data` directory, nothing is kept.

    With `fresh`, what the directory's store held is erased first. With `processes`, which is given the URL, jobs
    really run and every client needs their token.
    """
    services = all_services() if services is None else services
    with _listen(port) as listening, closing(Store(data, fresh=fresh)) as store, ExitStack() as jobs:
        world = World(store, operation_seconds, [furnish for service in services for furnish in service.furnishers])
        for prepare in (prepare for service in services for prepare in service.starters):
            prepare(world)
        url = f"http://{HOST}:{listening.getsockname()[1]}"
        world.processes = jobs.enter_context(closing(processes(url))) if processes else None
        server = _Server(Dispatcher(world, services), latency_ms, observer, connect_command(url, data))
        with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
            loop = runner.get_loop()
            thread = threading.Thread(target=runner.run, args=[server.run_on(listening)], name="sandbox", daemon=True)
            thread.start()
            try:
                yield url
            finally:
                loop.call_soon_threadsafe(server.stopping.set)
                thread.join()


def _listen(port: int) -> socket.socket:
    try:
        listening = socket.create_server((HOST, port), backlog=1024)
    except OSError as error:
        reason = os.strerror(error.errno or 0).lower()
        raise Refusal(f"Cannot listen on port {port}: {reason}. Choose another with --port.") from None
    # Connections inherit this. Without it, an answer's body waits 40 ms for its headers to be acknowledged.
    listening.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listening


class _Server:
    """Runs uvicorn, and keeps its own list of connections, so that it can drop one and can stop without a wait.

    ASGI offers neither, so this relies on how uvicorn works inside. pyproject.toml therefore limits uvicorn's version.
    """

    def __init__(self, dispatcher: Dispatcher, latency_ms: float, observer: Observer | None, connect: str) -> None:
        self.stopping = asyncio.Event()
        self._world = dispatcher.world
        self._connections: dict[object, asyncio.Transport] = {}
        self._config = uvicorn.Config(
            Application(dispatcher, latency_ms, self._hang_up, observer, connect),
            http=_listing_protocol(self._connections),
            ws="none",
            lifespan="off",
            interface="asgi3",
            log_config=None,
            log_level="error",
            access_log=False,
            proxy_headers=False,
            server_header=False,
            timeout_keep_alive=_KEEP_ALIVE_SECONDS,
        )
        self._config.load()

    async def run_on(self, listening: socket.socket) -> None:
        serve = asyncio.create_task(uvicorn.Server(self._config).serve([listening]))
        while not self.stopping.is_set():
            self._world.settle()
            with suppress(TimeoutError):
                await asyncio.wait_for(self.stopping.wait(), _SETTLE_SECONDS)
        # uvicorn's own shutdown sleeps for up to 0.2 s, and then waits for every client.
        serve.cancel()
        asyncio.get_running_loop().remove_reader(listening)
        while tasks := asyncio.all_tasks() - {asyncio.current_task()}:
            self._drop_all()
            await asyncio.wait(tasks, timeout=_SETTLE_SECONDS)
        self._drop_all()

    def _drop_all(self) -> None:
        for transport in list(self._connections.values()):
            transport.abort()

    def _hang_up(self, scope: Scope, last_bytes: bytes) -> None:
        if transport := self._connections.get(tuple(scope["client"])):
            transport.write(last_bytes)
            transport.close()


def _escape_hadoop_path(data: bytes) -> bytes:
    """Hadoop leaves the non-ASCII characters of a path unescaped, and h11 would refuse such a request."""
    return _HADOOP_PATH.sub(lambda found: quote(found[0], safe=string.punctuation + " ").encode(), data)


def _listing_protocol(connections: dict[object, asyncio.Transport]) -> type[asyncio.Protocol]:
    """uvicorn's HTTP protocol, which also lists its open connections by the client's address."""

    class Listing(H11Protocol):
        def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
            self._address = transport.get_extra_info("peername")
            connections[self._address] = transport
            super().connection_made(transport)

        def data_received(self, data: bytes) -> None:
            super().data_received(data if self.conn.their_state is h11.SEND_BODY else _escape_hadoop_path(data))

        def connection_lost(self, exc: Exception | None) -> None:
            connections.pop(self._address, None)
            super().connection_lost(exc)

    return Listing
