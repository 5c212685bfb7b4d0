import os
import subprocess
import sys

import pytest

from tests.services.dataproc.clusters import vms
from tests.support.workspace import ROOT
from tools.live import GROUPS
from tools.live_points import POINTS

pytestmark = pytest.mark.cli


def live(sandbox, answer, *examples):
    command = [sys.executable, "-m", "tools.live", "demo", *examples]
    return subprocess.run(
        command, cwd=ROOT, env=os.environ | sandbox.environment, input=answer, capture_output=True, text=True
    )


def test_it_covers_every_example():
    assert set().union(*GROUPS) == {path.parent.name for path in ROOT.glob("examples/*/main.tf")}


def test_it_asks_first(sandbox):
    assert live(sandbox, "yes\n").returncode == 1
    assert not sandbox.requests()


def test_every_point_holds_in_the_sandbox(sandbox):
    done = live(sandbox, "demo\n", *POINTS)
    assert done.returncode == 0, done.stdout + done.stderr
    assert all(f"ok      {point.__doc__}" in done.stdout for points in POINTS.values() for point in points)
    assert not vms(sandbox)


def test_it_destroys_what_a_failed_apply_made(sandbox):
    sandbox.fault(method="POST", path="/changes$", action="error", status=400)
    done = live(sandbox, "demo\n", "dataproc-dns")
    assert done.returncode == 1
    assert "FAILED  dataproc-dns applies" in done.stdout
    assert [write["path"].rpartition("/")[2] for write in sandbox.writes() if write["method"] == "DELETE"].count(
        "etl"
    ) == 1
    assert not vms(sandbox)
