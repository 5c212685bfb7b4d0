"""The plugin starts wherever it was installed and however the CLI is set up, or `install` says why it would not."""

import os
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from stratiform import __version__
from stratiform.cli.install import install
from stratiform.values import Problem
from tests.support.workspace import ROOT, header, overriding_configuration

pytestmark = pytest.mark.cli
ZONES = header("stratiform") + 'data "google_compute_zones" "all" {\nprovider = stratiform\n}'
SEARCH_PATH = (str(ROOT / "src"), str(Path(pytest.__file__).parents[1]))


def assert_it_works(space):
    space.write(ZONES).apply()
    assert "us-central1-a" in space.state()["data.google_compute_zones.all"]["names"]


def run_install(python, mirror, **variables):
    command = [python, "-c", "from stratiform.cli.main import main; main()", "install", "--mirror", mirror]
    return subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)


@pytest.mark.parametrize(("cli", "name"), [("tofu", "long" * 30), ("terraform", "é" * 50), ("tofu", "a|b")])
def test_a_temporary_directory_that_cannot_hold_the_socket(workspace, tmp_path_factory, cli, name):
    directory = tmp_path_factory.getbasetemp() / name
    directory.mkdir()
    space = workspace(cli)
    space.environment["TMPDIR"] = str(directory)
    assert_it_works(space)
    assert not list(directory.iterdir())


@pytest.mark.parametrize("cli", ["tofu", "terraform"])
def test_with_tls_turned_off(workspace, cli):
    space = workspace(cli)
    space.environment["TF_DISABLE_PLUGIN_TLS"] = "1"
    assert_it_works(space)


def test_after_pip_install_user(workspace, tmp_path):
    """The CLI then runs with another home, in a directory that holds a module's name."""
    venv.create(tmp_path / "python", system_site_packages=True, symlinks=True)
    base = tmp_path / "my home/.local"
    packages = Path(sysconfig.get_path("purelib", sysconfig.get_preferred_scheme("user"), {"userbase": base}))
    packages.mkdir(parents=True)
    (packages / "installed.pth").write_text("\n".join(SEARCH_PATH))
    done = run_install(tmp_path / "python/bin/python", tmp_path / "mirror", PYTHONUSERBASE=str(base))
    assert done.returncode == 0, done.stderr

    space = workspace().write(overriding_configuration(tmp_path / "mirror"), "cli.tfrc")
    space.write("raise SystemExit('shadowed')", "ssl.py")
    space.environment |= {"TF_CLI_CONFIG_FILE": "cli.tfrc", "HOME": str(tmp_path), "PYTHONPATH": str(space.path)}
    assert_it_works(space)


def test_install_says_why_the_plugin_would_not_start_and_keeps_the_one_that_does(tmp_path):
    install(tmp_path / "mirror")
    venv.create(tmp_path / "python", symlinks=True)
    done = run_install(tmp_path / "python/bin/python", tmp_path / "mirror", PYTHONPATH=os.pathsep.join(SEARCH_PATH))
    assert (done.returncode, done.stdout) == (1, "")
    [error] = done.stderr.splitlines()
    assert "No module named 'stratiform'" in error
    assert "with no PYTHONPATH" in error
    assert sys.executable in (tmp_path / "mirror/.stratiform" / __version__).read_text()


def test_install_refuses_a_mirror_from_which_programs_cannot_run(tmp_path, monkeypatch):
    """As on a file system that is mounted with noexec."""
    monkeypatch.setattr(Path, "chmod", lambda *_: None)
    with pytest.raises(Problem, match="programs cannot run from"):
        install(tmp_path)
