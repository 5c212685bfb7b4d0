"""A sandbox on a loopback port, served by a thread of this process."""

import asyncio
import os
import socket
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import uvicorn
from starlette.types import Scope
from uvicorn.protocols.http.h11_impl import H11Protocol

from stratiform.sandbox.core import Service, Store, World
from stratiform.sandbox.core.dispatch import Dispatcher
from stratiform.sandbox.core.service import all_services
from stratiform.sandbox.refusal import Refusal
from stratiform.sandbox.server.app import Application, Observer

HOST = "127.0.0.1"
_SETTLE_SECONDS = 0.5
_KEEP_ALIVE_SECONDS = 3600


@contextmanager
def serving(
    data: Path | None = None,
    *,
    port: int = 0,
    latency_ms: float = 0,
    operation_seconds: float = 0,
    observer: Observer | None = None,
    services: Sequence[Service] | None = None,
) -> Iterator[str]:
    """Serve until the block ends, and give the URL. With no `data` directory, nothing is kept."""
    services = all_services() if services is None else services
    with _listen(port) as listening, closing(Store(data)) as store:
        world = World(store, operation_seconds, [furnish for service in services for furnish in service.furnishers])
        server = _Server(Dispatcher(world, services), latency_ms, observer)
        url = f"http://{HOST}:{listening.getsockname()[1]}"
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


class _Server(uvicorn.Server):
    """Leaves signals to the main thread, and stops at once instead of at uvicorn's next tick."""

    def __init__(self, dispatcher: Dispatcher, latency_ms: float, observer: Observer | None) -> None:
        config = uvicorn.Config(
            Application(dispatcher, latency_ms, self._hang_up, observer),
            http=H11Protocol,
            ws="none",
            lifespan="off",
            interface="asgi3",
            log_config=None,
            log_level="error",
            access_log=False,
            proxy_headers=False,
            timeout_keep_alive=_KEEP_ALIVE_SECONDS,
        )
        super().__init__(config)
        config.load()
        self.lifespan = config.lifespan_class(config)
        self.stopping = asyncio.Event()
        self._world = dispatcher.world

    async def run_on(self, listening: socket.socket) -> None:
        await self.startup([listening])
        while not self.stopping.is_set():
            self._world.settle()
            with suppress(TimeoutError):
                await asyncio.wait_for(self.stopping.wait(), _SETTLE_SECONDS)
        for server in self.servers:
            server.close()
        for connection in list(self.server_state.connections):
            connection.transport.abort()
        await asyncio.gather(*self.server_state.tasks)

    def _hang_up(self, scope: Scope) -> None:
        for connection in self.server_state.connections:
            if isinstance(connection, H11Protocol) and connection.client == scope["client"]:
                connection.transport.abort()
