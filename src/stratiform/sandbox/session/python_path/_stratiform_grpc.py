"""A gRPC server inside the client's own process, which passes each call on to the sandbox as a REST request.

It runs here because this process already has the messages' definitions. It passes on the caller's token and has none
of its own, so its port gives other local users nothing.
"""

from __future__ import annotations

import functools
import http.client
import json
import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode, urlsplit

import grpc
from google.api_core import path_template, rest_helpers
from google.protobuf import descriptor_pool, json_format, message_factory

# tools/compile_grpc_routes.py writes this: each method's request type, response type and HTTP rules.
_ROUTES = json.loads(Path(__file__).with_name("grpc_routes.json").read_bytes())
_ANY_SIZE = [("grpc.max_send_message_length", -1), ("grpc.max_receive_message_length", -1)]
# An error's message is a header, and a client drops a response whose headers are too large.
_MAX_ERROR_CHARACTERS = 2000


def channel(url: str, token: str, *, is_async: bool) -> Any:
    port, _ = _server(urlsplit(url).netloc, os.getpid())
    signed = grpc.access_token_call_credentials(token)
    credentials = grpc.composite_channel_credentials(grpc.local_channel_credentials(), signed)
    connect = grpc.aio.secure_channel if is_async else grpc.secure_channel
    return connect(f"127.0.0.1:{port}", credentials, [*_ANY_SIZE, ("grpc.enable_http_proxy", 0)])


@functools.cache
def _server(sandbox: str, pid: int) -> tuple[int, grpc.Server]:
    """The port and the server, which the cache keeps alive. A forked process has another `pid`, and gets its own."""
    server = grpc.server(ThreadPoolExecutor(16), [_Bridge(sandbox)], options=[*_ANY_SIZE, ("grpc.so_reuseport", 0)])
    port = server.add_secure_port("127.0.0.1:0", grpc.local_server_credentials())
    server.start()
    return port, server


class _Bridge(grpc.GenericRpcHandler):
    def __init__(self, sandbox: str) -> None:
        self._sandbox = sandbox

    def service(self, handler_call_details: grpc.HandlerCallDetails) -> Any:
        return grpc.unary_unary_rpc_method_handler(functools.partial(self._call, handler_call_details.method))

    def _call(self, method: str, serialized: bytes, context: grpc.ServicerContext) -> bytes:
        if method not in _ROUTES:
            # The sandbox refuses this path, and lists it among the things that it lacks.
            return self._send(context, "POST", quote(method), None)
        request_type, response_type, rules = _ROUTES[method]
        request = _message(request_type)
        request.ParseFromString(serialized)
        try:
            call = path_template.transcode(rules, request)  # type: ignore[no-untyped-call]
        except ValueError as error:
            context.abort(grpc.StatusCode.INVALID_ARGUMENT, str(error)[:_MAX_ERROR_CHARACTERS])
        parameters = json_format.MessageToDict(call["query_params"])
        query = rest_helpers.flatten_query_params(parameters, strict=True)  # type: ignore[no-untyped-call]
        body = json_format.MessageToJson(call["body"]).encode() if "body" in call else None
        content = self._send(context, call["method"].upper(), f"/dataproc{call['uri']}?{urlencode(query)}", body)
        response = json_format.Parse(content, _message(response_type), ignore_unknown_fields=True)
        return bytes(response.SerializeToString())

    def _send(self, context: grpc.ServicerContext, method: str, path: str, body: bytes | None) -> bytes:
        """The body of the response. An error ends the gRPC call, with the same status and message."""
        headers = {name: value for name, value in context.invocation_metadata() if name == "authorization"}
        try:
            with closing(http.client.HTTPConnection(self._sandbox)) as connection:
                connection.request(method, path, body, {**headers, "Content-Type": "application/json"})
                response = connection.getresponse()
                content = response.read()
        except (OSError, http.client.HTTPException) as cause:
            context.abort(grpc.StatusCode.UNAVAILABLE, f"The Stratiform sandbox did not answer: {cause}")
        if response.status >= 400:
            error = json.loads(content)["error"]
            context.abort(grpc.StatusCode[error["status"]], error["message"][:_MAX_ERROR_CHARACTERS])
        return content


def _message(name: str) -> Any:
    return message_factory.GetMessageClass(descriptor_pool.Default().FindMessageTypeByName(name))()
