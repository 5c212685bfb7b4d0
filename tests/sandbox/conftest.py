import os
import subprocess
import sys

import pytest

from tests.support.workspace import program

COMMAND = [sys.executable, "-c", "from stratiform.cli.sandbox import app; app()"]


class Shell:
    """A user's shell, with tofu and terraform on PATH."""

    def __init__(self, directory):
        self.directory = directory
        path = [str(program("tofu").parent), str(program("terraform").parent), os.environ["PATH"]]
        self.environment = {**os.environ, "PATH": os.pathsep.join(path), "TF_CLI_ARGS": "-no-color"}
        self.started = []

    def start(self, *arguments):
        """`stratiform sandbox ARGUMENTS`, in a process group of its own."""
        process = subprocess.Popen(
            [*COMMAND, *map(str, arguments)],
            cwd=self.directory,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )
        self.started.append(process)
        return process

    def sandbox(self, *arguments, status=0):
        process = self.start(*arguments)
        output, _ = process.communicate(timeout=300)
        assert process.returncode == status, output
        return output


@pytest.fixture
def shell(tmp_path):
    directory = tmp_path / "a project" / "live"
    directory.mkdir(parents=True)
    shell = Shell(directory)
    yield shell
    for process in shell.started:
        with process:
            process.kill()
