"""`stratiform get` and `stratiform list`."""

import json
import subprocess

import pytest
from typer.testing import CliRunner

from stratiform.catalog import RESOURCES, short_name
from stratiform.cli.main import app
from stratiform.cloud import Client
from stratiform.engine.exporting import export
from stratiform.values import Problem
from tests.cli.test_commands import BIN, WHERE
from tests.failures.subjects import DNS, SUBJECTS, prepare
from tests.services.dataproc.clusters import TYPE, addresses, cluster


@pytest.fixture
def run(sandbox):
    return lambda *arguments, **env: CliRunner().invoke(
        app, arguments, env=sandbox.environment | env, catch_exceptions=False
    )


@pytest.fixture
def printed(run):
    def printed(*arguments, **env):
        result = run(*arguments, **env)
        assert result.exit_code == 0, result.output
        return json.loads(result.stdout)

    return printed


@pytest.mark.parametrize("type_name", RESOURCES)
def test_every_type_is_listed_as_it_is_got(type_name, driver, sandbox, printed):
    prepare(sandbox, type_name)
    state = driver.create(type_name, SUBJECTS[type_name].config("s-one")).state
    got = printed("get", type_name, state["id"])
    resource = RESOURCES[type_name].resource
    assert [got[name] for name in ("id", *resource.path_arguments)] == [
        state[name] for name in ("id", *resource.path_arguments)
    ]
    assert not {"deletion_policy", "timeouts", "terraform_labels"} & got.keys()
    place = [f"--{name.replace('location', 'region').replace('_', '-')}={state[name]}" for name in resource.scope]
    assert got in printed("list", short_name(type_name), *place)


def test_a_cluster_has_its_nodes_and_all_labels_and_bare_blocks(driver, sandbox, printed):
    driver.create(TYPE, cluster(labels={"team": "data"}, worker_config={"num_instances": 3}))
    got = printed("get", "Dataproc-Cluster", " us-central1/etl ", GOOGLE_PROJECT="demo")
    assert {name: node["internal_ip"] for name, node in got["nodes"].items()} == addresses(sandbox)
    assert got["cluster_config"]["worker_config"]["num_instances"] == 3
    assert got["cluster_config"]["autoscaling_config"] is None
    assert (got["labels"]["team"], got["labels"]["goog-dataproc-cluster-name"]) == ("data", "etl")


def test_an_environment_has_its_gke_attributes_without_the_key(driver, sandbox, printed, run):
    kind = "google_composer_environment"
    state = driver.create(kind, SUBJECTS[kind].config("s-one")).state
    got = printed("get", kind, state["id"])
    assert got["gke_endpoint"] == state["gke_endpoint"] != ""
    assert got["gke_master_auth"].keys() == {"client_certificate", "cluster_ca_certificate"}
    state["gke_master_auth"][0]["client_key"] = "hush"
    assert "hush" not in json.dumps(export(RESOURCES[kind].resource, state))
    sandbox.fault(method="GET", path="/clusters/", status=403)
    assert run("get", kind, state["id"]).exit_code == 4


def test_a_list_follows_paging_and_reads_no_object_twice(sandbox, printed, monkeypatch):
    prepare(sandbox, "google_dns_record_set")
    names = [f"n{number}.base.example." for number in range(7)]
    records = [{"name": name, "type": "A", "ttl": 60, "rrdatas": ["10.0.0.1"]} for name in names]
    sandbox.api("POST", f"{DNS}/managedZones/base/changes", {"additions": records})
    sandbox.clear_requests()
    pages = Client.pages
    monkeypatch.setattr(Client, "pages", lambda self, path, key, _=None: pages(self, path, key, {"maxResults": 2}))
    listed = printed("list", "dns_record_set", "--project", "demo", "--managed-zone", "base")
    assert [each["name"] for each in listed if each["type"] == "A"] == names
    assert len(sandbox.requests()) == 5
    assert printed("get", "dns_records", "demo/base/a")["records"] == {name: ["10.0.0.1"] for name in names}


def test_not_found_and_not_allowed_have_their_own_statuses(driver, sandbox, run):
    def status(*arguments):
        done = subprocess.run([BIN / "stratiform", *arguments], env=sandbox.environment, capture_output=True, text=True)
        assert (done.stdout, done.stderr.count("\n"), done.stderr[:7]) == ("", 1, "Error: ")
        return done.returncode

    getting = ("get", "dataproc_cluster", "demo/us-central1/etl")
    assert status(*getting) == 3
    assert run("list", "dns_record_set", "--project", "demo", "--managed-zone", "none").exit_code == 3
    driver.create(TYPE, cluster())
    for path in ("/instances", "/clusters"):
        sandbox.fault(method="GET", path=path, status=403)
        assert [run(*getting).exit_code, run("list", TYPE, *WHERE).exit_code] == [4, 4]
        sandbox.clear_faults()
    sandbox.fault(method="GET", path="/instances", status=404)
    assert status(*getting) == 1


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        (("get", "bucket", "x"), "is not one of composer_environment"),
        (("get", TYPE, "etl"), "REGION/NAME"),
        (("get", TYPE, "us-central1/etl"), "write the whole id, or set GOOGLE_PROJECT"),
        (("list", TYPE, "--project", "demo"), "give --region, or set GOOGLE_REGION"),
        (("list", TYPE, *WHERE, "--zone", "us-central1-a"), "--zone does not apply"),
        (("list", "dns_record_set", "--project", "demo"), "give --managed-zone"),
    ],
)
def test_a_wrong_command_names_the_cause(run, arguments, says):
    with pytest.raises(Problem, match=says):
        run(*arguments)
