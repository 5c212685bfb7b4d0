"""The plugin lives as long as its CLI does, and hands back what it created when the CLI is asked to stop."""

import os
import select
import shlex
import signal
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress

import pytest

from stratiform import __version__
from stratiform.plugin.workers import Workers
from tests.support.workspace import header, overriding_configuration, program

both_clis = pytest.mark.parametrize("cli", ["tofu", "terraform"])
CLUSTER = 'resource "google_dataproc_cluster" "etl" {\nprovider = stratiform\nname = "etl"\nregion = "us-central1"\n}'
RECORDS = """
resource "google_dns_record_set" "node" {
  provider     = stratiform
  count        = %d
  managed_zone = "data"
  name         = "node-${count.index}.data.example."
  type         = "A"
  rrdatas      = ["10.0.0.${count.index}"]
}
"""
ZONES = "/dns/v1/projects/demo/managedZones"
ONE_THREAD = """
import threading
from stratiform.plugin.__main__ import main

def refuse(thread):
    open("refused", "w").close()
    raise RuntimeError("can't start new thread")

def start_once(thread, start=threading.Thread.start):
    threading.Thread.start = refuse
    start(thread)

threading.Thread.start = start_once
main()
"""


@pytest.fixture
def zone(sandbox):
    sandbox.api("POST", ZONES, {"name": "data", "dnsName": "data.example.", "description": "Data"})
    sandbox.clear_requests()


def start_plugin_with(space, script):
    """Makes the workspace's CLI run a shell script as the provider."""
    directory = space.path / "mirror/terraform.local/stratiform/stratiform" / __version__ / "any"
    directory.mkdir(parents=True)
    launcher = directory / "terraform-provider-stratiform"
    launcher.write_text(f"#!/bin/sh\n{script}\n")
    launcher.chmod(0o755)
    space.write(overriding_configuration(space.path / "mirror"), "cli.tfrc")
    space.environment["TF_CLI_CONFIG_FILE"] = str(space.path / "cli.tfrc")


def python(*arguments):
    return f"exec {shlex.join([sys.executable, '-I', *arguments, __version__])}"


@contextmanager
def applying(space, *arguments, until):
    """An apply in a process group of its own, once it has got as far as `until` says. Its output goes to `log`."""
    log = space.path / "log"
    command = [program(space.cli), "apply", "-auto-approve", *arguments]
    with log.open("w") as output:
        options = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output, "start_new_session": True}
        process = subprocess.Popen(command, cwd=space.path, env=space.environment, **options)
    try:
        give_up = time.monotonic() + 240
        while not until():
            assert process.poll() is None and time.monotonic() < give_up, log.read_text()
            time.sleep(0.1)
        yield process
    finally:
        # Until the CLI has been waited for, its id cannot have passed to another process.
        if process.returncode is None:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()


def statuses(space):
    return [each.get("status", "sound") for resource in space.stored()["resources"] for each in resource["instances"]]


@pytest.mark.cli
@both_clis
def test_when_the_cli_is_killed_the_plugin_exits_and_writes_no_more(workspace, sandbox, cli):
    space = workspace(cli).write(header("stratiform") + CLUSTER)
    space.apply()
    # Each plugin holds this pipe open, so its end shows that all of them have exited.
    os.mkfifo(space.path / "alive")
    start_plugin_with(space, f"exec 9>alive\n{python('-m', 'stratiform.plugin')}")
    sandbox.clear_requests()
    sandbox.fault(method="DELETE", status=503, retry_after=1)
    with (
        os.fdopen(os.open(space.path / "alive", os.O_RDONLY | os.O_NONBLOCK)) as alive,
        applying(space, "-destroy", until=sandbox.writes) as process,
    ):
        assert not select.select([alive], [], [], 0)[0]
        os.kill(process.pid, signal.SIGKILL)
        sandbox.clear_faults()
        assert select.select([alive], [], [], 2)[0]
    assert {write["status"] for write in sandbox.writes()} == {503}
    assert (
        sandbox.api("GET", "/dataproc/v1/projects/demo/regions/us-central1/clusters/etl")["status"]["state"]
        == "RUNNING"
    )


@pytest.mark.cli
@both_clis
def test_after_sigterm_what_was_created_is_in_state(workspace, sandbox, cli):
    space = workspace(cli).write(header("stratiform") + CLUSTER)
    sandbox.fault(action="stall_operation")
    with applying(space, until=sandbox.writes) as process:
        # As a CI system cancels a job: the CLI and the plugin both get it.
        os.killpg(process.pid, signal.SIGTERM)
        process.wait(60)
    assert statuses(space) == ["sound"]
    sandbox.clear_faults()
    space.assert_empty_plan()
    assert len(sandbox.writes()) == 1


@pytest.mark.cli
@both_clis
def test_ctrl_c_ends_more_than_a_hundred_waits(workspace, sandbox, zone, cli):
    space = workspace(cli).write(
        header("stratiform", settings='project = "demo"\npoll_interval = "5m"') + RECORDS % 110
    )
    sandbox.fault(action="stall_operation")
    with applying(space, "-parallelism=200", until=lambda: len(sandbox.writes()) == 110) as process:
        os.killpg(process.pid, signal.SIGINT)
        process.wait(120)
    assert statuses(space) == ["sound"] * 110


@pytest.mark.cli
@both_clis
def test_when_no_thread_can_be_started_work_waits_its_turn(workspace, sandbox, zone, cli):
    space = workspace(cli).write(header("stratiform") + RECORDS % 12)
    start_plugin_with(space, python("-c", ONE_THREAD))
    space.apply("-parallelism=100")
    assert (space.path / "refused").exists()
    assert statuses(space) == ["sound"] * 12
    assert len(sandbox.writes()) == 12
    assert sum(each["type"] == "A" for each in sandbox.api("GET", f"{ZONES}/data/rrsets")["rrsets"]) == 12


def test_calls_that_waited_get_threads_once_there_are_some_and_a_cancelled_one_never_runs(monkeypatch):
    def refuse(_):
        raise RuntimeError("can't start new thread")

    workers, together, ran = Workers(), threading.Barrier(3, timeout=60), []
    with monkeypatch.context() as patch:
        patch.setattr(threading.Thread, "start", refuse)
        waiting = [workers.submit(together.wait) for _ in range(2)]
        assert workers.submit(lambda: ran.append("cancelled")).cancel()
    assert {future.result() for future in (*waiting, workers.submit(together.wait))} == {0, 1, 2}
    assert not ran
