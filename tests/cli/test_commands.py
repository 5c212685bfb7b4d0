import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from stratiform import __version__
from stratiform.cli.main import app
from tests.services.dataproc.clusters import TYPE, cluster
from tools import toolchain

BIN = Path(sys.executable).parent
WHERE = ("--project", "demo", "--region", "us-central1")


def printed(*arguments, env=None):
    result = CliRunner().invoke(app, arguments, env=env, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.fixture
def nodes(driver):
    config = cluster(gce_cluster_config={"internal_ip_only": False}, secondary_worker_config={"num_instances": 1})
    return driver.create(TYPE, config).state["nodes"]


def test_version_and_help_with_examples():
    assert printed("--version") == f"stratiform {__version__}\n"
    for command in (
        "",
        "demo",
        "install",
        "nodes",
        "get",
        "list",
        "generate ansible",
        "generate inspec",
        "sandbox run",
        "sandbox serve",
        "sandbox env",
    ):
        assert "Example" in printed(*command.split(), "--help"), command


def test_nodes_as_json_hosts_and_a_table(nodes, sandbox):
    for named in (("etl", *WHERE), ("ETL", *WHERE), ("projects/demo/regions/us-central1/clusters/etl",)):
        assert json.loads(printed("nodes", *named, "--format", "JSON", env=sandbox.environment)) == nodes
    hosts = printed("nodes", "etl", *WHERE, "--format", "hosts", env=sandbox.environment)
    assert sorted(map(str.split, hosts.splitlines())) == sorted(
        [node["internal_ip"], node["internal_dns"], name] for name, node in nodes.items()
    )
    table = printed("nodes", "etl", *WHERE, env=sandbox.environment)
    assert table.splitlines()[2].split() == [
        "etl-m",
        *map(nodes["etl-m"].get, ("role", "zone", "internal_ip", "external_ip")),
    ]
    assert "\x1b" not in table


def test_ssh_reads_the_ssh_configuration(nodes, sandbox, tmp_path):
    (tmp_path / "config").write_text(printed("nodes", "etl", *WHERE, "--format", "ssh-config", env=sandbox.environment))
    for name, node in nodes.items():
        resolved = subprocess.check_output(
            [toolchain.prefix("openssh") / "bin/ssh", "-G", "-F", tmp_path / "config", name], text=True
        )
        assert f"hostname {node['external_ip']}" in resolved.splitlines()


def test_ansible_reads_the_inventory(nodes, sandbox, tmp_path):
    (tmp_path / "inventory").write_text(printed("nodes", "etl", *WHERE, "--format", "ansible", env=sandbox.environment))
    done = subprocess.run(
        [BIN / "ansible-inventory", "-i", tmp_path / "inventory", "--list"],
        env=os.environ | {"LC_ALL": "C.UTF-8", "ANSIBLE_HOME": str(tmp_path)},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        check=True,
    )
    inventory = json.loads(done.stdout)
    assert {host: role for role in ("master", "worker", "secondary_worker") for host in inventory[role]["hosts"]} == {
        name: node["role"] for name, node in nodes.items()
    }
    assert inventory["_meta"]["hostvars"]["etl-m"]["ansible_host"] == nodes["etl-m"]["external_ip"]


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        (("nodes", "missing", *WHERE), "clusters/missing does not exist"),
        (("nodes", "etl", "--project", "demo"), "give --region"),
        (("install", "--mirror", f"{os.devnull}/mirror"), "Not a directory"),
    ],
)
def test_errors_are_one_line(sandbox, arguments, says):
    done = subprocess.run([BIN / "stratiform", *arguments], env=sandbox.environment, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (1, "")
    [error] = [line for line in done.stderr.splitlines() if not line.endswith("...")]
    assert error.startswith("Error: ")
    assert says in error


@pytest.mark.parametrize(
    ("configuration", "advised"),
    [
        (None, False),
        ("# provider_installation {}\n", False),
        ("provider_installation {\n direct {}\n}\n", True),
        ('provider_installation {\n filesystem_mirror {\n path = "HOME/.terraform.d/plugins"\n}\n}\n', False),
    ],
)
def test_install_says_when_the_cli_configuration_would_hide_the_plugin(tmp_path, configuration, advised):
    if configuration:
        (tmp_path / ".terraformrc").write_text(configuration.replace("HOME", str(tmp_path)))
    said = printed("install", env={"HOME": str(tmp_path), "TF_CLI_CONFIG_FILE": None, "XDG_CONFIG_HOME": None})
    assert ("filesystem_mirror" in said) == advised
