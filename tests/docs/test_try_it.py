import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.docs.blocks import blocks
from tests.support.spark import java
from tests.support.workspace import program, upstream_mirror
from tools import toolchain


@pytest.mark.cli
def test_the_tour_works_as_it_is_written(tmp_path):
    home, work = tmp_path / "home", tmp_path / "work"
    tour = [block for block in blocks() if block.page == "docs/try-it.md"]
    # `init` takes upstream from this mirror, and asks no registry.
    mirror, upstream = home / ".terraform.d/plugins", next(upstream_mirror().glob("*/hashicorp/google/*/*"))
    link = mirror.joinpath("registry.opentofu.org", *upstream.parts[-4:])
    link.parent.mkdir(parents=True)
    link.symlink_to(upstream)
    (home / ".tofurc").write_text(f'provider_installation {{\nfilesystem_mirror {{ path = "{mirror}" }}\n}}\n')
    work.mkdir()
    programs = [Path(sys.executable).parent, program("tofu").parent, toolchain.prefix("google-cloud-sdk") / "bin"]
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("TF_", "XDG_"))} | java()
    environment |= {"HOME": str(home), "PATH": os.pathsep.join(map(str, [*programs, environment["PATH"]]))}
    environment |= {"CHECKPOINT_DISABLE": "1", "TF_CLI_ARGS": "-no-color"}
    environment["CLOUDSDK_PYTHON"] = str(programs[-1] / "python")
    output = ""
    for block in tour:
        if block.language == "terraform":
            (work / block.code.split()[1]).write_text(block.code)
            continue
        done = subprocess.run(["sh", "-ec", block.code], cwd=work, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, block.code + done.stdout + done.stderr
        output += done.stdout + done.stderr
    assert '"etl-m.data.example."' in output
    assert "The answer is 42" in output
    assert output.count("google_dataproc_cluster.etl: Creating...") == 1
    assert "google_dataproc_cluster.etl: Destroying" not in output
    assert (work / "main.tf").read_text() == tour[0].code
