"""What only a real CLI can show: signals, taint, logs, and several resources in one process."""

import os
import re
import shlex
import signal
import subprocess
import sys
import time

import pytest

from stratiform.cli.install import install
from tests.support.workspace import header, overriding_configuration, program

pytestmark = pytest.mark.cli
both_clis = pytest.mark.parametrize("cli", ["tofu", "terraform"])

CLUSTER = """
variable "limit" { default = "10m" }

resource "google_dataproc_cluster" "etl" {
  provider = stratiform
  name     = "etl"
  region   = "us-central1"
  timeouts { create = var.limit }
}
"""
ZONE = """
resource "google_dns_managed_zone" "data" {
  provider = stratiform
  name     = "data"
  dns_name = "data.example."
}
"""
NETWORK = """
resource "google_compute_network" "main" {
  provider                = stratiform
  name                    = "main"
  auto_create_subnetworks = false
}
"""
RECORDS = """
resource "stratiform_dns_records" "etl" {
  managed_zone = "data"
  type         = "A"
  records      = { for name, node in google_dataproc_cluster.etl.nodes : "${name}.data.example." => [node.internal_ip] }
}
"""


def statuses(work):
    return {each["type"]: each["instances"][0].get("status", "sound") for each in work.stored()["resources"]}


def written(sandbox):
    return sorted(f"{write['method']} {write['path'].rpartition('/')[2]}" for write in sandbox.writes())


def wait_until(condition):
    for _ in range(2400):
        if condition():
            return
        time.sleep(0.05)
    pytest.fail("It never happened.")


@both_clis
def test_ctrl_c_leaves_resources_untainted_and_the_next_apply_carries_on(workspace, sandbox, cli):
    sandbox.api(
        "POST",
        "/dns/v1/projects/demo/managedZones",
        {"name": "data", "dnsName": "data.example.", "description": "Data"},
    )
    work = workspace(cli).write(header("stratiform") + CLUSTER + NETWORK + RECORDS)
    sandbox.clear_requests()
    sandbox.fault(action="stall_operation")
    command = [program(cli), "apply", "-auto-approve"]
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True, "start_new_session": True}
    with subprocess.Popen(command, cwd=work.path, env=work.environment, **options) as process:
        try:
            wait_until(lambda: len(sandbox.writes()) == 2 or process.poll() is not None)
        finally:
            # As a terminal does: to the CLI and the plugin alike.
            os.killpg(process.pid, signal.SIGINT)
        output = process.communicate(timeout=120)[0]
    assert "Warning: Interrupted while waiting for Google" in output
    assert statuses(work) == {"google_dataproc_cluster": "sound", "google_compute_network": "sound"}

    sandbox.clear_faults()
    work.apply()
    assert written(sandbox) == ["POST changes", "POST clusters", "POST networks"]
    assert len(work.state()["stratiform_dns_records.etl"]["records"]) == 3
    work.assert_empty_plan()


@both_clis
def test_a_create_that_outlasts_its_timeout_is_kept_with_untaint(workspace, sandbox, cli):
    work = workspace(cli).write(header("stratiform") + CLUSTER)
    work.environment["TF_VAR_limit"] = "1s"
    sandbox.fault(action="stall_operation")
    assert "Timed out waiting for Google" in work.fails("apply", "-auto-approve")
    assert statuses(work) == {"google_dataproc_cluster": "tainted"}

    sandbox.clear_faults()
    plan = " ".join(work.run("plan").stdout.split())
    assert "must be replaced" in plan
    assert "terraform untaint google_dataproc_cluster.NAME" in plan
    work.run("untaint", "google_dataproc_cluster.etl")
    work.assert_empty_plan()
    assert written(sandbox) == ["POST clusters"]


def test_the_debug_log_shows_each_request_and_no_secret(workspace, sandbox):
    token = "ya29.never-to-be-logged"
    work = workspace().write(header("stratiform") + ZONE + NETWORK)
    work.environment |= {"TF_LOG": "DEBUG", "GOOGLE_OAUTH_ACCESS_TOKEN": token}
    sandbox.fault(method="POST", path="managedZones", status=429, times=1)
    log = work.apply()
    # The sandbox's log has each API's base path, whatever its endpoint variable says.
    logged = re.findall(rf"([A-Z]+) {sandbox.url}([^\s?]+)\S* (\d+) in \d+ ms", log.replace("/cloud-dns/", "/dns/"))
    assert sorted(logged) == sorted((each["method"], each["path"], str(each["status"])) for each in sandbox.requests())
    assert ("POST", "/dns/v1/projects/demo/managedZones", "429") in logged
    assert token not in log


def test_missing_credentials(workspace, sandbox, tmp_path):
    work = workspace().write(header("stratiform") + ZONE)
    for name in [name for name in work.environment if re.search("ACCESS_TOKEN|CREDENTIALS|KEYFILE", name)]:
        del work.environment[name]
    work.environment["CLOUDSDK_CONFIG"] = str(tmp_path / "no-gcloud")
    output = work.fails("apply", "-auto-approve")
    assert output.count("Error:") == 1
    assert "No usable Google credentials were found" in output
    assert "gcloud auth application-default login" in output
    assert not sandbox.requests()


BUGGY_PLUGIN = """
from stratiform.plugin.__main__ import main, sys, __version__
from stratiform.services.dns.managed_zone import ManagedZone
from stratiform.services.compute.network import Network
ManagedZone.fetch = lambda self, lookup: 1 / 0
Network.adjust_plan = lambda self, planned, proposal: proposal.config["description"] and 1 / 0
sys.argv[1:] = [__version__]
main()
"""


def test_a_bug_in_one_handler_spares_the_other_resources(workspace, tmp_path):
    [launcher] = install(tmp_path / "buggy").iterdir()
    launcher.write_text(f"#!/bin/sh\nexec {shlex.join([sys.executable, '-I', '-c', BUGGY_PLUGIN])}\n")
    work = workspace().write(header("stratiform") + ZONE + NETWORK + CLUSTER)
    work.write(overriding_configuration(tmp_path / "buggy"), "cli.tfrc")
    work.environment["TF_CLI_CONFIG_FILE"] = str(work.path / "cli.tfrc")
    output = work.fails("apply", "-auto-approve")
    assert "Stratiform hit a bug of its own with google_dns_managed_zone.data" in output
    assert "Traceback" not in output
    assert statuses(work) == {"google_dataproc_cluster": "sound", "google_compute_network": "sound"}

    work.write(header("stratiform") + NETWORK.replace("false", 'false\ndescription = "Bug"') + CLUSTER)
    assert "Stratiform hit a bug of its own with google_compute_network.main" in work.fails("plan")
