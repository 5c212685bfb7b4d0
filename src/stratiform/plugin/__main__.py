"""The plugin's process, as the launcher starts it: `python -I -m stratiform.plugin VERSION`."""

import gc
import os
import shutil
import signal
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from stratiform import __version__
from stratiform.plugin.tls import Identity

if TYPE_CHECKING:
    from stratiform.plugin.server import Answer

COOKIE = "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2"
# The limit of macOS. That of Linux is four bytes higher.
_LONGEST_SOCKET_PATH = 103
_ALLOCATIONS_BETWEEN_COLLECTIONS = 50_000


def _load_answer() -> "Answer":
    from stratiform.plugin.saved_schemas import load_calls

    return load_calls().answer


def main(load_answer: Callable[[], "Answer"] = _load_answer) -> None:
    if os.environ.get("TF_PLUGIN_MAGIC_COOKIE") != COOKIE:
        sys.exit("This is a provider plugin, which Terraform or OpenTofu starts. See `stratiform --help`.")
    # The lock file pins only the launcher, which knows its version and nothing else.
    if sys.argv[1:] != [__version__]:
        wanted = " ".join(sys.argv[1:])
        sys.exit(
            f"Stratiform {wanted} was asked for, but {sys.executable} has {__version__}. Run `stratiform install`."
        )
    # Ctrl-C, and the SIGTERM that cancels a CI job, reach us too. The CLI follows either with StopProvider, which lets
    # us hand back what was created.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    gc.disable()
    socket_path = _socket_path()
    try:
        # With TF_DISABLE_PLUGIN_TLS the CLI sends no certificate, and only the directory's mode keeps others out.
        identity = Identity(socket_path.parent) if os.environ.get("PLUGIN_CLIENT_CERT") else None
        _serve(load_answer(), identity, str(socket_path))
    finally:
        shutil.rmtree(socket_path.parent, ignore_errors=True)
    # The CLI waits for our exit, and there is nothing left worth tidying.
    os._exit(0)


def _socket_path() -> Path:
    """A path in a new private directory. It is under /tmp if the usual one is too long or would break the handshake."""
    path = Path(tempfile.mkdtemp(prefix="stratiform", dir=os.environ.get("PLUGIN_UNIX_SOCKET_DIR")), "s")
    if len(bytes(path)) <= _LONGEST_SOCKET_PATH and "|" not in str(path):
        return path
    path.parent.rmdir()
    return Path(tempfile.mkdtemp(prefix="stratiform", dir="/tmp"), "s")


def _serve(answer: "Answer", identity: Identity | None, socket_path: str) -> None:
    import logging

    from stratiform.plugin.server import Server

    gc.freeze()
    # Most of what is allocated from here on is modules and declarations, which last, so collecting often finds little.
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    gc.enable()
    if os.environ.get("TF_LOG") or os.environ.get("TF_LOG_PROVIDER"):
        # Only our own logger is turned up: the libraries' debug lines can hold tokens.
        logging.basicConfig(format="[%(levelname)s] %(message)s")
        logging.getLogger("stratiform").setLevel(logging.DEBUG)
    tls, certificate = identity.mutual_tls(os.environ["PLUGIN_CLIENT_CERT"]) if identity else (None, "")
    server = Server(answer, socket_path, tls)
    print(f"1|6|unix|{socket_path}|grpc|{certificate}", flush=True)
    server.serve()


if __name__ == "__main__":
    main()
