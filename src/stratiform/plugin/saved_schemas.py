"""The schemas, saved so that a start that only fetches them loads no service.

`stratiform install` saves them beside its script. Otherwise the first start saves them in the data directory.
A file begins with a digest of its contents and of all that they were made from. So one that is damaged, or that other
code wrote, is never used. Where nothing can be saved, each start builds the schemas.
"""

import hashlib
import os
import threading
from collections.abc import Callable
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path
from typing import Any

from stratiform.plugin.notes import data_directory

PACKAGES = ("catalog", "cloud", "engine", "plugin", "schema", "services", "values")
"""All of our code that the plugin loads."""
FOLDER_VARIABLE = "STRATIFORM_SCHEMAS"
"""The script that starts the plugin sets it to the folder that `save_schemas` was given."""
_FILES = {"GetProviderSchema": "provider", "GetResourceIdentitySchemas": "identities"}
_ROOT = Path(__file__).parents[1]
_DIGEST_BYTES = 32


class LazyCalls:
    """Answers the CLI's calls. It loads the engine, and protobuf too, at the first that no saved schema answers."""

    def __init__(self, *folders: Path) -> None:
        """It looks for the schemas in each folder, and saves them in the last."""
        self._folders = folders
        self._lock = threading.Lock()
        self._respond: Callable[[str, bytes], Any] | None = None
        self._sources = b""

    def answer(self, name: str, request: bytes) -> bytes:
        if name in _FILES and (saved := self._read(name)) is not None:
            return saved
        response = (self._respond or self._load())(name, request)
        message: bytes = response.SerializeToString()
        if name in _FILES and not response.diagnostics:
            self._save(name, message)
        return message

    def _load(self) -> Callable[[str, bytes], Any]:
        with self._lock:
            from stratiform.plugin.calls import Calls
            from stratiform.plugin.wire import respond

            self._respond = self._respond or partial(respond, Calls())
            return self._respond

    def _read(self, name: str) -> bytes | None:
        self._sources = self._sources or _digest_of_sources()
        for folder in self._folders:
            with suppress(OSError):
                content = (folder / _FILES[name]).read_bytes()
                if content == self._with_digest(content[_DIGEST_BYTES:]):
                    return content[_DIGEST_BYTES:]
        return None

    def _save(self, name: str, message: bytes) -> None:
        with suppress(OSError):
            self._folders[-1].mkdir(exist_ok=True)
            # An upgrade may have replaced the code while it was loading.
            if self._sources == _digest_of_sources():
                (self._folders[-1] / _FILES[name]).write_bytes(self._with_digest(message))

    def _with_digest(self, message: bytes) -> bytes:
        # A variable decides whether some types have an identity.
        variables = sorted(item for item in os.environ.items() if fnmatchcase(item[0], "STRATIFORM_*_IDENTITY"))
        return hashlib.sha256(self._sources + ascii(variables).encode() + message).digest() + message


def load_calls() -> LazyCalls:
    installed, own = os.environ.get(FOLDER_VARIABLE), data_directory() / "stratiform-schemas"
    return LazyCalls(Path(installed), own) if installed else LazyCalls(own)


def save_schemas(folder: Path) -> None:
    calls = LazyCalls(folder)
    for name in _FILES:
        calls.answer(name, b"")


def _digest_of_sources() -> bytes:
    """It reads the files, since their times and the version can stay the same through an edit."""
    digest = hashlib.sha256()
    for package in PACKAGES:
        for folder, folders, names in os.walk(_ROOT / package, followlinks=True):
            folders[:] = sorted(set(folders) - {"__pycache__"})
            # A release's zip has bytecode in place of source.
            for path in (f"{folder}/{name}" for name in sorted(names) if name.endswith((".py", ".pyc"))):
                with suppress(OSError), open(path, "rb", buffering=0) as source:  # noqa: PTH123
                    digest.update(os.fsencode(path) + b"\0" + source.read())
    return digest.digest()
