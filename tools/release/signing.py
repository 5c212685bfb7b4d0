"""Sign a file with GnuPG, in a keyring that lasts only as long as the signing."""

import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from tools import toolchain

GNUPG = "2.5.18"
THROWAWAY = "Throwaway key of one Stratiform build"


class Key(NamedTuple):
    id: str
    public: str


class Signer:
    def __init__(self, home, passphrase):
        self._home = home
        (home / "passphrase").write_text(passphrase)

    def load(self, private_key):
        """With no key, this makes one."""
        if private_key:
            self.gpg("--import", given=private_key.encode())
        else:
            self.gpg("--quick-generate-key", THROWAWAY, "rsa3072", "sign", "never")
        listing = [line.split(":") for line in self.gpg("--list-secret-keys", "--with-colons").decode().splitlines()]
        found = [fields[4] for fields in listing if fields[0] == "sec"]
        if len(found) != 1:
            raise SystemExit(f"GPG_PRIVATE_KEY must hold one private key, and it holds {len(found)}.")
        self.key = Key(found[0], self.gpg("--armor", "--export").decode())
        # A wrong passphrase should fail now, and not after the build.
        self.sign(b"")

    def sign(self, content):
        """A binary, detached signature, which is what the CLIs check."""
        return self.gpg("--detach-sign", given=content)

    def gpg(self, *arguments, given=b""):
        options = ["--batch", "--pinentry-mode=loopback", f"--passphrase-file={self._home / 'passphrase'}"]
        done = _run("gpg", self._home, *options, *arguments, given=given)
        if done.returncode:
            raise SystemExit(f"Cannot sign. Check GPG_PRIVATE_KEY and GPG_PASSPHRASE.\n{done.stderr.decode().strip()}")
        return done.stdout


@contextmanager
def signer(private_key="", passphrase=""):
    # gpg's agent puts its socket here, and a socket's path must be short.
    with tempfile.TemporaryDirectory(dir="/tmp") as home:
        try:
            opened = Signer(Path(home), passphrase)
            opened.load(private_key)
            yield opened
        finally:
            _run("gpgconf", home, "--kill", "all")


def _run(program, home, *arguments, given=b""):
    command = [toolchain.prefix("gnupg", GNUPG) / "bin" / program, "--homedir", home, *arguments]
    return subprocess.run(command, input=given, capture_output=True)
