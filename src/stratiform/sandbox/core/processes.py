"""Users' programs that the sandbox really runs. A sandbox that has these requires their token of every client."""

import secrets
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

MAX_RUNNING = 4
TOKEN_HEADER = "x-sandbox-token-"
"""Followed by the token, this is a header's name. Hadoop lets us choose the name of a header, but not its value."""
_CHUNK_BYTES = 2**20
_SUPERVISOR = Path(__file__).with_name("supervisor.py")


class Command(NamedTuple):
    arguments: Sequence[str]
    directory: Path
    environment: Mapping[str, str]


class Process:
    """One command, with every process that it starts."""

    def __init__(self, prepare: Callable[[Path], Command], token: str) -> None:
        """`prepare` is given a private directory, which lasts until `close`."""
        self._token = token.encode()
        self._held = b""
        with ExitStack() as resources:
            home = tempfile.TemporaryDirectory(prefix="stratiform-job-", ignore_cleanup_errors=True)
            directory = Path(resources.enter_context(home))
            command = prepare(directory)
            with (directory / "output").open("ab") as output:
                self._output = resources.enter_context((directory / "output").open("rb"))
                supervisor = subprocess.Popen(
                    [sys.executable, "-I", "-S", _SUPERVISOR, *command.arguments],
                    cwd=command.directory,
                    env=command.environment,
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=output,
                    start_new_session=True,
                )
            self._supervisor = resources.enter_context(supervisor)
            self._status: int | None = None
            resources.callback(self.stop)
            self.close = resources.pop_all().close

    @property
    def has_ended(self) -> bool:
        return self._supervisor.poll() is not None

    def stop(self) -> int:
        """Kills whatever still runs, and gives the exit status. It is negative if a signal ended the command."""
        if self._status is None:
            self._status = int(self._supervisor.communicate()[0] or -signal.SIGKILL)
        return self._status

    def new_output(self) -> Iterator[bytes]:
        """What has been written since the last call. It ends even if the command never stops writing.

        The token is hidden, because the sandbox's page shows the output to anyone on this machine.
        """
        remaining = Path(self._output.name).stat().st_size - self._output.tell()
        for start in range(0, remaining, _CHUNK_BYTES):
            read = self._held + self._output.read(min(remaining - start, _CHUNK_BYTES))
            text = read.replace(self._token, b"[token]")
            # What may be the start of the token waits for the bytes that follow it.
            held = max(size for size in range(len(self._token)) if text.endswith(self._token[:size]))
            self._held = self._token[:held]
            yield text.removesuffix(self._held)
        if self._status is not None:
            yield self._held


class Processes:
    """The commands that a sandbox is running, and what a new one needs to reach that sandbox."""

    def __init__(self, url: str, token: str, environment: Mapping[str, str]) -> None:
        """`url` is the sandbox's, and `environment` points a program at it."""
        self.url = url
        self.token = token
        self.environment = environment
        self.id = secrets.token_hex()
        """Stored with work that is waiting, so that no later sandbox runs it."""
        self.running: dict[str, Process] = {}

    def close(self) -> None:
        while self.running:
            self.running.popitem()[1].close()
