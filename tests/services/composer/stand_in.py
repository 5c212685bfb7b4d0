"""A loopback server for answers that the sandbox never gives."""

import json
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@contextmanager
def answering(find):
    """Yields an endpoint that answers each GET, in v1 or v1beta1, with `find(path)`, or with 404 for None."""

    class Reads(BaseHTTPRequestHandler):
        def do_GET(self):
            found = find(re.sub("^/v1(beta1)?/", "", self.path.partition("?")[0]))
            self.send_response(200 if found else 404)
            self.end_headers()
            self.wfile.write(json.dumps(found or {"error": {"code": 404, "message": "Not found"}}).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Reads) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1/"
        finally:
            server.shutdown()
