"""A loopback server that answers as a test tells it to: for recordings, and for what the sandbox has no notion of."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

NOT_FOUND = (404, {"error": {"code": 404, "message": "Not found"}})


class Seen(NamedTuple):
    method: str
    path: str
    query: dict
    headers: dict
    content: bytes


@contextmanager
def stub(answer, tls=None):
    """`answer(seen)` gives a JSON body, or a (status, body) pair. Yields the URL and the list of what was seen."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def respond(self):
            url = urlsplit(self.path)
            content = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            seen = Seen(self.command, url.path, dict(parse_qsl(url.query)), dict(self.headers), content)
            requests.append(seen)
            given = answer(seen)
            status, body = given if isinstance(given, tuple) else (200, given)
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

        do_GET = do_POST = do_PATCH = do_PUT = do_DELETE = respond

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}", requests
        finally:
            server.shutdown()
