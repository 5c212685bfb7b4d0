"""What we keep beside a resource's state, under one key of Terraform's private data.

It is JSON, and upstream's own keys are left in place, so that a resource can go back and forth.

| Key | Meaning |
|---|---|
| `version` | The format's version |
| `applied` | We have applied it at least once, as opposed to adopted or imported it |
| `importing` | It has not been read since its import |
| `imported` | It was imported, and no update has recorded its unreadable arguments yet |
| `filled` | Paths of arguments and blocks that were omitted, and so hold what Google chose |
| `operation` | Work that we stopped waiting for: `verb`, `path`, and `timed_out` |
| `broken` | An interrupted create went on to fail |

Handlers may add keys of their own.
"""

import json
from typing import Any

from stratiform.values import Problem

_KEY = "stratiform"
_VERSION = 1


class Private(dict[str, Any]):
    def __init__(self, stored: bytes = b"") -> None:
        self._others = json.loads(stored or b"{}") or {}
        super().__init__(self._others.pop(_KEY, {}))
        if self.pop("version", _VERSION) > _VERSION:
            raise Problem("This state is from a newer Stratiform", "Upgrade the provider to use it.")

    def dump(self) -> bytes:
        whole = self._others | ({_KEY: {"version": _VERSION, **self}} if self else {})
        return json.dumps(whole, sort_keys=True).encode() if whole else b""
