"""The gRPC server. All that knows of grpclib is here."""

import asyncio
import ssl
import sys
from collections.abc import Callable
from typing import Any

from google.protobuf.message_factory import GetMessageClass
from grpclib.const import Cardinality, Handler
from grpclib.protocol import H2Protocol
from grpclib.server import Server
from h2.settings import SettingCodes

from stratiform.plugin import wire
from stratiform.plugin.workers import Workers
from stratiform.values import Diagnostics

_MOST_STREAMS = 2**31 - 1
_MAY_BLOCK = ("Read", "Plan", "Apply", "Open")


class _Connection(H2Protocol):
    """Lifts h2's limit of 100 calls at once. Under a higher -parallelism, it would keep StopProvider waiting."""

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        super().connection_made(transport)
        self.connection._connection.update_settings({SettingCodes.MAX_CONCURRENT_STREAMS: _MOST_STREAMS})
        self.connection.flush()


class _Server(Server):
    def _protocol_factory(self) -> H2Protocol:
        usual = super()._protocol_factory()
        return _Connection(usual.handler, usual.config, usual.h2_config)


class _Service:
    def __init__(self, calls: Any) -> None:
        self.finished = asyncio.Event()
        self._calls = calls
        try:
            self._workers = Workers()
        except RuntimeError:
            sys.exit("Stratiform cannot start a thread. Raise this machine's limit on processes or on memory.")

    def abandon(self) -> None:
        """The CLI has died, so nothing that is written from now on could reach state."""
        self._calls.StopProvider(None)
        self.finished.set()

    def __mapping__(self) -> dict[str, Handler]:
        methods = wire.PROTOCOL.services_by_name["Provider"].methods
        mapping = {f"/tfplugin6.Provider/{method.name}": self._handler(method) for method in methods}
        empty = GetMessageClass(wire.PROTOCOL.message_types_by_name["Empty"])

        async def shut_down(stream: Any) -> None:
            await stream.recv_message()
            await stream.send_message(empty())
            await stream.send_trailing_metadata()
            self.finished.set()

        return mapping | {"/plugin.GRPCController/Shutdown": Handler(shut_down, Cardinality.UNARY_UNARY, empty, empty)}

    def _handler(self, method: Any) -> Handler:
        response: Any = GetMessageClass(method.output_type)
        may_block = method.name.startswith(_MAY_BLOCK)

        def answer(request: Any) -> Any:
            try:
                return response(**getattr(self._calls, method.name)(request))
            except Exception as failure:
                diagnostics = Diagnostics()
                diagnostics.report(failure)
                return response(diagnostics=wire.diagnostics(diagnostics))

        async def handle(stream: Any) -> None:
            request = await stream.recv_message()
            if may_block:
                await stream.send_message(await asyncio.wrap_future(self._workers.submit(lambda: answer(request))))
            else:
                await stream.send_message(answer(request))

        return Handler(handle, Cardinality.UNARY_UNARY, GetMessageClass(method.input_type), response)


async def serve(calls: Any, socket_path: str, tls: ssl.SSLContext | None, listening: Callable[[], None]) -> None:
    """Answers with the methods of `calls`, until the CLI has said that it is done with us, or has died."""
    service = _Service(calls)
    await _Server([service]).start(path=socket_path, ssl=tls)
    # Our output is a pipe that only the CLI reads, and it becomes "readable" when the CLI is gone. A closed connection
    # would prove nothing, since gRPC may close an idle one and open another later.
    asyncio.get_running_loop().add_reader(sys.stdout, service.abandon)
    listening()
    await service.finished.wait()
