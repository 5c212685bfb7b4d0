"""What `tofu` and `terraform` are inside a sandbox: `python -m ...wrapper DATA PROGRAM ARGUMENT...`.

It becomes the real program, run in a mirror of the configuration's directory.
"""

import os
import re
import shlex
import signal
import sys
import zipfile
from pathlib import Path

from stratiform.sandbox.refusal import Refusal
from stratiform.sandbox.session import guard, shims, written_files
from stratiform.sandbox.session.mirror import Mirror

_STATELESS = ("fmt", "version", "login", "logout")
_STATE_OPTIONS = ("state", "state-out", "backup", "backup-out")
_OUTPUT_OPTIONS = ("out", "generate-config-out", "junit-xml", "json-into")
_BACKEND_OPTIONS = ("backend", "backend-config", "cloud", "migrate-state", "force-copy", "reconfigure")
_PLAN_OPTIONS = ("var", "var-file", "target", "target-file", "exclude", "exclude-file", "replace")
_TAKE_A_VALUE = (*_STATE_OPTIONS, *_OUTPUT_OPTIONS, *_PLAN_OPTIONS, "backend-config", "parallelism", "lock-timeout")
_LOCAL_MIRRORS = ("terraform.d/plugins", "~/.terraform.d/plugins", "~/.local/share/terraform/plugins")


def rewrite(data: Path, program: str, arguments: list[str], environment: dict[str, str]) -> list[str]:
    """The arguments to run the real program with. Prepares the mirror, and edits the environment to suit."""
    at = next((index for index, word in enumerate(arguments) if not word.startswith("-")), None)
    if at is None or arguments[at] in _STATELESS:
        environment["TF_CLI_ARGS"] = shlex.join(guard.users_arguments(environment.get("TF_CLI_ARGS", "")))
        return arguments
    leading, command, rest = arguments[:at], arguments[at], arguments[at + 1 :]
    directory = Path(next((word.partition("=")[2] for word in leading if _option(word) == "chdir"), ".")).resolve()
    if not directory.is_dir():
        raise Refusal(f"There is no directory {directory}.")
    mirror = Mirror(data, directory, environment.pop("TF_DATA_DIR", "") or ".terraform")
    environment["TF_WORKSPACE"] = guard.users_workspace(environment)
    its_variables = re.compile(rf"TF_CLI_ARGS(_{re.escape(command.replace('-', '_'))}(_.*)?)?")
    added = []
    for name in sorted(filter(its_variables.fullmatch, environment)):
        words = _confined(mirror, command, guard.users_arguments(environment[name]))
        environment[name] = shlex.join(words)
        added += words
    rest = _confined(mirror, command, rest)
    mirror.prepare(program, environment)
    _add_workspace(mirror, environment.get("TF_WORKSPACE") or mirror.workspace())
    if command == "workspace" and rest[:1] == ["select"]:
        _add_workspace(mirror, rest[-1])
    if not {"help", "h"} & set(map(_option, rest)):
        written_files.protect(mirror, program, command, [*added, *rest], environment)
    if command == "init":
        rest = [*_plugin_directories(mirror), *rest]
    return [f"-chdir={mirror.path}", *(word for word in leading if _option(word) != "chdir"), command, *rest]


def _option(word: str) -> str:
    return word.lstrip("-").partition("=")[0] if word.startswith("-") else ""


def _confined(mirror: Mirror, command: str, words: list[str]) -> list[str]:
    kept = []
    remaining = iter(words)
    for word in remaining:
        option, value = _option(word), word.partition("=")[2]
        if option in _TAKE_A_VALUE and "=" not in word:
            value = next(remaining, "")
            word = f"{word}={value}"
        if option in _STATE_OPTIONS and value != "-":
            raise Refusal(f"-{option} could overwrite real state. Leave it out: the sandbox keeps state of its own.")
        if option in _OUTPUT_OPTIONS and value:
            word = f"-{option}={mirror.real / value}"
        if command == "apply" and not option and _is_foreign_plan(mirror, word):
            raise Refusal(f"{word} would write to real state, as far as can be told. Plan again inside the sandbox.")
        if not (command == "init" and option in _BACKEND_OPTIONS):
            kept.append(word)
    return kept


def _is_foreign_plan(mirror: Mirror, word: str) -> bool:
    """A saved plan names its own backend, which wins over the mirror's. An encrypted one cannot be checked."""
    path = mirror.real / word
    if not os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises for a word that is too long to be a name)
        return False
    if not zipfile.is_zipfile(path):
        return b'"encrypted_data"' in path.read_bytes()
    with zipfile.ZipFile(path) as plan:
        return "tfplan" not in plan.namelist() or os.fsencode(mirror.state) not in plan.read("tfplan")


def _add_workspace(mirror: Mirror, name: str) -> None:
    """Whichever workspace the real backend has, the sandbox has one of that name, empty at first."""
    if name != "default" and re.fullmatch(r"\w[\w.-]*", name):
        (mirror.workspaces / name).mkdir(parents=True, exist_ok=True)


def _plugin_directories(mirror: Mirror) -> list[str]:
    """No registry can be reached, so `init` installs from what was downloaded outside."""
    if not (mirror.installed / "providers").is_dir():
        return []
    places = [mirror.installed / "providers", *(mirror.real / Path(one).expanduser() for one in _LOCAL_MIRRORS)]
    return [f"-plugin-dir={place}" for place in places if place.is_dir()]


def main() -> None:
    data, program, *arguments = sys.argv[1:]
    environment = dict(os.environ)
    try:
        if tried := shims.already_tried(arguments, environment):
            program = shims.next_program(program, tried, environment)
        else:
            arguments = rewrite(Path(data), program, arguments, environment)
        # Python ignores SIGPIPE, and the program would inherit that.
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
        os.execve(program, [program, *arguments], shims.noting([*tried, program], arguments, environment))
    except (Refusal, OSError, ValueError, zipfile.BadZipFile) as error:
        sys.exit(f"Error: {error}")
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)


if __name__ == "__main__":
    main()
