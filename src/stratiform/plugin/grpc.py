"""Unary gRPC calls on one connection. The h2 library speaks HTTP/2, and gRPC adds only a prefix and a status.

grpcio cannot check the CLI's certificate. grpclib can, but it makes each start and each call slower.
"""

import socket
from collections.abc import Callable
from concurrent.futures import Future

from h2 import events
from h2.config import H2Configuration
from h2.connection import H2Connection
from h2.settings import SettingCodes

Handler = Callable[[bytes], Future[bytes]]
"""From a request to its response. The future fails with NotImplementedError for a method that we lack."""
Route = Callable[[str], Handler | None]
"""From a call's path to its handler, or to None for a service that we lack."""

_MOST_STREAMS = 2**31 - 1
_WINDOW_BYTES = 2**24
# More than a TLS record holds, so that a read leaves nothing behind that a selector cannot see.
_READ_BYTES = 2**16
# A message's prefix is a flag for compression, which we never offer, and then its length.
_PREFIX_BYTES = 5
_HEADERS = ((b":status", b"200"), (b"content-type", b"application/grpc"))
_OK, _UNIMPLEMENTED, _INTERNAL = ((b"grpc-status", code) for code in (b"0", b"12", b"13"))
# The only client is the CLI, and checking its headers would take a good part of each call.
_CONFIGURATION = H2Configuration(
    client_side=False,
    validate_inbound_headers=False,
    normalize_inbound_headers=False,
    validate_outbound_headers=False,
    normalize_outbound_headers=False,
)


class Connection:
    """One thread does all of its I/O. When a call ends on another thread, `wake` asks that one to call `send`."""

    def __init__(self, channel: socket.socket, route: Route, wake: Callable[[], object]) -> None:
        self._channel, self._route, self._wake = channel, route, wake
        # By its stream's id, a call is in each of these three in turn.
        self._arriving: dict[int, tuple[Handler, bytearray]] = {}
        self._running: dict[int, Future[bytes]] = {}
        self._unsent: dict[int, bytearray] = {}
        self._h2 = H2Connection(_CONFIGURATION)
        self._h2.initiate_connection()
        # h2's own limit is 100 calls at once. Under a higher -parallelism, that would keep StopProvider waiting.
        self._h2.update_settings(
            {SettingCodes.MAX_CONCURRENT_STREAMS: _MOST_STREAMS, SettingCodes.INITIAL_WINDOW_SIZE: _WINDOW_BYTES}
        )
        self._h2.increment_flow_control_window(_WINDOW_BYTES)

    def fileno(self) -> int:
        return self._channel.fileno()

    def receive(self) -> None:
        """Read what has come, and start each call that is complete. Raises OSError if the client has gone."""
        data = self._channel.recv(_READ_BYTES)
        if not data:
            raise ConnectionResetError
        for event in self._h2.receive_data(data):
            match event:
                case events.RequestReceived(stream_id=stream):
                    if handler := self._route(dict(event.headers)[b":path"].decode()):
                        self._arriving[stream] = handler, bytearray()
                    else:
                        # It fails at once, since the request of a streaming call may never end.
                        self._running[stream] = Future()
                        self._running[stream].set_exception(NotImplementedError())
                case events.DataReceived(stream_id=stream):
                    self._h2.acknowledge_received_data(event.flow_controlled_length, stream)
                    if stream in self._arriving:
                        self._arriving[stream][1].extend(event.data)
                case events.StreamEnded(stream_id=stream) if stream in self._arriving:
                    handler, request = self._arriving.pop(stream)
                    call = self._running[stream] = handler(bytes(request[_PREFIX_BYTES:]))
                    if not call.done():
                        call.add_done_callback(lambda _: self._wake())
                case events.StreamReset(stream_id=stream):
                    self._cancel(stream)

    def send(self) -> None:
        """Send the responses of the calls that have ended, as far as the client has room for them."""
        for stream in [stream for stream, call in self._running.items() if call.done()]:
            call = self._running.pop(stream)
            if failure := call.exception():
                status = _UNIMPLEMENTED if isinstance(failure, NotImplementedError) else _INTERNAL
                self._h2.send_headers(stream, (*_HEADERS, status), end_stream=True)
            else:
                self._h2.send_headers(stream, _HEADERS)
                self._unsent[stream] = bytearray(len(call.result()).to_bytes(_PREFIX_BYTES) + call.result())
        for stream, rest in list(self._unsent.items()):
            while (size := min(len(rest), self._room(stream))) > 0:
                self._h2.send_data(stream, bytes(rest[:size]))
                del rest[:size]
            if not rest:
                self._h2.send_headers(stream, (_OK,), end_stream=True)
                del self._unsent[stream]
        if data := self._h2.data_to_send():
            self._channel.sendall(data)

    def close(self) -> None:
        for stream in list(self._running):
            self._cancel(stream)
        self._channel.close()

    def _room(self, stream: int) -> int:
        return min(self._h2.local_flow_control_window(stream), self._h2.max_outbound_frame_size)

    def _cancel(self, stream: int) -> None:
        """A call that has started runs to its end, and its response is dropped."""
        self._arriving.pop(stream, None)
        self._unsent.pop(stream, None)
        if call := self._running.pop(stream, None):
            call.cancel()
