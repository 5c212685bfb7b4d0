"""The plugin's server: it accepts the CLI's connections, and gives each call a thread if it may wait."""

import os
import selectors
import socket
import ssl
import sys
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import partial

from h2.exceptions import ProtocolError

from stratiform.plugin.grpc import Connection, Handler
from stratiform.plugin.workers import Workers, run_now

Answer = Callable[[str, bytes], bytes]
"""From the name of a call and its request to its response."""

_MAY_BLOCK = ("Read", "Plan", "Apply", "Open")
_WAKE_READ_BYTES = 4096
_HANDSHAKE_SECONDS = 20


class Server:
    """It listens from the moment that it is made."""

    def __init__(self, answer: Answer, socket_path: str, tls: ssl.SSLContext | None) -> None:
        self._answer, self._tls = answer, tls
        self._finished = False
        self._connections: set[Connection] = set()
        try:
            self._workers = Workers()
        except RuntimeError:
            sys.exit("Stratiform cannot start a thread. Raise this machine's limit on processes or on memory.")
        self._listener = socket.create_server(socket_path, family=socket.AF_UNIX)
        woken, wake = os.pipe()
        self._wake = partial(os.write, wake, b"\0")
        self._selector = selectors.DefaultSelector()
        self._selector.register(self._listener, selectors.EVENT_READ, self._accept)
        self._selector.register(woken, selectors.EVENT_READ, partial(os.read, woken, _WAKE_READ_BYTES))
        # Our output is a pipe that only the CLI reads, and it becomes "readable" when the CLI is gone. A closed
        # connection would prove nothing, since gRPC may close an idle one and open another later.
        self._selector.register(sys.stdout, selectors.EVENT_READ, self._abandon)

    def serve(self) -> None:
        """Returns once the CLI has said that it is done with us, or has died."""
        while not self._finished:
            for key, _ in self._selector.select():
                key.data()
            for connection in list(self._connections):
                self._close_on_error(connection, connection.send)

    def _accept(self) -> None:
        # The handshake fails for a client that lacks the CLI's certificate. All else waits for it, so it has a limit.
        with suppress(OSError):
            channel = self._listener.accept()[0]
            if self._tls:
                channel.settimeout(_HANDSHAKE_SECONDS)
                channel = self._tls.wrap_socket(channel, server_side=True)
                channel.settimeout(None)
            connection = Connection(channel, self._handler, self._wake)
            self._connections.add(connection)
            receive = partial(self._close_on_error, connection, connection.receive)
            self._selector.register(connection, selectors.EVENT_READ, receive)

    def _close_on_error(self, connection: Connection, action: Callable[[], None]) -> None:
        try:
            action()
        except (OSError, ProtocolError):
            self._selector.unregister(connection)
            self._connections.remove(connection)
            connection.close()

    def _shut_down(self, _: bytes) -> Future[bytes]:
        self._finished = True
        return run_now(lambda: b"")

    def _abandon(self) -> None:
        """The CLI has died, so nothing that is written from now on could reach state."""
        self._answer("StopProvider", b"")
        self._finished = True

    def _handler(self, path: str) -> Handler | None:
        service, _, name = path.rpartition("/")
        if service != "/tfplugin6.Provider":
            return self._shut_down if path == "/plugin.GRPCController/Shutdown" else None
        run = self._workers.submit if name.startswith(_MAY_BLOCK) else run_now
        return lambda request: run(partial(self._answer, name, request))
