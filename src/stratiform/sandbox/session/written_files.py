"""Keeping an apply from overwriting or deleting the user's files unnoticed.

Only a plan can tell where a `local_file` goes, so a configuration that has one is planned once more, beforehand.
"""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from stratiform.sandbox.refusal import Refusal
from stratiform.sandbox.session import hcl, shims
from stratiform.sandbox.session.mirror import Mirror

_FILE_TYPES = ("local_file", "local_sensitive_file")
_APPLYING = ("apply", "destroy", "test")
# The sandbox cannot tell where these write. Each is listed with the commands that run it.
_OTHER_WRITERS = {"archive_file": (*_APPLYING, "plan", "refresh", "import"), "local-exec": _APPLYING}
_RISK = "If it writes outside the configuration's own directories, it changes your real files."


def protect(mirror: Mirror, program: str, command: str, words: Sequence[str], environment: Mapping[str, str]) -> None:
    """Have the mirror copy the files that a command will write, and refuse or warn where it cannot."""
    if not any(command in commands for commands in _OTHER_WRITERS.values()):
        return
    used = {name for module in mirror.modules() for name in _types_used(module)}
    for writer, commands in _OTHER_WRITERS.items():
        if writer in used and command in commands:
            _warn(f"{writer} really runs in the sandbox. {_RISK}")
    if command not in _APPLYING or used.isdisjoint(_FILE_TYPES):
        return
    changes = None if command == "test" else _planned_changes(mirror, program, command, words, environment)
    if changes is None:
        _warn(f"The sandbox cannot tell in advance where a local_file goes. {_RISK}")
        return
    created, deleted = _file_names(changes, "create", "after"), _file_names(changes, "delete", "before")
    names = {name for name in (*created.values(), *deleted.values()) if name}
    mirror.copy_too([path for name in names if not Path(name).is_absolute() and (path := mirror.escape(name))])
    for address, name in created.items():
        if not name:
            _warn(f"The file name of {address} is not known yet. {_RISK}")
        elif (path := mirror.escape(name)) and path.exists() and name not in deleted.values():
            raise Refusal(f"{address} would overwrite your file {path}. Give it a path under path.module instead.")
    for verb, files in (("deletes", deleted), ("writes", created)):
        for address, name in files.items():
            if name and (path := mirror.escape(name)):
                _warn(f"{address} {verb} the real file {path}, which is outside the sandbox.")


def _types_used(module: Path) -> Iterator[str]:
    """The types of a module's resources and provisioners, and of its data sources that write."""
    yield from (name for (name, _), _ in hcl.blocks(module, "data", 2) if name in _OTHER_WRITERS)
    for (resource_type, _), resource in hcl.blocks(module, "resource", 2):
        yield resource_type
        yield from (name for (name,), _ in resource.blocks("provisioner", 1))


def _planned_changes(
    mirror: Mirror, program: str, command: str, words: Sequence[str], environment: Mapping[str, str]
) -> list[dict[str, Any]] | None:
    """None if there is no plan, as when the apply is about to ask for a variable or to report an error."""
    plain = {name: value for name, value in environment.items() if not name.startswith("TF_CLI_ARGS")}

    def run(*rest: str) -> bytes:
        arguments = [f"-chdir={mirror.path}", *rest]
        noted = shims.noting([program], arguments, plain)
        return subprocess.run(
            [program, *arguments], env=noted, stdin=subprocess.DEVNULL, capture_output=True, check=True
        ).stdout

    options = [word for word in words if not word.lstrip("-").startswith("auto-approve")]
    if command == "destroy":
        options.append("-destroy")
    try:
        with tempfile.TemporaryDirectory() as scratch:
            # Options come as one word each, so a word with no dash is a saved plan.
            plan = next((word for word in words if not word.startswith("-")), None)
            if plan is None:
                plan = f"{scratch}/plan"
                run("plan", *options, "-input=false", f"-out={plan}")
            return list(json.loads(run("show", "-json", plan)).get("resource_changes", []))
    except (subprocess.CalledProcessError, ValueError):
        return None


def _file_names(changes: list[dict[str, Any]], action: str, side: str) -> dict[str, str | None]:
    """The file of each resource that the action touches, by address. None stands for a name that is unknown."""
    return {
        one["address"]: one["change"][side].get("filename")
        for one in changes
        if one["type"] in _FILE_TYPES and action in one["change"]["actions"]
    }


def _warn(message: str) -> None:
    print(f"Warning: {message}", file=sys.stderr, flush=True)
