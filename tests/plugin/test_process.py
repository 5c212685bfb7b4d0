import os
import socket
import ssl
import subprocess
import sys

import pytest

from stratiform import __version__
from stratiform.plugin.__main__ import COOKIE
from stratiform.plugin.certificate import self_signed
from tests.support.workspace import header
from tools import compile_protocol

PLUGIN = [sys.executable, "-I", "-m", "stratiform.plugin"]


@pytest.fixture
def handshake_environment(sandbox):
    pem = self_signed()[0].decode()
    return os.environ | sandbox.environment | {"TF_PLUGIN_MAGIC_COOKIE": COOKIE, "PLUGIN_CLIENT_CERT": pem}


def test_the_compiled_protocol_is_current(tmp_path):
    compile_protocol.compile_to(tmp_path / "fresh")
    assert (tmp_path / "fresh").read_bytes() == (compile_protocol.PLUGIN / "protocol.binpb").read_bytes()


def test_a_client_without_the_clis_certificate_is_refused(handshake_environment):
    with subprocess.Popen(
        [*PLUGIN, __version__], env=handshake_environment, stdout=subprocess.PIPE, text=True
    ) as plugin:
        try:
            _, protocol, _, address, *_ = plugin.stdout.readline().split("|")
            assert protocol == "6"
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
            context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
            with socket.socket(socket.AF_UNIX) as plain:
                plain.connect(address)
                try:
                    # An admitted client would get HTTP/2's opening frame.
                    received = context.wrap_socket(plain).recv(1)
                except OSError:
                    received = b""
            assert received == b""
        finally:
            plugin.kill()


def test_another_version_than_the_launchers_is_refused(handshake_environment):
    done = subprocess.run([*PLUGIN, "0.0.1"], env=handshake_environment, capture_output=True, text=True)
    assert done.returncode == 1
    assert "Stratiform 0.0.1 was asked for" in done.stderr


@pytest.mark.cli
@pytest.mark.parametrize("cli", ["tofu", "terraform"])
def test_any_provider_argument_may_be_unknown_at_plan(workspace, sandbox, cli):
    later = {
        "project": '"demo"',
        "zone": '"us-central1-a"',
        "access_token": '"token"',
        "default_labels": '{ team = "data" }',
        "deletion_policy": '"DELETE"',
        "poll_interval": '"20ms"',
        "dataproc_custom_endpoint": f'"{sandbox.url}/dataproc/v1/"',
    }
    inputs = "\n".join(f"{name} = {value}" for name, value in later.items())
    settings = "\n".join(f"{name} = terraform_data.later.output.{name}" for name in later)
    cluster = 'resource "google_dataproc_cluster" "c" {\nprovider = stratiform\nname = "c"\nregion = "us-central1"\n}'
    source = f'resource "terraform_data" "later" {{\ninput = {{\n{inputs}\n}}\n}}\n'
    space = workspace(cli).write(header("stratiform", settings=settings) + source + cluster)
    (space.path / "ssl.py").write_text("raise SystemExit('shadowed')")
    space.apply()
    assert space.state()["google_dataproc_cluster.c"]["terraform_labels"] == {"team": "data"}
    space.assert_empty_plan()
    sandbox.clear_requests()
    assert "was not refreshed" in space.run("plan", "-replace=terraform_data.later").stdout
    assert not sandbox.requests()


@pytest.mark.cli
def test_validate_needs_no_credentials_and_points_at_the_argument(workspace):
    cluster = (
        'resource "google_dataproc_cluster" "c" {\nprovider = stratiform\nname = "c"\nregion = "us-central1"\n%s\n}'
    )
    space = workspace().write(header("stratiform", settings="") + cluster % "")
    del space.environment["GOOGLE_OAUTH_ACCESS_TOKEN"]
    space.run("validate")
    space.write(
        header("stratiform", settings="") + cluster % "cluster_config {\nmaster_config {\nnum_instances = -1\n}\n}"
    )
    assert "num_instances = -1 `cluster_config[0].master_config[0].num_instances` must be 1 or 3" in space.fails(
        "validate"
    )
    space.write(header("stratiform", settings="") + cluster.replace('"c"\nregion', "null\nregion") % "")
    assert "`name` is required, and it is null" in space.fails("validate")
