"""Runs one command for the sandbox, and leaves none of its processes behind: `python supervisor.py COMMAND...`.

It must lead a process group of its own. The command's output goes to standard error, and its exit status to standard
output. The whole group is killed when the command ends, or when standard input closes. That also happens if the
sandbox is killed.
"""

import os
import signal
import subprocess
import sys
import threading


def _kill_group() -> None:
    os.killpg(os.getpid(), signal.SIGKILL)


def _watch_sandbox() -> None:
    os.read(sys.stdin.fileno(), 1)
    _kill_group()


def main() -> None:
    try:
        command = subprocess.Popen(sys.argv[1:], stdin=subprocess.DEVNULL, stdout=sys.stderr)
        threading.Thread(target=_watch_sandbox, daemon=True).start()
        print(command.wait(), flush=True)
    except OSError as error:
        print(f"Cannot run {sys.argv[1]}: {error.strerror}.", file=sys.stderr, flush=True)
    finally:
        _kill_group()


if __name__ == "__main__":
    main()
