"""Both commands with the real CLIs, upstream's binary and the sandbox."""

import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
from typer.testing import CliRunner

from stratiform.cli.main import app
from tests.adoption.project import snapshot, write
from tests.support.workspace import SOURCES, header, program, upstream_mirror

pytestmark = pytest.mark.cli

CONFIGURATIONS = Path(__file__).with_name("configurations")
LATER = """
moved {
  from = google_dns_managed_zone.generated
  to   = google_dns_managed_zone.renamed
}

import {
  provider = google.west
  to       = google_compute_network.found
  id       = "found"
}

resource "google_compute_network" "found" {
  provider = google.west

  name                    = "found"
  auto_create_subnetworks = false
}
"""


@pytest.fixture(scope="module")
def installation(mirror, tmp_path_factory):
    """A CLI configuration for a real `init`. No build of google-beta can be installed, so upstream's stands in.

    Each is a script that starts the binary, which spares every command the hashing of it.
    """
    path = tmp_path_factory.mktemp("installation")
    binary = next(upstream_mirror().glob(f"{SOURCES['google']}/*/*/*"))
    for name in ("google", "google-beta"):
        script = Path("registry.terraform.io/hashicorp", name, *binary.parts[-3:-1], f"terraform-provider-{name}")
        write(path, {script: f'#!/bin/sh\nexec {shlex.quote(str(binary))} "$@"\n'})
        (path / script).chmod(0o755)
    mirrors = "".join(f'filesystem_mirror {{ path = "{each}" }}\n' for each in (path, mirror))
    write(path, {"cli.tfrc": f"provider_installation {{\n{mirrors}}}\n"})
    return path / "cli.tfrc"


@pytest.fixture
def initialisable(workspace, installation):
    def make(cli):
        work = workspace(cli)
        work.environment["TF_CLI_CONFIG_FILE"] = str(installation)
        return work

    return make


def stratiform(work, command, *arguments, status=0):
    arguments = [command, str(work.path), "--yes", "--cli", str(program(work.cli)), *arguments]
    result = CliRunner().invoke(app, arguments, env=work.environment, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def repository(path):
    shutil.copytree(CONFIGURATIONS / "remote", path)
    git = ["git", "-C", path, "-c", "user.name=test", "-c", "user.email=test@example.com"]
    for command in ("init", "add .", "commit --no-gpg-sign -m first", "tag --no-sign v1"):
        subprocess.run([*git, *command.split()], check=True, capture_output=True)
    return path


@pytest.mark.parametrize("cli", ["tofu", "terraform"])
def test_a_round_trip_leaves_the_files_as_they_were(initialisable, sandbox, tmp_path, cli):
    work = initialisable(cli)
    files, url = snapshot(CONFIGURATIONS / "platform"), str(repository(tmp_path / "repository"))
    write(work.path, {name: text.replace("REPOSITORY", url) for name, text in files.items()})
    if cli == "tofu":
        (work.path / "main.tf").rename(work.path / "main.tofu")
    work.write('project = "demo"\n', "demo.tfvars")
    variables = [f"-var-file={work.path / 'demo.tfvars'}", "-var=team=Data"]
    work.run("init")
    work.apply(*variables)
    sandbox.api("POST", "/compute/v1/projects/demo/global/networks", {"name": "found", "autoCreateSubnetworks": False})
    work.write(LATER, "later.tf").write(
        files["generated.tf.json"].replace('"generated": ', '"renamed": '), "generated.tf.json"
    )
    sandbox.clear_requests()
    before = snapshot(work.path)

    said = stratiform(work, "adopt", *variables)
    assert "module.west.module.subzones.google_dns_managed_zone.child\n" in said
    adopted = snapshot(work.path)
    assert adopted["terraform.tfstate"] == before["terraform.tfstate"]
    assert SOURCES["stratiform"] in adopted[".terraform.lock.hcl"]
    assert "nothing to move" in stratiform(work, "adopt")
    assert snapshot(work.path) == adopted
    work.run("fmt", "-check", "-diff", "-recursive")

    # One CLI leaves straight away, and the other once state names us.
    if cli == "terraform":
        assert "1 imported, 0 added, 1 changed, 0 destroyed" in work.apply(*variables)
        providers = {each["provider"] for each in work.stored()["resources"] if each["type"] != "terraform_data"}
        assert providers == {f'provider["{SOURCES["stratiform"]}"]{alias}' for alias in ("", ".west", ".google-beta")}
        changed = ("terraform.tfstate", "terraform.tfstate.backup", ".terraform.lock.hcl")
        before |= {name: (work.path / name).read_text() for name in changed}
    stratiform(work, "leave", *variables)
    assert snapshot(work.path) == before
    assert sandbox.writes() == []


CLUSTERS = """
resource "google_dataproc_cluster" "scoped" {
  provider = stratiform
  name     = "scoped"
  region   = "us-central1"
  cluster_config {
    gce_cluster_config { service_account_scopes = ["https://www.googleapis.com/auth/monitoring"] }
  }
}
resource "google_dataproc_cluster" "draining" {
  provider                     = stratiform
  name                         = "draining"
  region                       = "us-central1"
  graceful_termination_timeout = "10m"
}
resource "google_dns_managed_zone" "after" {
  provider    = stratiform
  name        = "after"
  dns_name    = "after.example."
  description = google_dataproc_cluster.scoped.cluster_config[0].bucket
}
"""


def test_leave_keeps_what_upstream_would_rebuild_and_a_failed_proof_restores_everything(initialisable, sandbox):
    work = initialisable("tofu").write(header("google", "stratiform") + CLUSTERS)
    work.run("init")
    work.apply()
    sandbox.clear_requests()

    said = stratiform(work, "leave", status=3)
    assert "Moved to upstream:\n  google_dns_managed_zone.after\n" in said
    assert "Upstream has no `graceful_termination_timeout`" in said
    assert (
        "scoped would be rebuilt, because of `cluster_config[0].gce_cluster_config[0].service_account_scopes`" in said
    )
    assert "auth/logging.write" in said
    assert (work.path / "main.tf").read_text().count("= stratiform\n") == 2

    work.write((work.path / "main.tf").read_text().replace("after.example.", "other.example."))
    before = snapshot(work.path)
    said = stratiform(work, "adopt", status=1)
    assert "google_dns_managed_zone.after would be rebuilt, because of `dns_name`" in said
    assert snapshot(work.path) == before
    assert sandbox.writes() == []
