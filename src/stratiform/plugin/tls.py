"""Mutual TLS with the CLI: it sends its certificate in the environment, and we answer with a new one of ours."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import ssl


class Identity:
    """Made in a child process while we load the server, since importing cryptography is a fifth of a start."""

    def __init__(self, scratch: Path) -> None:
        # The ssl module takes a key only from a file.
        self._files = scratch / "certificate.pem", scratch / "key.pem"
        self._child = os.fork()
        if not self._child:
            from stratiform.plugin.certificate import self_signed

            for file, content in zip(self._files, self_signed(), strict=True):
                file.write_bytes(content)
            os._exit(0)

    def mutual_tls(self, client_certificate: str) -> tuple[ssl.SSLContext, str]:
        """A context that admits only the CLI, and our certificate as the handshake spells it."""
        import ssl

        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.verify_mode = ssl.CERT_REQUIRED
        context.load_verify_locations(cadata=client_certificate)
        context.set_alpn_protocols(["h2"])
        os.waitpid(self._child, 0)
        certificate, key = self._files
        context.load_cert_chain(certificate, key)
        key.unlink()
        return context, "".join(certificate.read_text().splitlines()[1:-1]).rstrip("=")
