"""The collection, through Ansible's own programs."""

import json
import re
import shutil
import threading
import venv
from http.server import BaseHTTPRequestHandler, HTTPServer
from importlib.resources import files

import pytest
import yaml

from stratiform import __version__
from stratiform.ansible.collection import FOLDER
from stratiform.catalog import RESOURCES, short_name
from stratiform.cli.generate import NOTICE, write
from stratiform.values import Problem
from tests.failures.subjects import DNS
from tests.services.dataproc.clusters import TYPE, addresses, cluster
from tests.support.workspace import ROOT

pytestmark = pytest.mark.cli
EXAMPLE = ROOT / "examples" / "ansible"
MODULES = sorted(f"stratiform.gcp.{short_name(name)}{end}" for name in RESOURCES for end in ("", "_info"))


def changed(done):
    return int(re.search(r"changed=(\d+)", done.stdout)[1])


def play(path, *tasks, hosts="localhost"):
    path.write_text(yaml.safe_dump([{"hosts": hosts, "gather_facts": False, "tasks": list(tasks)}]))
    return path


def test_the_example_runs_in_the_sandbox_command(command):
    done = command("stratiform", "sandbox", "run", "--", "ansible-playbook", EXAMPLE / "cluster.yml", "--diff")
    assert changed(done) == 7
    assert re.search(r'-\s+"num_instances": 2,?\n\+\s+"num_instances": 3', done.stdout)


def test_the_example_checks_builds_and_then_changes_nothing(command, sandbox, tmp_path):
    keeping = ("ansible-playbook", EXAMPLE / "cluster.yml", "--skip-tags", "remove")
    assert changed(command(*keeping, "--check")) == 3
    assert not sandbox.writes()
    assert changed(command(*keeping)) == 5
    records = sandbox.api("GET", f"{DNS}/managedZones/internal/rrsets")["rrsets"]
    in_dns = {
        each["name"].removesuffix(".data.example."): each["rrdatas"][0] for each in records if each["type"] == "A"
    }
    assert (len(in_dns), in_dns) == (4, addresses(sandbox))
    sandbox.clear_requests()
    again = command(*keeping)
    assert (changed(again), sandbox.writes()) == (0, [])
    assert "cannot" not in again.stderr

    say = {"ansible.builtin.debug": {"msg": "{{ inventory_hostname }} is at {{ ansible_host }}"}}
    workers = play(tmp_path / "workers.yml", say, hosts="cluster_etl:&role_worker:&team_data")
    said = re.findall(
        r"(\S+) is at ([\d.]+)", command("ansible-playbook", "-i", EXAMPLE / "dataproc.yml", workers).stdout
    )
    assert {name.strip('"'): address for name, address in said} == {k: v for k, v in in_dns.items() if "-w-" in k}


def test_the_inventory_is_constructed_and_cached_and_refuses_two_of_a_name(command, driver, sandbox, tmp_path):
    nodes = driver.create(TYPE, cluster(name="my-etl")).state["nodes"]
    driver.create(TYPE, cluster(name="my-etl", region="europe-west1"))
    source = tmp_path / "all.dataproc.yml"

    def listed(status=0, **more):
        cache = {"cache": True, "cache_plugin": "jsonfile", "cache_connection": str(tmp_path / "cache")}
        constructed = {"compose": {"inside": "dataproc_internal_ip"}, "groups": {"heads": "dataproc_role == 'master'"}}
        place = {"plugin": "stratiform.gcp.dataproc", "projects": ["demo"], "regions": ["us-central1"]}
        source.write_text(yaml.safe_dump(place | cache | constructed | more))
        return command("ansible-inventory", "-i", source, "--list", status=status)

    first = listed().stdout
    inventory = json.loads(first, object_hook=lambda found: found.get("__ansible_unsafe", found))
    assert (inventory["heads"]["hosts"], set(inventory["cluster_my_etl"]["hosts"])) == (["my-etl-m"], set(nodes))
    master = inventory["_meta"]["hostvars"]["my-etl-m"]
    assert (master["ansible_host"], master["inside"]) == (
        nodes["my-etl-m"]["external_ip"] or nodes["my-etl-m"]["internal_ip"],
        nodes["my-etl-m"]["internal_ip"],
    )
    sandbox.clear_requests()
    assert (listed().stdout, sandbox.requests()) == (first, [])
    both = ["us-central1", "europe-west1"]
    assert "hostname: internal_dns" in " ".join(listed(1, regions=both).stderr.split())
    assert len(json.loads(listed(regions=both, hostname="internal_dns").stdout)["dataproc"]["hosts"]) == 6


