"""Notes that one run of the plugin leaves for the next, as files in Terraform's data directory.

Terraform stores nothing from a plan that is empty, and gives the planning call of an apply nothing from the plan. A
note fills those two gaps. Without it, as on another machine, a message is less helpful and the cloud is just as safe.
"""

import hashlib
import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Protocol

from stratiform.values import Value


def data_directory() -> Path:
    return Path(os.environ.get("TF_DATA_DIR") or ".terraform")


class Notes(Protocol):
    def get(self, key: str, /) -> Value: ...

    def __setitem__(self, key: str, note: Value, /) -> None: ...


class NoteFiles:
    """Storing a blank note removes its file."""

    def __init__(self) -> None:
        self._folder = data_directory() / "stratiform-notes"

    def get(self, key: str, /) -> Value:
        with suppress(OSError, ValueError):
            note: Value = json.loads(self._file(key).read_bytes())
            return note
        return None

    def __setitem__(self, key: str, note: Value, /) -> None:
        with suppress(OSError):
            if note:
                self._folder.mkdir(exist_ok=True)
                self._file(key).write_text(json.dumps(note))
            else:
                self._file(key).unlink()

    def _file(self, key: str) -> Path:
        return self._folder / hashlib.sha256(key.encode()).hexdigest()
