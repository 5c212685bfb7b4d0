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
from pathlib import Path
from typing import Any

import msgpack

from stratiform.plugin.notes import data_directory
from stratiform.plugin.wire import Message
from stratiform.values import Problem

PACKAGES = ("catalog", "cloud", "engine", "plugin", "schema", "services", "values")
"""All of our code that the plugin loads."""
FOLDER_VARIABLE = "STRATIFORM_SCHEMAS"
"""The script that starts the plugin sets it to the folder that `save_schemas` was given."""
_ROOT = Path(__file__).parents[1]
_DIGEST_BYTES = 32


class LazyCalls:
    """Stands for `Calls`, and loads it at the first call that no saved schema answers."""

    def __init__(self, *folders: Path) -> None:
        """It looks for the schemas in each folder, and saves them in the last."""
        self._folders = folders
        self._lock = threading.Lock()
        self._calls: object = None
        self._sources = b""

    def GetProviderSchema(self, request: Any) -> Message:
        return self._saved("provider", lambda: self._load("GetProviderSchema")(request))

    def GetResourceIdentitySchemas(self, request: Any) -> Message:
        # A variable decides whether some types have an identity.
        variables = sorted(item for item in os.environ.items() if fnmatchcase(item[0], "STRATIFORM_*_IDENTITY"))
        return self._saved("identities", lambda: self._load("GetResourceIdentitySchemas")(request), ascii(variables))

    def __getattr__(self, name: str) -> Any:
        return self._load(name)

    def _load(self, name: str) -> Any:
        with self._lock:
            if self._calls is None:
                from stratiform.plugin.calls import Calls

                self._calls = Calls()
        return getattr(self._calls, name)

    def _saved(self, name: str, build: Callable[[], Message], settings: str = "") -> Message:
        self._sources = self._sources or _digest_of_sources()

        def with_digest(body: bytes) -> bytes:
            return hashlib.sha256(self._sources + settings.encode() + body).digest() + body

        for folder in self._folders:
            with suppress(OSError):
                content = (folder / name).read_bytes()
                if content == with_digest(content[_DIGEST_BYTES:]):
                    return dict(msgpack.unpackb(content[_DIGEST_BYTES:]))
        message, file = build(), self._folders[-1] / name
        with suppress(OSError):
            file.parent.mkdir(exist_ok=True)
            # An upgrade may have replaced the code while it was loading.
            if self._sources == _digest_of_sources():
                file.write_bytes(with_digest(msgpack.packb(message)))
        return message


def load_calls() -> LazyCalls:
    installed, own = os.environ.get(FOLDER_VARIABLE), data_directory() / "stratiform-schemas"
    return LazyCalls(Path(installed), own) if installed else LazyCalls(own)


def save_schemas(folder: Path) -> None:
    calls = LazyCalls(folder)
    calls.GetProviderSchema(None)
    # A variable with a wrong value is reported when Terraform asks.
    with suppress(Problem):
        calls.GetResourceIdentitySchemas(None)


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
