"""Running a command and a sandbox, and reading what they cost from Linux's /proc."""

import os
import re
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from tests.support.sandbox import Sandbox
from tests.support.workspace import Workspace, program

_SAMPLE_SECONDS = 0.05


class Cost(NamedTuple):
    wall: float
    core: float
    plugin: float
    sandbox: float
    megabytes: float
    requests: int


class Served(NamedTuple):
    pid: int
    sandbox: Sandbox


@contextmanager
def served(data: Path, latency_ms: int = 0, operation_seconds: float = 0) -> Iterator[Served]:
    command = [Path(sys.executable).with_name("stratiform"), "sandbox", "serve", "--port", "0", "--data", data]
    command += ["--latency-ms", str(latency_ms), "--operation-seconds", str(operation_seconds)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as server:
        try:
            yield Served(server.pid, Sandbox(re.search(r"http://[\d.:]+\d", server.stdout.readline())[0]))
        finally:
            server.terminate()


def _cpu(pid: int) -> tuple[float, float]:
    """Seconds used by the process itself, and by the children that it has waited for."""
    ticks = list(map(int, Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:15]))
    return sum(ticks[:2]) / os.sysconf("SC_CLK_TCK"), sum(ticks[2:]) / os.sysconf("SC_CLK_TCK")


def _watch_children(pid: int, finished: threading.Event, peaks: list[int]) -> None:
    while not finished.wait(_SAMPLE_SECONDS):
        # A process may end between two of these reads.
        with suppress(OSError, TypeError):
            for task in Path(f"/proc/{pid}/task").iterdir():
                for child in (task / "children").read_text().split():
                    # Until it execs, a child shares the CLI's memory.
                    if Path(f"/proc/{child}/exe").readlink() != Path(f"/proc/{pid}/exe").readlink():
                        peaks.append(int(re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{child}/status").read_text())[1]))


def measure(space: Workspace, server: Served, *arguments: str) -> Cost:
    server.sandbox.clear_requests()
    finished, peaks, sandbox_before = threading.Event(), [0], _cpu(server.pid)[0]
    with tempfile.TemporaryFile("w+") as output:
        started = time.monotonic()
        core = subprocess.Popen(
            [program(space.cli), *arguments], cwd=space.path, env=space.environment, stdout=output, stderr=output
        )
        threading.Thread(target=_watch_children, args=(core.pid, finished, peaks)).start()
        # Left unreaped for a moment, so that /proc still has its totals.
        os.waitid(os.P_PID, core.pid, os.WEXITED | os.WNOWAIT)
        wall = time.monotonic() - started
        finished.set()
        own, plugins = _cpu(core.pid)
        output.seek(0)
        if core.wait():
            raise SystemExit(output.read()[-4000:])
    sandbox = _cpu(server.pid)[0] - sandbox_before
    return Cost(wall, own, plugins, sandbox, max(peaks) / 1024, len(server.sandbox.requests()))
