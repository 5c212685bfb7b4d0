"""A loopback server that passes the provider's GETs on to Google, and nothing else.

The plugin is given this server as every endpoint, and a token that Google would not take, so it cannot send a write.
"""

import json
import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from stratiform.cloud import SERVICES, ApiError, Cloud
from stratiform.values import Json, Problem


class Relay(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, cloud: Cloud) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.cloud = cloud
        self.token = secrets.token_urlsafe()
        """Keeps the machine's other users from reading with our credentials."""
        self.responses: dict[tuple[str, str], Json] = {}
        """What Google answered, by service and path."""
        self.refused: list[str] = []

    @property
    def environment(self) -> dict[str, str]:
        """The variables that point the provider here."""
        url = f"http://127.0.0.1:{self.server_port}"
        services = (*SERVICES, "storage")
        endpoints = {f"GOOGLE_{service.upper()}_CUSTOM_ENDPOINT": f"{url}/{service}/v1/" for service in services}
        return endpoints | {"GOOGLE_OAUTH_ACCESS_TOKEN": self.token}


@contextmanager
def relaying(cloud: Cloud) -> Iterator[Relay]:
    with Relay(cloud) as relay:
        threading.Thread(target=relay.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield relay
        finally:
            relay.shutdown()


class _Handler(BaseHTTPRequestHandler):
    server: Relay

    def do_GET(self) -> None:
        service, version, path = self.path.removeprefix("/").split("/", 2)
        if not secrets.compare_digest(str(self.headers["Authorization"]), f"Bearer {self.server.token}"):
            return self._fail(401, "This is not the token of this check.")
        try:
            client = self.server.cloud.client(service)
            body = (client if version == "v1" else client.beta()).send("GET", path)
        except ApiError as error:
            return self._fail(error.status if error.from_google else 502, error.message, *error.reasons)
        except Problem as problem:
            return self._fail(401, str(problem))
        self.server.responses[service, path] = body
        return self._answer(200, body)

    def _refuse(self) -> None:
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.refused.append(f"{self.command} {self.path}")
        self._fail(403, "This check sends only GET requests.")

    do_POST = do_PUT = do_PATCH = do_DELETE = _refuse

    def _fail(self, status: int, message: str, *reasons: str) -> None:
        error = {"code": status, "message": message, "errors": [{"reason": reason} for reason in reasons]}
        self._answer(status, {"error": error})

    def _answer(self, status: int, body: Json) -> None:
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_: object) -> None:
        pass
