"""What an unchanged configuration may hold: credentials, and resources that write files."""

import json

import pytest

from stratiform.sandbox.session import sign_in
from stratiform.sandbox.session.mirror import Mirror, remove_links
from tests.support.workspace import header, overriding_configuration, program

SIGNS_IN = """
project       = "demo"
poll_interval = "20ms"
credentials   = file("not-on-this-machine.json")
"""
PLATFORM = """
provider "google" {
  alias                           = "admin"
  project                         = "demo"
  impersonate_service_account     = "admin@demo.iam.gserviceaccount.com"
  iam_credentials_custom_endpoint = "${var.sandbox}/absent/v1/"
}
variable "sandbox" {}
data "google_compute_network" "plain" { name = "default" }
data "google_compute_network" "admin" {
  provider = google.admin
  name     = "default"
}
resource "google_dns_managed_zone" "main" {
  provider = stratiform
  name     = "main"
  dns_name = "data.example."
  provisioner "local-exec" { command = "echo sandbox | tee hosts generated/hosts generated/new" }
}
"""
TRICKY = """
# provider "google" { credentials = "a" }
/* provider "google" { credentials = "b" } */
locals {
  files = "${fileset(".", "a/*")} } $${"
  text  = <<-END
    }
    provider "google" { credentials = "c" }
  END
  id    = provider::google::name_from_id("%{ if "}" == "{" }${ { a = "}" }.a }%{ endif }")
}
provider "other" { credentials = "d" }
provider "google" {
  default_labels = { credentials = "e", alias = "f" }
}
provider google-beta {
  credentials = "${file("key.json")}" // }
  alias       = "beta"
}
"""


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n")])
def test_only_googles_provider_blocks_are_overridden(tmp_path, encoding, newline):
    (tmp_path / "a.tf").write_text(TRICKY, encoding, newline=newline)
    (tmp_path / "broken.tf").write_bytes(b'resource "a" { = \xff "${')
    (tmp_path / "deep.tf").write_text("a {\n" * 2000 + "}\n" * 2000)
    (tmp_path / "b.tf.json").write_text(json.dumps({"provider": {"stratiform": {"impersonate_service_account": "a"}}}))
    (tmp_path / "broken.tf.json").write_text("{")
    (tmp_path / "c.tofu").write_text('provider "google" { credentials = "g" }')
    token = {"access_token": sign_in.TOKEN}
    assert json.loads(sign_in.override(tmp_path, [".tf"]))["provider"] == {
        "google": [token],
        "google-beta": [{"alias": "beta", "credentials": None, **token}],
        "stratiform": [{"impersonate_service_account": None, **token}],
    }


@pytest.mark.cli
@pytest.mark.parametrize("cli", ["tofu", "terraform"])
def test_a_configuration_that_signs_in_and_rewrites_its_files(shell, cli, mirror, tmp_path):
    (tmp_path / "cli.rc").write_text(overriding_configuration(mirror))
    shell.environment["TF_CLI_CONFIG_FILE"] = str(tmp_path / "cli.rc")
    (shell.directory / "main.tf").write_text(header("google", "stratiform", settings=SIGNS_IN) + PLATFORM)
    (shell.directory / "my_override.tf").write_text('provider "stratiform" { region = "us-east1" }')
    (shell.directory / "generated").mkdir()
    files = [shell.directory / "hosts", shell.directory / "generated/hosts"]
    for path in files:
        path.write_text("real")
    script = f"TF_VAR_sandbox=$STRATIFORM_SANDBOX_URL {cli} apply -auto-approve"
    assert "1 added" in shell.sandbox("run", "--", "sh", "-c", script)
    assert [path.read_text() for path in files] == ["real", "real"]
    assert not (shell.directory / "generated/new").exists()


@pytest.mark.cli
def test_copies_follow_their_originals(tmp_path, monkeypatch):
    real, data = tmp_path / "live", tmp_path / "live/build/data"
    data.mkdir(parents=True)
    for name in ("edited", "removed", "written", "build/kept"):
        (real / name).write_text("first")
    stand_in = Mirror(data, real, ".terraform")

    def seen():
        stand_in.prepare(str(program("tofu")), {"CHECKPOINT_DISABLE": "1"})
        paths = [stand_in.path / name for name in ("edited", "removed", "written", "build/kept")]
        return [path.read_text() if path.exists() else None for path in paths]

    assert seen() == ["first"] * 4
    (real / "edited").write_text("second")
    (real / "removed").unlink()
    (stand_in.path / "written").write_text("sandbox")
    assert seen() == ["second", None, "sandbox", "first"]
    remove_links(data)
    assert not (stand_in.path / "edited").exists()
    assert seen() == ["second", None, "sandbox", "first"]
    # Links now stand where the copies were, and tidying up must not follow them.
    monkeypatch.setattr("stratiform.sandbox.session.copies.MAX_COPIES", 0)
    assert seen() == ["second", None, "first", "first"]
