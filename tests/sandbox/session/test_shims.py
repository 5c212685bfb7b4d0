"""`tofu` on PATH is a version manager's shim, which falls back to the next `tofu` on PATH."""

import os

import pytest

pytestmark = pytest.mark.cli

# It counts its starts, so that a loop fails the test and does not hang it.
SHIM = """#!/bin/sh
export STARTS="$STARTS."
[ ${#STARTS} -lt 10 ] || { echo looping; exit 99; }
IFS=:
for directory in $PATH; do
  [ "$directory/tofu" != "$0" ] && [ -x "$directory/tofu" ] && exec "$directory/tofu" "$@"
done
exit 127
"""
NESTED = """
resource "terraform_data" "outer" {
  provisioner "local-exec" { command = "tofu -chdir=inner apply -auto-approve" }
}
"""


def add_shim(directory, path):
    directory.mkdir()
    (directory / "tofu").write_text(SHIM)
    (directory / "tofu").chmod(0o755)
    return os.pathsep.join([str(directory), path])


def test_a_shim_reaches_the_real_program_and_a_provisioners_tofu_is_still_wrapped(shell, tmp_path):
    shell.environment["PATH"] = add_shim(tmp_path / "asdf", add_shim(tmp_path / "mise", shell.environment["PATH"]))
    (shell.directory / "main.tf").write_text(NESTED)
    (shell.directory / "inner").mkdir()
    (shell.directory / "inner/main.tf").write_text('terraform {\nbackend "gcs" {}\n}\noutput "inner" { value = 7 }')
    output = shell.sandbox("run", "--", "sh", "-ec", "tofu version; tofu apply -auto-approve")
    assert ("OpenTofu v" in output, "inner = 7" in output, "1 added" in output) == (True, True, True)
    assert not (shell.directory / "terraform.tfstate").exists()


def test_a_shim_with_nothing_behind_it_is_named(shell, tmp_path):
    shell.environment["PATH"] = add_shim(tmp_path / "mise", str(tmp_path))
    assert "mise/tofu looks for another tofu on PATH" in shell.sandbox("run", "--", "tofu", "version", status=1)
