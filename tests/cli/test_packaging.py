"""Installed outside the checkout. The libraries come from this environment, so that nothing is downloaded."""

import hashlib
import os
import shutil
import subprocess
import sys
import sysconfig
import venv

import pytest

from stratiform import __version__
from stratiform.cli.install import SOURCE, install
from tests.support.workspace import ROOT, Workspace, header, program

pytestmark = pytest.mark.cli
PIP = (sys.executable, "-m", "pip", "--quiet")
OFFLINE = ("--no-deps", "--no-build-isolation", "--no-index")
POLICY = 'resource "google_dataproc_autoscaling_policy" "p" {\nprovider = stratiform\npolicy_id = "abc"\n}'


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def repository(path, version=__version__):
    """A git repository of this tree's package and modules."""
    for folder in ("src", "modules", "examples/dataproc-dns"):
        shutil.copytree(ROOT / folder, path / folder, symlinks=True, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, path)
    marker = path / "src/stratiform/__init__.py"
    marker.write_text(marker.read_text().replace(__version__, version))
    identity = ("-c", "user.name=test", "-c", "user.email=test@example.com")
    for step in (("init",), ("add", "."), (*identity, "commit", "-m", "All")):
        run("git", *step, cwd=path)
    return path


def installed(path, requirement):
    """The `stratiform` command of a new environment."""
    venv.create(path, symlinks=True)
    [packages] = path.glob("lib/python*/site-packages")
    (packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    run(path / "bin/python", *PIP[1:], "install", "--ignore-installed", *OFFLINE, requirement)
    assert (packages / "stratiform/plugin/protocol.binpb").exists()
    return path / "bin/stratiform"


@pytest.mark.parametrize(("source", "cli"), [("wheel", "tofu"), ("git", "terraform")])
def test_install_and_demo_from_a_directory_with_a_space(tmp_path, sandbox, source, cli):
    home = tmp_path / "my home"
    origin = repository(tmp_path / "origin")
    requirement = f"git+{origin.as_uri()}"
    if source == "wheel":
        run(*PIP, "wheel", *OFFLINE, "--wheel-dir", tmp_path, origin)
        [requirement] = tmp_path.glob("*.whl")
    command = installed(home / "my env", requirement)
    environment = {"HOME": str(home), "PATH": f"{program(cli).parent}{os.pathsep}{os.defpath}"}
    shown = run(command, "demo", env=environment, cwd=home)
    assert shown.count(".data.example.") == 7
    assert "secondary_worker" in shown

    run(command, "install", env=environment, cwd=home)
    space = Workspace(home / "my project", cli, sandbox.environment | environment).write(header("stratiform") + POLICY)
    space.run("init")
    assert space.actions() == {"google_dataproc_autoscaling_policy.p": "create"}


def test_lock_files_travel_and_two_versions_stand_side_by_side(tmp_path, sandbox):
    newer = installed(tmp_path / "newer", repository(tmp_path / "origin", "99.0.0"))
    older = installed(tmp_path / "older", repository(tmp_path / "same"))
    mine, colleagues = tmp_path / "mine", tmp_path / "colleagues"
    install(mine)
    for command in (older, newer):
        run(command, "install", "--mirror", colleagues)

    space = Workspace(tmp_path / "project", "tofu", sandbox.environment).write(header("stratiform") + POLICY)
    space.run("init", f"-plugin-dir={mine}")
    shutil.rmtree(mine)
    shutil.rmtree(space.path / ".terraform")
    assert f"v{__version__}" in space.run("init", f"-plugin-dir={colleagues}", "-lockfile=readonly").stdout
    space.run("validate")
    assert "v99.0.0" in space.run("init", f"-plugin-dir={colleagues}", "-upgrade").stdout
    space.run("validate")


def test_the_launchers_bytes_never_change(mirror):
    [launcher] = mirror.glob(f"{SOURCE}/*/*/*")
    assert (
        hashlib.sha256(launcher.read_bytes()).hexdigest()
        == "90fe35bf1d74c0dbd7acebf32f958497c44b4d06409da7bd693e36e6d706ab95"
    )


def test_the_modules_are_usable_by_a_git_source(tmp_path, workspace, sandbox):
    origin = repository(tmp_path / "origin")
    example = (ROOT / "examples/multi-nic/main.tf").read_text()
    assert "../../modules/" in example
    space = workspace().write(example.replace("../../modules/", f"git::{origin.as_uri()}//modules/"))
    space.run("get")
    assert any("google_compute_instance_from_template" in address for address in space.actions())
