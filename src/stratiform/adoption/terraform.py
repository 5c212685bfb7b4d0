"""Running the user's `tofu` or `terraform`. No command here takes the state's lock or writes state."""

import json
import os
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from stratiform.adoption import interrupts
from stratiform.adoption.configuration import Root
from stratiform.adoption.draft import real_path
from stratiform.adoption.transaction import LOCK_FILE
from stratiform.hcl import SUFFIXES
from stratiform.values import Json, Problem

_PROGRAMS = ("tofu", "terraform")
# With one of these, a plan would prove nothing, or `init` would do more than install what is missing.
_REFUSED_OPTIONS = (
    *("target", "target-file", "exclude", "exclude-file", "destroy", "refresh", "refresh-only", "replace"),
    *("generate-config-out", "upgrade", "migrate-state", "force-copy", "reconfigure", "from-module"),
)
_SECONDS_TO_STOP = 10


class Error(NamedTuple):
    """One of a plan's diagnostics, without the source lines that the CLI would quote."""

    text: str
    address: str = ""
    file: str = ""
    line: int = 0

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}" if self.line else self.file
        return ": ".join(filter(None, [self.address, place, self.text]))


class PlanFailed(Exception):
    def __init__(self, errors: list[Error]) -> None:
        super().__init__()
        self.errors = errors


class Terraform:
    def __init__(self, directory: Path, program: str | None, variables: Sequence[str] = ()) -> None:
        """`variables` are the `-var` and `-var-file` options."""
        if not directory.is_dir():
            raise Problem(f"There is no directory {directory}", "give the directory of a root module.")
        _refuse_options_in_the_environment()
        self._directory, self._variables = real_path(directory), variables
        self._program = _find(self._directory, program)
        self.name = Path(self._program).name
        version = self._run("version").stdout
        if not (is_tofu := "OpenTofu v" in version) and "Terraform v" not in version:
            raise Problem(f"{self._program} does not answer as OpenTofu or Terraform does", "give another with --cli.")
        data = real_path(self._directory / (os.environ.get("TF_DATA_DIR") or ".terraform"))
        self.root = Root(self._directory, data, SUFFIXES if is_tofu else SUFFIXES[:1])

    def init(self) -> None:
        """Install what is missing. The backend stays as the user's own `init` set it up."""
        remembered = self.root.data / "plugin_path"
        plugins = [f"-plugin-dir={each}" for each in json.loads(remembered.read_bytes())] if remembered.exists() else []
        done = self._run("init", "-backend=false", "-input=false", "-no-color", *plugins, *self._variables_for("init"))
        if done.returncode:
            said = done.stderr.strip()
            hint = (
                "\n\nIf the provider is not installed yet, run `stratiform install`." if "/stratiform" in said else ""
            )
            raise Problem(f"`{self.name} init` failed", f"\n\n{said}{hint}")

    def plan(self) -> Json:
        with tempfile.TemporaryDirectory(prefix="stratiform-") as scratch:
            saved = str(Path(scratch, "plan").absolute())
            done = self._run("plan", "-lock=false", "-input=false", "-json", f"-out={saved}", *self._variables)
            # Under -detailed-exitcode, 2 means that there are changes.
            if done.returncode == 0 or (done.returncode == 2 and Path(saved).exists()):
                done = self._run("show", "-json", "-no-color", *self._variables_for("show"), saved)
                if done.returncode == 0:
                    return Json(json.loads(done.stdout))
        raise PlanFailed(_errors(done.stdout) or [Error(done.stderr.strip() or f"It exited with {done.returncode}.")])

    def _variables_for(self, command: str) -> Sequence[str]:
        """Versions that allow variables in a module's source or in state encryption need them beyond `plan`."""
        return self._variables if self._variables and "-var-file" in self._run(command, "-help").stdout else ()

    def _run(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        interrupts.check()
        command, environment = [self._program, *arguments], os.environ | {"CHECKPOINT_DISABLE": "1"}
        # Files rather than pipes, which a provider that outlives the CLI would hold open.
        with (
            tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as output,
            tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as errors,
        ):
            child = subprocess.Popen(
                command, cwd=self._directory, env=environment, stdin=subprocess.DEVNULL, stdout=output, stderr=errors
            )
            _wait(child)
            output.seek(0)
            errors.seek(0)
            return subprocess.CompletedProcess(command, child.returncode, output.read(), errors.read())


def _wait(child: subprocess.Popen[bytes]) -> None:
    """The child has ended when this returns or raises, so it cannot write to a file that is being restored."""
    try:
        while child.returncode is None:
            with suppress(subprocess.TimeoutExpired):
                child.wait(0.1)
            interrupts.check()
    finally:
        child.terminate()
        with suppress(subprocess.TimeoutExpired):
            child.wait(_SECONDS_TO_STOP)
        child.kill()
        child.wait()


def _find(directory: Path, program: str | None) -> str:
    """By default it is the CLI that wrote the lock file, whose first line names it."""
    lock = directory / LOCK_FILE
    heading = lock.read_text(errors="replace").partition("\n")[0] if lock.is_file() else ""
    names = [program] if program else [name for name in _PROGRAMS if f'"{name} init"' in heading] or list(_PROGRAMS)
    if not (found := next(filter(None, map(shutil.which, names)), None)):
        raise Problem(f"Cannot find {' or '.join(names)}", "put it on PATH, or give its path with --cli.")
    return str(Path(found).absolute())


def _refuse_options_in_the_environment() -> None:
    for variable in ("TF_CLI_ARGS", "TF_CLI_ARGS_init", "TF_CLI_ARGS_plan"):
        try:
            words = shlex.split(os.environ.get(variable, ""))
        except ValueError:
            raise Problem(f"{variable} has a quote that is not closed") from None
        for word in words:
            if word.startswith("-") and (option := word.lstrip("-").partition("=")[0]) in _REFUSED_OPTIONS:
                raise Problem(f"{variable} holds -{option}", "the proof needs a plain `init` and `plan`. Leave it out.")


def _errors(output: str) -> list[Error]:
    """The first of each kind in each place. Upstream refuses an empty block once for each argument it could have."""
    found: dict[Error, Error] = {}
    for line in output.split("\n"):
        with suppress(ValueError, LookupError, TypeError):
            if (diagnostic := json.loads(line)["diagnostic"])["severity"] == "error":
                text = " ".join(f"{diagnostic['summary'].rstrip('.')}. {diagnostic['detail']}".split())
                place = diagnostic.get("range") or {"filename": "", "start": {"line": 0}}
                error = Error(text, diagnostic.get("address", ""), place["filename"], place["start"]["line"])
                found.setdefault(error._replace(text=diagnostic["summary"]), error)
    return list(found.values())
