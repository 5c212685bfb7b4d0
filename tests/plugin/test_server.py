"""The gRPC server, against Google's own gRPC client. The real CLIs drive it in every test that is marked `cli`."""

import os
import socket
import subprocess
import sys

import grpc
import pytest
from google.protobuf.message_factory import GetMessageClass

from stratiform import __version__
from stratiform.plugin import wire
from stratiform.plugin.__main__ import COOKIE

ECHO = """
import threading
from stratiform.plugin.__main__ import main
from stratiform.plugin.wire import respond

class Echo:
    stop = threading.Event()

    def ReadResource(self, request):
        return {"private": request.private}

    def ApplyResourceChange(self, request):
        self.stop.wait()
        return {"private": request.planned_private}

    def ConfigureProvider(self, _):
        raise KeyError("a secret")

    def StopProvider(self, _):
        self.stop.set()
        return {}

main(lambda: lambda name, request: respond(Echo(), name, request).SerializeToString())
"""
SECONDS = 60


@pytest.fixture
def address():
    environment = os.environ | {"TF_PLUGIN_MAGIC_COOKIE": COOKIE, "PLUGIN_CLIENT_CERT": ""}
    command = [sys.executable, "-c", ECHO, __version__]
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as plugin:
        yield plugin.stdout.readline().split("|")[3]
        assert plugin.poll() is None


def connect(address):
    options = {"grpc.max_receive_message_length": -1, "grpc.enable_http_proxy": 0, "grpc.use_local_subchannel_pool": 1}
    return grpc.insecure_channel(f"unix:{address}", list(options.items()))


def start(channel, name, **fields):
    method = wire.METHODS[name]
    parse = GetMessageClass(method.output_type).FromString
    call = channel.unary_unary(f"/tfplugin6.Provider/{name}", response_deserializer=parse)
    return call.future(GetMessageClass(method.input_type)(**fields).SerializeToString(), timeout=SECONDS)


def echoes(channel):
    return start(channel, "ReadResource", private=b"x").result().private == b"x"


def test_messages_larger_than_any_window_come_back_whole(address):
    messages = [os.urandom(size) for size in (0, 1, 2**14, 2**16, 20 * 2**20, 2**20, 7)]
    with connect(address) as channel:
        calls = [start(channel, "ReadResource", private=message) for message in messages]
        assert [call.result().private for call in calls] == messages


def test_calls_that_wait_or_are_cancelled_hold_up_no_others(address):
    with connect(address) as channel:
        calls = [start(channel, "ApplyResourceChange", planned_private=bytes([n])) for n in range(150)]
        assert echoes(channel)
        assert all(call.cancel() for call in calls[::2])
        start(channel, "StopProvider").result()
        assert [call.result().private for call in calls[1::2]] == [bytes([n]) for n in range(1, 150, 2)]


@pytest.mark.parametrize("path", ["/tfplugin6.Provider/GetFunctions", "/plugin.GRPCStdio/StreamStdio"])
def test_a_method_that_we_lack_is_unimplemented(address, path):
    with connect(address) as channel:
        with pytest.raises(grpc.RpcError) as failure:
            channel.unary_unary(path)(os.urandom(2**17), timeout=SECONDS)
        assert failure.value.code() is grpc.StatusCode.UNIMPLEMENTED
        assert echoes(channel)


def test_a_bug_is_a_diagnostic_without_its_text(address):
    with connect(address) as channel:
        [diagnostic] = start(channel, "ConfigureProvider").result().diagnostics
    assert "KeyError" in diagnostic.detail
    assert "secret" not in diagnostic.detail


def test_it_outlives_a_connection_that_closes_in_a_call_or_does_not_speak_grpc(address):
    with connect(address) as channel:
        waiting = start(channel, "ApplyResourceChange")
        assert echoes(channel)
    assert waiting.exception()
    with socket.socket(socket.AF_UNIX) as other:
        other.settimeout(SECONDS)
        other.connect(address)
        other.sendall(b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n")
        other.makefile("rb").read()
    with connect(address) as channel:
        start(channel, "StopProvider").result()
        assert echoes(channel)
