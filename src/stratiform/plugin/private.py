"""Our private state, under one key of the private data that Terraform stores beside a resource.

The data is JSON. Upstream's own keys are left in place, so that a resource can go back and forth.
"""

import json

from stratiform.engine.private_state import VERSION, PrivateState
from stratiform.values import Problem

_KEY = "stratiform"


def load(data: bytes) -> PrivateState:
    ours = (json.loads(data or b"{}") or {}).get(_KEY, {})
    if ours.pop("version", VERSION) > VERSION:
        raise Problem("This state is from a newer Stratiform", "Upgrade the provider to use it.")
    return PrivateState(ours)


def dump(private: PrivateState, earlier: bytes = b"") -> bytes:
    """The data for this private state, with the keys of `earlier` that are not ours."""
    whole = {key: value for key, value in (json.loads(earlier or b"{}") or {}).items() if key != _KEY}
    if ours := private.as_dict():
        whole[_KEY] = {"version": VERSION, **ours}
    return json.dumps(whole, sort_keys=True).encode() if whole else b""
