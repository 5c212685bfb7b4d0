"""Whatever runs inside the sandbox, the user's directory and state stay as they were."""

import json
import os
import shutil
import signal
import subprocess

import pytest

from stratiform.sandbox.refusal import Refusal
from stratiform.sandbox.session.wrapper import rewrite
from tests.support.workspace import header, program

pytestmark = pytest.mark.cli

GCS = 'terraform {\nbackend "gcs" { bucket = "real-state" }\n}\n'
MAIN = """
variable "value" { default = "real" }
module "shared" { source = "../shared" }
resource "terraform_data" "kept" { input = var.value }
output "value" {
  value = "${terraform_data.kept.output} ${module.shared.text} ${file("../note")} ${terraform.workspace}"
}
"""
TEST = """
run "plans" {
  command = plan
  assert {
    condition     = module.shared.text == "module"
    error_message = "The module was not found."
  }
}
"""
ZONE = """
resource "google_dns_managed_zone" "main" {
  provider = stratiform
  name     = "main"
  dns_name = "data.example."
}
"""


def outside(shell, *command):
    subprocess.run(command, cwd=shell.directory, env=shell.environment, check=True, capture_output=True)


def contents(shell):
    """Everything in the project but the sandbox's own directory."""
    paths = [path for path in shell.directory.parent.rglob("*") if ".stratiform" not in path.parts]
    return {path: (path.lstat().st_mtime_ns, path.read_bytes()) if path.is_file() else None for path in paths}


@pytest.fixture
def project(shell):
    shell.environment["CHECKPOINT_DISABLE"] = "1"
    shared = shell.directory.parent / "shared"
    shared.mkdir()
    (shared / "main.tf").write_text('output "text" { value = file("${path.module}/text") }')
    (shared / "text").write_text("module")
    (shared.parent / "note").write_text("note")
    (shell.directory / "main.tf").write_text(MAIN)
    return shell


@pytest.mark.parametrize("cli", ["tofu", "terraform"])
def test_local_state_stays_byte_for_byte(project, cli):
    outside(project, cli, "init")
    outside(project, cli, "apply", "-auto-approve")
    outside(project, cli, "plan", "-var=value=planned", "-out=real.plan")
    before = contents(project)
    assert "1 added" in project.sandbox("run", "--", program(cli), "apply", "-auto-approve", "-var", "value=tried")
    script = f"""
        {cli} output -raw value; echo
        {cli} apply real.plan || echo refused
        TF_WORKSPACE=default {cli} apply -auto-approve -destroy
    """
    output = project.sandbox("run", "--", "sh", "-ec", script)
    assert "tried module note default" in output
    assert "Plan again inside the sandbox.\nrefused" in output
    assert "1 destroyed" in output
    assert {path: content for path, content in contents(project).items() if content} == {
        path: content for path, content in before.items() if content
    }


@pytest.mark.parametrize("cli", ["tofu", "terraform"])
def test_a_gcs_backend_runs_on_the_sandboxs_state(project, cli, mirror, tmp_path):
    (project.directory / "backend.tf").write_text(GCS + header("stratiform") + ZONE)
    (project.directory / "tests").mkdir()
    (project.directory / "tests/main.tftest.hcl").write_text(TEST)
    outside(project, cli, "init", "-backend=false", f"-plugin-dir={mirror}")
    # What a real `init` leaves behind.
    backend = {"type": "gcs", "config": {"bucket": "real-state"}, "hash": 1}
    (project.directory / ".terraform/terraform.tfstate").write_text(json.dumps({"version": 3, "backend": backend}))
    (project.directory / ".terraform/environment").write_text("staging")
    before = contents(project)
    plan = tmp_path / "plan"
    script = f"""
        {cli} plan -out '{plan}'
        cd ..
        {cli} -chdir=live apply '{plan}'
        cd live
        {cli} init -backend-config prefix=real -migrate-state
        {cli} test
    """
    output = project.sandbox("run", "--", "sh", "-ec", script)
    assert 'value = "real module note staging"' in output
    assert "1 passed" in output
    assert contents(project) == before
    # Another program, or another download, starts the mirror afresh and keeps the state.
    (project.directory / ".terraform/environment").write_text("staging\n")
    assert "No changes" in project.sandbox("run", "--", cli, "plan", "-detailed-exitcode")
    assert not [path for path in project.directory.rglob("shared") if path.is_symlink()]


def test_fresh_starts_with_no_sandbox_state_and_keeps_real_state(project):
    outside(project, "sh", "-ec", "tofu init; tofu apply -auto-approve")
    before = contents(project)
    for options, added in (([], "1 added"), ([], "0 added"), (["--fresh"], "1 added")):
        assert added in project.sandbox("run", *options, "--", "tofu", "apply", "-auto-approve")
    assert contents(project) == before


def test_a_crash_leaves_nothing_behind_and_the_next_run_works_even_after_a_move(project, tmp_path):
    wait = 'resource "terraform_data" "slow" {\nprovisioner "local-exec" { command = "echo now$((1+1)); sleep 600" }\n}'
    (project.directory / "backend.tf").write_text(GCS + wait)
    (tmp_path / "elsewhere").mkdir()
    before = contents(project)
    process = project.start("run", "--", "sh", "-c", "tofu init && tofu apply -auto-approve")
    assert any("now2" in line for line in process.stdout)
    os.killpg(process.pid, signal.SIGKILL)
    process.wait()
    assert contents(project) == before
    (project.directory / "backend.tf").unlink()
    project.directory = project.directory.parent.rename(tmp_path / "elsewhere/moved") / "live"
    before = contents(project)
    assert "real module note default" in project.sandbox("run", "sh", "-c", "tofu init && tofu apply -auto-approve")
    assert contents(project) == before


@pytest.mark.parametrize(
    ("arguments", "environment"),
    [
        (["apply", "-state=terraform.tfstate"], {}),
        (["state", "mv", "--state-out", "../real.tfstate", "a", "b"], {}),
        (["apply"], {"TF_CLI_ARGS_apply": "-backup=real.tfstate"}),
        (["state", "rm", "a"], {"TF_CLI_ARGS_state_rm": "-state real.tfstate"}),
    ],
)
def test_options_that_name_a_state_file_are_refused(tmp_path, arguments, environment):
    with pytest.raises(Refusal, match="real state"):
        rewrite(tmp_path / "data", str(program("tofu")), [f"-chdir={tmp_path}", *arguments], environment)


@pytest.mark.parametrize("cli", ["tofu", "terraform"])
def test_init_inside_uses_downloads_from_outside_and_leaves_them_alone(project, cli, mirror, tmp_path):
    archive = shutil.make_archive(tmp_path / "remote", "zip", project.directory.parent / "shared")
    remote = f'module "remote" {{ source = "file://{archive}" }}\n'
    (project.directory / "backend.tf").write_text(GCS + header("stratiform") + remote)
    outside(project, cli, "init", "-backend=false", f"-plugin-dir={mirror}")
    # A registry's provider is a real directory, where a mirror's is a link.
    [installed] = project.directory.glob(".terraform/providers/*/*/*/*/*/")
    source = installed.resolve()
    installed.unlink()
    shutil.copytree(source, installed)
    (project.directory / ".terraform.lock.hcl").unlink()
    before = contents(project)
    output = project.sandbox("run", "--", "sh", "-ec", f"{cli} init; {cli} init -upgrade")
    assert output.count("successfully initialized") == 2
    assert contents(project) == before
