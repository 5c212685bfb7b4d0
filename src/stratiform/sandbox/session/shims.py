"""Starting a `tofu` that may be a version manager's shim.

A shim with no version to choose runs the next `tofu` on PATH, which is the sandbox's wrapper again. So the wrapper
notes in the environment what it has started, and moves on to another program if the same command comes back.
"""

import json
import os
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

from stratiform.sandbox.refusal import Refusal

RUNS = "sandbox-runs"
_STARTED = "STRATIFORM_SANDBOX_STARTED"


def search_path(environment: Mapping[str, str]) -> str:
    """PATH without any sandbox's wrappers."""
    return os.pathsep.join(entry for entry in os.get_exec_path(environment) if Path(entry).parent.name != RUNS)


def noting(tried: Sequence[str], arguments: Sequence[str], environment: Mapping[str, str]) -> dict[str, str]:
    """The environment in which to start the last of the programs."""
    return {**environment, _STARTED: json.dumps([tried, arguments])}


def already_tried(arguments: Sequence[str], environment: Mapping[str, str]) -> list[str]:
    """The shims that handed this very command back. A provisioner's own `tofu` has other arguments, and so has none."""
    tried, earlier = json.loads(environment.get(_STARTED) or "[[], []]")
    return list(tried) if set(earlier) <= set(arguments) else []


def next_program(first: str, tried: Sequence[str], environment: Mapping[str, str]) -> str:
    name = Path(first).name
    found = (shutil.which(name, path=directory) for directory in search_path(environment).split(os.pathsep))
    for program in (first, *(str(Path(one).absolute()) for one in found if one)):
        if program not in tried:
            return program
    raise Refusal(f"{first} looks for another {name} on PATH, and there is none. Install one, or choose a version.")
