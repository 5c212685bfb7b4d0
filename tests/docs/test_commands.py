"""The manual's commands, run as they are written."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from stratiform.cli.install import install
from tests.docs.blocks import blocks
from tests.support.spark import java
from tests.support.workspace import ROOT, program, upstream_mirror
from tools import toolchain

pytestmark = pytest.mark.cli

SHOWN = {
    "docs/guides/spark-jobs.md": "gs://demo-sales/sales/city=Oslo/",
    "docs/sandbox-compute.md": "nvidia-l4",
    "docs/sandbox.md": "RUNNING",
}
"""For each page with blocks that are run in an example, something that they must print."""


@pytest.fixture
def run(tmp_path):
    """Runs a block in `work`, as a user who has the tools on PATH, and whose `init` asks no registry."""
    mirror, upstream = tmp_path / ".terraform.d/plugins", next(upstream_mirror().glob("*/hashicorp/google/*/*"))
    link = mirror.joinpath("registry.opentofu.org", *upstream.parts[-4:])
    link.parent.mkdir(parents=True)
    link.symlink_to(upstream)
    (tmp_path / ".tofurc").write_text(f'provider_installation {{\nfilesystem_mirror {{ path = "{mirror}" }}\n}}\n')
    (tmp_path / "work").mkdir()
    gcloud = toolchain.prefix("google-cloud-sdk") / "bin"
    path = os.pathsep.join(map(str, [Path(sys.executable).parent, program("tofu").parent, gcloud, os.environ["PATH"]]))
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("TF_", "XDG_"))} | java()
    environment |= {"HOME": str(tmp_path), "PATH": path, "CLOUDSDK_PYTHON": str(gcloud / "python")}
    environment |= {"CHECKPOINT_DISABLE": "1", "TF_CLI_ARGS": "-no-color"}

    def run(block, **variables):
        options = {"cwd": tmp_path / "work", "env": environment | variables, "input": "yes\n", "text": True}
        done = subprocess.run(["sh", "-ec", block.code], capture_output=True, **options)
        assert done.returncode == 0, block.code + done.stdout + done.stderr
        return done.stdout + done.stderr

    return run


def test_the_tour(run, tmp_path):
    tour, output = [block for block in blocks() if block.page == "docs/try-it.md"], ""
    for block in tour:
        if block.language == "terraform":
            # Its first line names its file.
            (tmp_path / "work" / block.code.split()[1]).write_text(block.code)
        else:
            output += run(block)
    assert '"etl-m.data.example."' in output
    assert "The answer is 42" in output
    assert output.count("google_dataproc_cluster.etl: Creating...") == 1
    assert "google_dataproc_cluster.etl: Destroying" not in output
    assert (tmp_path / "work/main.tf").read_text() == tour[0].code


@pytest.mark.parametrize("page", sorted({block.page for block in blocks() if block.remark.startswith("Run in ")}))
def test_commands_in_an_example(run, tmp_path, sandbox, page):
    chosen = [block for block in blocks() if block.page == page and block.remark.startswith("Run in ")]
    example, ignored = ROOT / chosen[0].remark.removeprefix("Run in "), shutil.ignore_patterns(".*", "*.tfstate*")
    shutil.copytree(example, tmp_path / "work", ignore=ignored, dirs_exist_ok=True)
    install(tmp_path / ".terraform.d/plugins")
    running = {"STRATIFORM_SANDBOX_URL": sandbox.url, "no_proxy": "127.0.0.1"}
    output = "".join(run(block, **running) if block.code.startswith("curl") else run(block) for block in chosen)
    assert SHOWN[page] in output
    assert '"error"' not in output
