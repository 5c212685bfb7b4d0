"""The build itself: what it writes, that it can be repeated, and how it signs."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from stratiform import __version__
from tests.release.built import DIST
from tests.support.workspace import ROOT
from tools import toolchain
from tools.release import inputs, registry, signing
from tools.release.platforms import this_machine

PASSPHRASE = "two wörds $HOME"


def build(output, *arguments, source=ROOT, **variables):
    environment = os.environ | {"PYTHONPATH": str(source / "src"), **variables}
    command = [sys.executable, "-m", "tools.release", output, *arguments]
    return subprocess.run(command, cwd=source, env=environment, capture_output=True, text=True, umask=0o077)


def checksums(directory):
    return dict(reversed(line.split()) for line in (directory / "SHA256SUMS").read_text().splitlines())


@pytest.fixture(scope="module")
def releaser():
    """A keyring with a key that has a passphrase."""
    with signing.signer(passphrase=PASSPHRASE) as signer:
        yield signer


@pytest.fixture(scope="module")
def private_key(releaser):
    return releaser.gpg("--armor", "--export-secret-keys").decode()


def test_the_checksums_cover_every_package():
    packages = {path.name: inputs.sha256(path) for path in DIST.iterdir() if path.suffix in (".zip", ".whl", ".gz")}
    assert checksums(DIST) == packages
    python = f"terraform_provider_stratiform-{__version__}"
    assert {f"{python}-py3-none-any.whl", f"{python}.tar.gz"} <= packages.keys()


def test_ansible_galaxy_installs_and_verifies_the_collection(tmp_path, sandbox):
    environment = os.environ | sandbox.environment | {"ANSIBLE_HOME": str(tmp_path)}
    galaxy = [Path(sys.executable).with_name("ansible-galaxy"), "collection"]
    for arguments in (["install", DIST / f"stratiform-gcp-{__version__}.tar.gz"], ["verify", "stratiform.gcp"]):
        command = [*galaxy, *arguments, "--offline"]
        done = subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
    assert (tmp_path / "collections/ansible_collections/stratiform/gcp/plugins/modules/dataproc_cluster.py").is_file()


def test_a_second_build_elsewhere_has_the_same_bytes_and_the_releasers_signature(tmp_path, releaser, private_key):
    clone, output = tmp_path / "another clone", tmp_path / "dist"
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    for name in filter(None, subprocess.check_output(listing, cwd=ROOT, text=True).split("\0")):
        (clone / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, clone / name, follow_symlinks=False)
    (clone / "left-behind.asc").write_text(private_key)
    secrets = {"GPG_PRIVATE_KEY": private_key, "GPG_PASSPHRASE": PASSPHRASE}
    done = build(output, f"--tag=v{__version__}", source=clone, TZ="Asia/Tokyo", **secrets)
    assert done.returncode == 0, done.stderr
    assert checksums(output) == checksums(DIST)
    assert releaser.key.id in done.stdout and "throwaway" not in done.stdout
    releaser.gpg("--verify", output / "SHA256SUMS.sig", output / "SHA256SUMS")
    assert [path for path in output.rglob("*") if path.is_file() and b"PRIVATE KEY" in path.read_bytes()] == []


def test_a_build_that_could_not_be_published_stops_at_once(tmp_path, releaser, private_key):
    tag = f"--tag=v{__version__}"
    refusals = {
        "needs its signing key": build(tmp_path / "dist", tag),
        f"has the version {__version__}": build(tmp_path / "dist", "--tag=v9.9.9", GPG_PRIVATE_KEY=private_key),
        "Bad passphrase": build(tmp_path / "dist", tag, GPG_PRIVATE_KEY=private_key, GPG_PASSPHRASE="no", LC_ALL="C"),
        "it holds 0": build(tmp_path / "dist", tag, GPG_PRIVATE_KEY=releaser.key.public),
    }
    for reason, done in refusals.items():
        assert done.returncode == 1 and reason in done.stderr and "Traceback" not in done.stderr
    assert not (tmp_path / "dist").exists()


def test_a_download_that_differs_from_its_pin_is_refused(tmp_path, monkeypatch):
    (tmp_path / "pins.toml").write_text(f'[wheels]\n"idna-3.0-py3-none-any.whl" = "{"0" * 64}"')
    (tmp_path / "idna-3.0-py3-none-any.whl").write_text("something else")
    monkeypatch.setattr(type(this_machine()), "pins", tmp_path / "pins.toml")
    monkeypatch.setattr(inputs, "download_wheels", lambda *_: list(tmp_path.glob("*.whl")))
    with pytest.raises(SystemExit, match="is pinned"):
        list(inputs.wheels(this_machine()))


def test_a_registry_keeps_listing_its_earlier_versions(tmp_path):
    shutil.copytree(DIST / "registry", tmp_path, dirs_exist_ok=True)
    (tmp_path / registry.PROVIDER / __version__).rename(tmp_path / registry.PROVIDER / "0.0.1")
    shutil.copytree(DIST / "registry", tmp_path, dirs_exist_ok=True)
    subprocess.run([sys.executable, "-m", "tools.release.registry", tmp_path], cwd=ROOT, check=True)
    versions = json.loads((tmp_path / registry.PROVIDER / "versions").read_text())["versions"]
    assert [(each["version"], len(each["platforms"])) for each in versions] == [("0.0.1", 4), (__version__, 4)]


def test_the_workflows_are_valid():
    actionlint = toolchain.prefix("actionlint", "1.7.12") / "bin/actionlint"
    done = subprocess.run([actionlint, *ROOT.glob(".github/workflows/*")], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
