"""A running sandbox, and commands run inside it."""

import http.client
import json
import os
import re
import secrets
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from stratiform.sandbox.core.processes import Processes
from stratiform.sandbox.core.store import make_data_directory
from stratiform.sandbox.refusal import Refusal
from stratiform.sandbox.server.listener import serving
from stratiform.sandbox.session import guard, tokens, wrapper
from stratiform.sandbox.session.environment import UNSET, client_environment, python_environment
from stratiform.sandbox.session.mirror import remove_links, remove_runs
from stratiform.sandbox.session.shims import RUNS, search_path
from stratiform.sandbox.session.sign_in import TOKEN
from stratiform.sandbox.spark import installation

_PROGRAMS = ("tofu", "terraform")
_PROGRAM_NAME = re.compile(r"(tofu|opentofu|terraform)([-_.]?v?[\d.]+)?")


@dataclass(frozen=True)
class Session:
    url: str
    data: Path
    token: str = field(default=TOKEN, repr=False)

    @property
    def environment(self) -> dict[str, str]:
        """What to add to a command's environment to keep it from the real cloud. Its state is left where it is."""
        # gcloud's usual directory holds credentials, and may name a proxy that leads out.
        return {**client_environment(self.url, self.token), "CLOUDSDK_CONFIG": str(self.data / RUNS / "gcloud")}

    def isolating_environment(self, outer: Mapping[str, str]) -> dict[str, str]:
        """The same, and it also gives every `tofu` and `terraform` that the command starts state of its own.

        Python's clients are redirected here too, since that adds to a variable that the user may have set.
        """
        path = search_path(outer)
        wrapped = os.pathsep.join([str(self._write_wrappers(path)), path])
        return {**self.environment, **python_environment(outer), **guard.variables(outer), "PATH": wrapped}

    def whole_environment(self) -> dict[str, str]:
        """This process's environment, changed for a command or a job that runs inside the sandbox."""
        inherited = {name: value for name, value in os.environ.items() if name not in UNSET}
        return {**inherited, **self.isolating_environment(inherited)}

    def run(self, command: Sequence[str]) -> int:
        """Run a command to its end, and give its exit status as a shell would."""
        program = shutil.which(command[0], path=search_path(os.environ))
        if program and _PROGRAM_NAME.fullmatch(Path(program).name):
            command = [*self._wrapped(program), *command[1:]]
        with subprocess.Popen(command, env=self.whole_environment()) as child:
            # The terminal sends Ctrl-C to the command too, which needs the sandbox until it has stopped cleanly.
            previous = {signal.SIGINT: signal.signal(signal.SIGINT, signal.SIG_IGN)}
            for number in (signal.SIGTERM, signal.SIGHUP):
                previous[number] = signal.signal(number, lambda received, _: child.send_signal(received))
            status = child.wait()
        for number, handler in previous.items():
            signal.signal(number, handler)
        return status if status >= 0 else 128 - status

    def unserved(self) -> list[str]:
        """The APIs, methods and features that clients have asked for and the sandbox lacks."""
        return self._read("/_sandbox/unserved")

    def notices(self) -> list[str]:
        """What the user should know at the end of a run, such as that a job was only simulated."""
        return self._read("/_sandbox/notices")

    def _read(self, path: str) -> list[str]:
        with closing(http.client.HTTPConnection(urlsplit(self.url).netloc)) as connection:
            connection.request("GET", path, headers={"Authorization": f"Bearer {self.token}"})
            return list(json.load(connection.getresponse()))

    def _wrapped(self, program: str) -> list[str]:
        return [sys.executable, "-P", "-m", wrapper.__name__, str(self.data), str(Path(program).absolute())]

    def _write_wrappers(self, path: str) -> Path:
        directory = self.data / RUNS / "bin"
        if os.pathsep in str(directory):
            raise Refusal(f"{self.data} cannot go on PATH, because of its '{os.pathsep}'. Choose another with --data.")
        try:
            make_data_directory(self.data)
            directory.mkdir(parents=True, exist_ok=True)
            for name in _PROGRAMS:
                script = directory / name
                script.unlink(missing_ok=True)
                if program := shutil.which(name, path=path):
                    script.write_text(f'#!/bin/sh\nexec {shlex.join(self._wrapped(program))} "$@"\n')
                    script.chmod(0o755)
        except OSError as error:
            raise Refusal(f"Cannot write to {self.data}: {error.strerror}.") from error
        return directory


@contextmanager
def sandbox_session(
    data: Path | None = None,
    *,
    port: int = 0,
    latency_ms: float = 0,
    operation_seconds: float = 0,
    fresh: bool = False,
    run_jobs: bool = False,
) -> Iterator[Session]:
    """A sandbox for the length of the block. With no `data` directory, it is thrown away afterwards.

    With `fresh`, it starts with an empty cloud and no Terraform state. With `run_jobs`, Dataproc's jobs run on Spark,
    and clients need the session's token.
    """
    if run_jobs:
        installation.check()
    token = secrets.token_hex() if run_jobs else TOKEN
    with ExitStack() as stack:
        data = (data or Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="stratiform-")))).resolve()

        def processes(url: str) -> Processes:
            return Processes(url, token, Session(url, data, token).whole_environment())

        url = stack.enter_context(
            serving(
                data,
                port=port,
                latency_ms=latency_ms,
                operation_seconds=operation_seconds,
                fresh=fresh,
                processes=processes if run_jobs else None,
            )
        )
        if fresh:
            remove_runs(data)
        stack.callback(remove_links, data)
        if run_jobs:
            stack.enter_context(tokens.published(data, token))
        yield Session(url, data, token)
