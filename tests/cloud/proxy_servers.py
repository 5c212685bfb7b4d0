"""Proxies on loopback. Whatever host a client asks for, they connect it to one port on loopback."""

import select
import socket
import threading
from contextlib import contextmanager, suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer


def http(client):
    """Reads a CONNECT request, and returns its text."""
    request = client.recv(4096).decode()
    client.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
    return request


def refusing(client):
    request = client.recv(4096).decode()
    client.sendall(b"HTTP/1.1 407 Proxy Authentication Required\r\n\r\n")
    return request


def socks(client):
    """Takes a SOCKS 5 client with no password, and returns the address that it asked for."""
    client.recv(4096)
    client.sendall(b"\x05\x00")
    request = client.recv(4096)
    client.sendall(b"\x05\x00\x00\x01" + bytes(6))
    return request[5:-2].decode()


@contextmanager
def proxy(greet, port, tls=None):
    """Yields the proxy's address, and the list of what `greet` returned for each connection."""
    asked = []

    class Handler(BaseRequestHandler):
        def handle(self):
            with suppress(OSError), socket.create_connection(("127.0.0.1", port)) as target:
                client = self.request
                asked.append(greet(client))
                other = {client: target, target: client}
                while data := (ready := select.select(other, [], [])[0][0]).recv(65536):
                    other[ready].sendall(data)

    with ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        server.daemon_threads = True
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"127.0.0.1:{server.server_address[1]}", asked
        finally:
            server.shutdown()
