import html
import json
import os
import re
import signal
import socket
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from typer.testing import CliRunner

from stratiform.cli.sandbox import app
from stratiform.sandbox.core.store import FILE_NAME, VERSION
from stratiform.sandbox.session.commands import sandbox_session
from tests.support.sandbox import Sandbox

ZONES = "/dns/v1/projects/demo/managedZones"


def refusal(*arguments, status=1):
    result = CliRunner().invoke(app, [*map(str, arguments)])
    assert result.exit_code == status, result.output
    assert len(result.output.splitlines()) == 1, result.output
    return result.output


def served(shell, *options):
    process = shell.start("serve", "--port", 0, *options)
    return process, Sandbox(process.stdout.readline().split()[-1])


def test_run_gives_the_commands_status_and_leaves_its_arguments_alone(tmp_path):
    def run(*command):
        return CliRunner().invoke(app, ["run", "--data", str(tmp_path), *command]).exit_code

    assert run("--", "sh", "-c", "exit 7") == 7
    assert run("sh", "-c", 'test "$1" = --data && test -n "$STRATIFORM_SANDBOX_URL"', "-", "--data") == 0
    assert run("sh", "-c", "kill -TERM $$") == 128 + signal.SIGTERM
    assert "no command 'absent'" in refusal("run", "--data", tmp_path, "--", "absent", status=127)
    assert "Cannot run" in refusal("run", "--data", tmp_path, "--", tmp_path, status=126)


@pytest.mark.parametrize(("send", "number"), [(os.killpg, signal.SIGINT), (os.kill, signal.SIGTERM)])
def test_the_sandbox_outlasts_a_command_that_is_told_to_stop(shell, send, number):
    script = f"""
import os, signal, urllib.request
signal.pthread_sigmask(signal.SIG_BLOCK, [{number}])
urllib.request.urlopen(os.environ["STRATIFORM_SANDBOX_URL"])
print("ready", flush=True)
signal.sigwait([{number}])
print(urllib.request.urlopen(os.environ["STRATIFORM_SANDBOX_URL"]).status)
"""
    process = shell.start("run", "--", sys.executable, "-c", script)
    assert process.stdout.readline() == "ready\n"
    send(process.pid, number)
    assert (process.stdout.read(), process.wait()) == ("200\n", 0)


def test_acknowledged_writes_survive_sigkill_and_operations_then_finish(shell):
    process, sandbox = served(shell)
    sandbox.api("POST", ZONES, {"name": "main", "dnsName": "data.example."})
    sandbox.fault(action="stall_operation")
    for number in range(20):
        record = {"name": f"n{number}.data.example.", "type": "A", "rrdatas": ["10.0.0.1"]}
        sandbox.api("POST", f"{ZONES}/main/changes", {"additions": [record]})
    assert sandbox.api("GET", f"{ZONES}/main/changes/20")["status"] == "pending"
    process.kill()
    process.wait()
    process, sandbox = served(shell)
    assert len(sandbox.api("GET", f"{ZONES}/main/rrsets")["rrsets"]) == 22
    assert {change["status"] for change in sandbox.api("GET", f"{ZONES}/main/changes")["changes"]} == {"done"}
    process.terminate()
    assert process.wait() == 0


@pytest.mark.cli
def test_the_pages_command_connects_a_shell_to_this_very_sandbox(shell, tmp_path):
    process, sandbox = served(shell, "--data", "it's $HOME")
    command = html.unescape(re.search('id="connect">(.*)</pre>', sandbox.send("GET", "/").content.decode())[1])
    assert process.stdout.readline() == f"In another shell: {command}\n"
    (tmp_path / "main.tf").write_text('resource "terraform_data" "one" {}')
    script = f'{command}\necho "$GOOGLE_DNS_CUSTOM_ENDPOINT"\ntofu apply -auto-approve'
    environment = {**shell.environment, "CHECKPOINT_DISABLE": "1"}
    output = subprocess.check_output(["sh", "-ec", script], cwd=tmp_path, env=environment, text=True)
    assert output.startswith(f"{sandbox.url}/cloud-dns/v1/\n")
    [state] = (path for path in tmp_path.rglob("terraform.tfstate") if ".terraform" not in path.parts)
    assert state.is_relative_to(shell.directory / "it's $HOME")


def test_what_stops_a_start_is_named(tmp_path):
    with sandbox_session(tmp_path / "used"):
        assert "Another sandbox is using" in refusal("run", "--data", tmp_path / "used", "true")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"port {port}: address already in use" in refusal("serve", "--port", port, "--data", tmp_path)
    store = tmp_path / "used" / FILE_NAME
    with closing(sqlite3.connect(store)) as database:
        database.execute(f"PRAGMA user_version = {VERSION + 1}")
    before = store.read_bytes()
    assert "newer Stratiform" in refusal("run", "--data", store.parent, "true")
    assert store.read_bytes() == before
    store.write_text("not a database" * 100)
    assert "not a database" in refusal("run", "--data", store.parent, "true")
    assert "Cannot keep" in refusal("run", "--data", store, "true")


def test_fresh_leaves_a_sandbox_in_use_and_the_users_files_alone(tmp_path):
    (tmp_path / "notes").write_text("mine")
    with sandbox_session(tmp_path) as session:
        Sandbox(session.url).api("POST", ZONES, {"name": "main", "dnsName": "data.example."})
        assert "Another sandbox is using" in refusal("run", "--fresh", "--data", tmp_path, "true")
    for fresh, zones in ((False, 1), (True, 0)):
        with sandbox_session(tmp_path, fresh=fresh) as session:
            assert len(Sandbox(session.url).api("GET", ZONES)["managedZones"]) == zones
    assert (tmp_path / "notes").read_text() == "mine"


def test_env_prints_what_a_shell_can_evaluate(tmp_path, monkeypatch):
    monkeypatch.setenv("CLOUDSDK_PROXY_TYPE", "http")
    data = tmp_path / "it's $HOME"
    exports = CliRunner().invoke(app, ["env", "--url", "LOCALHOST:9/", "--data", str(data)]).output
    dump = f"{sys.executable} -c 'import json, os; print(json.dumps(dict(os.environ)))'"
    variables = json.loads(subprocess.run(["sh", "-c", exports + dump], capture_output=True, check=True).stdout)
    assert variables["GOOGLE_DNS_CUSTOM_ENDPOINT"] == "http://127.0.0.1:9/cloud-dns/v1/"
    assert variables["HTTPS_PROXY"] == variables["STRATIFORM_SANDBOX_URL"] == "http://127.0.0.1:9"
    assert variables["PATH"].startswith(str(data))
    assert variables["CLOUDSDK_CONFIG"].startswith(str(data))
    assert "CLOUDSDK_PROXY_TYPE" not in variables
    for url in ("http://cloud.example:80", "http://127.0.0.1", "http://127.0.0.1:99999", "http://127.0.0.1:9/x"):
        assert "not a sandbox's URL" in refusal("env", "--url", url)
