"""The gRPC server. All that knows of grpclib is here."""

import asyncio
import ssl
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from google.protobuf.message_factory import GetMessageClass
from grpclib.const import Cardinality, Handler
from grpclib.server import Server

from stratiform.plugin import wire
from stratiform.plugin.calls import Calls
from stratiform.values import Diagnostics

# A wait holds a thread, so there must be more of them than any -parallelism.
_THREADS = 1024
_MAY_BLOCK = ("Read", "Plan", "Apply", "Open")


class _Service:
    def __init__(self) -> None:
        self.finished = asyncio.Event()
        self._calls = Calls()
        self._threads = ThreadPoolExecutor(_THREADS)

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
        call = getattr(self._calls, method.name)
        response: Any = GetMessageClass(method.output_type)
        may_block = method.name.startswith(_MAY_BLOCK)

        def answer(request: Any) -> Any:
            try:
                return response(**call(request))
            except Exception as failure:
                diagnostics = Diagnostics()
                diagnostics.report(failure)
                return response(diagnostics=wire.diagnostics(diagnostics))

        async def handle(stream: Any) -> None:
            request = await stream.recv_message()
            if may_block:
                await stream.send_message(await asyncio.wrap_future(self._threads.submit(answer, request)))
            else:
                await stream.send_message(answer(request))

        return Handler(handle, Cardinality.UNARY_UNARY, GetMessageClass(method.input_type), response)


async def serve(socket_path: str, tls: ssl.SSLContext, listening: Callable[[], None]) -> None:
    """Returns once the CLI has said that it is done with us."""
    service = _Service()
    await Server([service]).start(path=socket_path, ssl=tls)
    listening()
    await service.finished.wait()
