"""The plugin's process, as the launcher starts it: `python -I -m stratiform.plugin VERSION`."""

import gc
import os
import shutil
import signal
import sys
import tempfile
from pathlib import Path

from stratiform import __version__
from stratiform.plugin.tls import Identity

_COOKIE = "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2"


def main() -> None:
    if os.environ.get("TF_PLUGIN_MAGIC_COOKIE") != _COOKIE or "PLUGIN_CLIENT_CERT" not in os.environ:
        sys.exit("This is a provider plugin, which Terraform or OpenTofu starts. See `stratiform --help`.")
    # The lock file pins only the launcher, which knows its version and nothing else.
    if sys.argv[1:] != [__version__]:
        wanted = " ".join(sys.argv[1:])
        sys.exit(
            f"Stratiform {wanted} was asked for, but {sys.executable} has {__version__}. Run `stratiform install`."
        )
    # Ctrl-C reaches us too. The CLI follows it with StopProvider, which lets us hand back what was created.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.disable()
    scratch = Path(tempfile.mkdtemp(prefix="stratiform", dir=os.environ.get("PLUGIN_UNIX_SOCKET_DIR")))
    try:
        _serve(Identity(scratch), str(scratch / "s"))
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
    # The CLI waits for our exit, and there is nothing left worth tidying.
    os._exit(0)


def _serve(identity: Identity, socket_path: str) -> None:
    import asyncio
    import logging

    from stratiform.plugin.server import serve

    gc.freeze()
    gc.enable()
    if os.environ.get("TF_LOG") or os.environ.get("TF_LOG_PROVIDER"):
        # Only our own logger is turned up: the libraries' debug lines can hold tokens.
        logging.basicConfig(format="[%(levelname)s] %(message)s")
        logging.getLogger("stratiform").setLevel(logging.DEBUG)
    tls, certificate = identity.mutual_tls(os.environ["PLUGIN_CLIENT_CERT"])
    handshake = f"1|6|unix|{socket_path}|grpc|{certificate}"
    asyncio.new_event_loop().run_until_complete(serve(socket_path, tls, lambda: print(handshake, flush=True)))


if __name__ == "__main__":
    main()