def test_secrets_are_hidden_and_a_missing_package_is_explained(command, tmp_path):
    venv.create(tmp_path / "bare")
    disk = {"source": "data", "disk_encryption_key_raw": "hush-key"}
    vm = {"name": "one", "zone": "us-central1-a", "attached_disk": [disk]}
    task = {"stratiform.gcp.compute_instance_from_template": vm, "ignore_errors": True}
    bare = task | {"vars": {"ansible_python_interpreter": str(tmp_path / "bare/bin/python")}}
    done = command("ansible-playbook", "-vvv", play(tmp_path / "play.yml", task, bare), GCP_ACCESS_TOKEN="hush-token")
    assert "Set `project` on the task" in done.stdout
    assert f"{tmp_path}/bare/bin/python -m pip install" in done.stdout
    assert '"disk_encryption_key_raw": "VALUE_SPECIFIED_IN_NO_LOG_PARAMETER"' in done.stdout
    assert "hush" not in done.stdout + done.stderr


def test_a_machine_account_asks_the_metadata_server_although_there_is_a_token(command, sandbox, tmp_path):
    asked, account = [], "robot@demo.iam.gserviceaccount.com"

    class Metadata(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path.partition("?")[0])
            token = {"access_token": sandbox.environment["GOOGLE_OAUTH_ACCESS_TOKEN"], "expires_in": 3600}
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(token | {"email": account, "scopes": []}).encode())

    with HTTPServer(("127.0.0.1", 0), Metadata) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        options = {"project": "demo", "auth_kind": "machineaccount", "service_account_email": account}
        playbook = play(tmp_path / "play.yml", {"stratiform.gcp.compute_network_info": options})
        address = dict.fromkeys(("GCE_METADATA_HOST", "GCE_METADATA_IP"), f"127.0.0.1:{server.server_port}")
        done = command("ansible-playbook", "-v", playbook, **address)
        server.shutdown()
    assert asked[0] == f"/computeMetadata/v1/instance/service-accounts/{account}/"
    assert asked[-1].endswith("/token")
    assert "projects/demo/global/networks/default" in done.stdout


def test_it_builds_installs_and_is_documented(command, collections, tmp_path):
    command("ansible-galaxy", "collection", "build", collections / FOLDER)
    installed = {"ANSIBLE_COLLECTIONS_PATH": str(tmp_path / "installed")}
    command("ansible-galaxy", "collection", "install", "--offline", f"stratiform-gcp-{__version__}.tar.gz", **installed)
    documented = json.loads(command("ansible-doc", "--json", *MODULES, **installed).stdout)
    assert sorted(documented) == MODULES
    options = documented["stratiform.gcp.dataproc_cluster"]["doc"]["options"]
    assert options["cluster_config"]["suboptions"]["worker_config"]["type"] == "dict"
    assert "impersonate_service_account" in options


def test_the_module_validator_passes(command, collections):
    validator = files("ansible_test") / "_util/controller/sanity/validate-modules"
    modules = sorted(
        path.relative_to(collections / FOLDER) for path in (collections / FOLDER).glob("plugins/modules/*")
    )
    arguments = ("--arg-spec", "--format", "json", "--collection", FOLDER, "--collection-version", __version__)
    done = command(
        "python",
        validator / "validate.py",
        *arguments,
        *modules,
        cwd=collections / FOLDER,
        PYTHONPATH=str(validator),
        status=None,
    )
    reports = json.loads(done.stdout)
    assert len(reports) == len(MODULES)
    # It wants Ansible's own licence, and ours is Apache-2.0.
    errors = [(name, error["msg"]) for name, report in reports.items() for error in report["errors"]]
    # From ansible-core 2.22 it also objects to a returned key named `values`, which is upstream's own name.
    errors = [each for each in errors if not each[1].startswith("Return value key 'values' ")]
    assert [each for each in errors if "GPLv3" not in each[1]] == []


def test_ansible_lint_passes(command, collections, tmp_path):
    copy = shutil.copytree(collections / FOLDER, tmp_path / "copy")
    shutil.copytree(EXAMPLE, copy / "examples")
    # The collection is not published, so it has no repository to name.
    command("ansible-lint", "--offline", "--profile", "production", "--skip-list", "galaxy[no-repository]", cwd=copy)


def test_generating_replaces_only_generated_files(tmp_path):
    write(tmp_path, {"old.py": f"# {NOTICE}", "kept.py": f"# {NOTICE}"})
    (tmp_path / "mine.py").write_text("mine")
    write(tmp_path, {"kept.py": f"# {NOTICE}\nnew"})
    with pytest.raises(Problem, match=r"mine\.py exists"):
        write(tmp_path, {"kept.py": f"# {NOTICE}", "mine.py": f"# {NOTICE}"})
    assert {path.name: path.read_text()[-4:] for path in tmp_path.iterdir()} == {"kept.py": "\nnew", "mine.py": "mine"}
