"""Resources that write files, through the real hashicorp/local."""

import shutil
import subprocess

import pytest

from stratiform.sandbox.session import copies, written_files
from stratiform.sandbox.session.mirror import Mirror
from tools import toolchain

LOCAL = 'terraform {\nrequired_providers {\nlocal = { source = "registry.terraform.io/hashicorp/local" }\n}\n}\n'
MODULE = """
resource "local_file" "hosts" {
  filename = "${path.module}/hosts"
  content  = "sandbox"
}
"""
MAIN = """
variable "files" { type = set(string) }
module "near" { source = "../../modules/m" }
resource "local_file" "each" {
  for_each = var.files
  filename = each.value
  content  = "sandbox"
}
resource "terraform_data" "command" {
  provisioner "local-exec" { command = "echo sandbox > ../inventory" }
}
"""
ABSOLUTE = """
variable "name" {}
resource "local_sensitive_file" "key" {
  filename = "${path.cwd}/${var.name}"
  content  = "sandbox"
}
"""


def initialise(shell, cli, configuration):
    (shell.directory / "main.tf").write_text(LOCAL + configuration)
    shell.environment["CHECKPOINT_DISABLE"] = "1"
    command = [cli, "init", f"-plugin-dir={toolchain.prefix('terraform-provider-local') / 'plugins'}"]
    subprocess.run(command, cwd=shell.directory, env=shell.environment, check=True, capture_output=True)


def files(directory):
    paths = (path for path in directory.rglob("*") if ".stratiform" not in path.parts)
    return {path: path.is_file() and path.read_bytes() for path in paths}


@pytest.mark.cli
@pytest.mark.parametrize("cli", ["tofu", "terraform"])
def test_relative_paths_never_reach_real_files(shell, cli, tmp_path):
    names = ["../above", "../other/deep/file", ".hidden/file", "large", "link", "linked/file"]
    (tmp_path / "modules/m").mkdir(parents=True)
    (tmp_path / "modules/m/main.tf").write_text(LOCAL + MODULE)
    (tmp_path / "far").mkdir()
    (shell.directory / "link").symlink_to(tmp_path / "target")
    (shell.directory / "linked").symlink_to(tmp_path / "far")
    for name in (*names, "../../modules/m/hosts", "../inventory"):
        (shell.directory / name).parent.mkdir(parents=True, exist_ok=True)
        (shell.directory / name).write_text("real" * (copies.MAX_COPY_BYTES if name == "large" else 1))
    archive = shutil.make_archive(tmp_path / "remote", "zip", tmp_path / "modules/m")
    initialise(shell, cli, MAIN + f'module "downloaded" {{ source = "file://{archive}" }}')
    shell.environment["TF_VAR_files"] = str([*names, "../other/new/file"]).replace("'", '"')
    before = files(tmp_path)

    output = shell.sandbox("run", "--", cli, "apply", "-auto-approve")
    assert "10 added" in output
    assert "Warning: local-exec really runs" in output
    assert files(tmp_path) == before
    script = f"{cli} plan -detailed-exitcode; {cli} destroy -auto-approve"
    assert "10 destroyed" in shell.sandbox("run", "--", "sh", "-ec", script)
    assert files(tmp_path) == before


@pytest.mark.cli
def test_an_absolute_path_is_refused_if_the_file_exists_and_announced_if_not(shell):
    initialise(shell, "tofu", ABSOLUTE)
    mine, new = shell.directory / "mine", shell.directory / "new"
    mine.write_text("real")
    script = """
        tofu apply -auto-approve -var name=mine
        tofu plan -var name=mine -out saved > /dev/null && tofu apply saved
        tofu apply -auto-approve -var name=new && tofu destroy -auto-approve -var name=new
    """
    output = shell.sandbox("run", "--", "sh", "-c", script)
    assert output.count(f"Error: local_sensitive_file.key would overwrite your file {mine}.") == 2
    assert mine.read_text() == "real"
    for verb in ("writes", "deletes"):
        assert f"Warning: local_sensitive_file.key {verb} the real file {new}" in output


@pytest.mark.parametrize(
    ("command", "name", "text", "warning"),
    [
        ("plan", "a.tf", 'data "archive_file" "dags" {}', "archive_file really runs"),
        ("apply", "a.tf", "resource a b {\nprovisioner local-exec {}\n}", "local-exec really runs"),
        ("apply", "a.tf.json", '{"resource": {"a": {"b": {"provisioner": [{"local-exec": {}}]}}}}', "local-exec"),
        ("test", "a.tofu", 'resource "local_file" "b" {}', "cannot tell in advance"),
        ("plan", "a.tf", "resource a b {\nprovisioner local-exec {}\n}", None),
        ("test", "a.tf", '# provisioner "local-exec" {}\ndata "local_file" "read" {}', None),
    ],
)
def test_a_warning_is_given_only_for_what_the_command_may_write(tmp_path, capsys, command, name, text, warning):
    mirror = Mirror(tmp_path / "data", tmp_path, ".terraform")
    mirror.path.mkdir(parents=True)
    (mirror.path / name).write_text(text)
    written_files.protect(mirror, "tofu", command, [], {})
    output = capsys.readouterr().err
    assert warning in output if warning else not output
