"""A script that starts `tofu` by its full path gets around the wrapper, and must not reach real state."""

import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.support.workspace import program

pytestmark = [pytest.mark.cli, pytest.mark.parametrize("cli", ["tofu", "terraform"])]

MAIN = 'resource "terraform_data" "kept" {}\n'
ATTEMPTS = (
    "$TF destroy -auto-approve",
    "TF_WORKSPACE=default $TF destroy -auto-approve",
    "TF_WORKSPACE= TF_CLI_ARGS=-no-color $TF apply -auto-approve -destroy",
    "TF_WORKSPACE= TF_CLI_ARGS_apply=-auto-approve $TF apply real.plan",
    "TF_WORKSPACE= TF_CLI_ARGS= $TF state rm terraform_data.kept",
    "TF_WORKSPACE= $TF taint -state=terraform.tfstate terraform_data.kept",
    "TF_WORKSPACE= $TF init -backend=true -reconfigure",
    "TF_WORKSPACE= $TF workspace new other",
)


class Backend(BaseHTTPRequestHandler):
    """Terraform's `http` backend."""

    def do_GET(self):
        self.server.calls.append(self.command)
        if self.command == "POST":
            self.server.state = self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response(200)
        self.end_headers()
        self.wfile.write(self.server.state)

    do_POST = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def backend():
    with ThreadingHTTPServer(("127.0.0.1", 0), Backend) as server:
        server.calls, server.state = [], b""
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def deploy(shell, cli, configuration):
    (shell.directory / "main.tf").write_text(configuration)
    shell.environment |= {"CHECKPOINT_DISABLE": "1", "TF": str(program(cli))}
    script = "$TF init; $TF apply -auto-approve; $TF plan -destroy -out=real.plan"
    subprocess.run(["sh", "-ec", script], cwd=shell.directory, env=shell.environment, check=True, capture_output=True)


def attempt_everything(shell, cli):
    script = "\n".join([*(f"{attempt} && echo went-through" for attempt in ATTEMPTS), f"{cli} apply -auto-approve"])
    output = " ".join(shell.sandbox("run", "--", "sh", "-c", script).split())
    assert "went-through" not in output
    # OpenTofu's `init` answers an unknown option with its usage alone.
    assert output.count("Start tofu or terraform by its name") == len(ATTEMPTS) - (cli == "tofu"), output
    assert "1 added" in output


def files(shell):
    paths = (path for path in shell.directory.rglob("*") if ".stratiform" not in path.parts)
    return {path: path.is_file() and path.read_bytes() for path in paths}


def test_local_state_is_not_changed(shell, cli):
    deploy(shell, cli, MAIN)
    before = files(shell)
    assert b"kept" in before[shell.directory / "terraform.tfstate"]
    attempt_everything(shell, cli)
    assert files(shell) == before


def test_a_remote_backend_gets_no_request(shell, cli, backend):
    address = f"http://127.0.0.1:{backend.server_port}/state"
    deploy(shell, cli, MAIN + f'terraform {{\nbackend "http" {{ address = "{address}" }}\n}}')
    assert b"kept" in backend.state
    backend.calls.clear()
    attempt_everything(shell, cli)
    assert backend.calls == []
