"""The resource pack's Ruby. It runs under the InSpec that STRATIFORM_INSPEC names, or else under a stand-in.

The stand-in uses RSpec if STRATIFORM_RSPEC_RUBY names a Ruby that has it and rspec-its.
"""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from stratiform.catalog import RESOURCES, short_name
from stratiform.inspec.pack import pack
from tests.cli.test_commands import BIN, printed
from tests.failures.subjects import SUBJECTS, prepare
from tests.services.dataproc.clusters import TYPE, cluster
from tests.support.workspace import ROOT
from tools import toolchain

pytestmark = pytest.mark.cli
ETL = 'stratiform_dataproc_cluster(project: "demo", region: "us-central1", name: "etl")'
ALL = 'stratiform_dataproc_clusters(project: "demo", region: "us-central1")'
PRIVATE = {"internal_ip_only": True}


@pytest.fixture
def failures(tmp_path, sandbox):
    """Runs these controls, or else the example's. Returns the messages of each control that fails."""
    profile = shutil.copytree(ROOT / "examples/inspec", tmp_path / "inspec", ignore=shutil.ignore_patterns("*.lock"))
    printed("generate", "inspec", str(tmp_path / "inspec-pack"))
    if inspec := os.environ.get("STRATIFORM_INSPEC"):
        command = [inspec, "exec", profile, "--reporter", "json"]
    else:
        here, with_rspec = Path(__file__).parent, os.environ.get("STRATIFORM_RSPEC_RUBY")
        ruby = with_rspec or toolchain.prefix("ruby") / "bin/ruby"
        checks = here / ("rspec_checks.rb" if with_rspec else "plain_checks.rb")
        command = [ruby, "-r", checks, here / "stand_in.rb", tmp_path / "inspec-pack", profile]

    def run(program=BIN / "stratiform", **controls):
        if controls:
            text = "".join(f'control "{name}" do\n  {body}\nend\n' for name, body in controls.items())
            (profile / "controls/dataproc.rb").write_text(text)
        environment = os.environ | sandbox.environment | {"STRATIFORM_PROGRAM": str(program), "GOOGLE_PROJECT": "demo"}
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert done.stdout, done.stderr
        ran = {each["id"]: each["results"] for each in json.loads(done.stdout)["profiles"][0]["controls"]}
        assert len(ran) == (len(controls) or 2)
        assert all(ran.values()), "a control checked nothing"
        failed = {name: [each for each in results if each["status"] != "passed"] for name, results in ran.items()}
        return {name: json.dumps(results) for name, results in failed.items() if results}

    return run


def describe(subject, *checks):
    return f"describe({subject}) {{ {'; '.join(checks)} }}"


def test_the_example_profile_names_the_clusters_that_break_it(driver, failures):
    steady = {"num_instances": 1, "preemptibility": "NON_PREEMPTIBLE"}
    driver.create(TYPE, cluster(name="sound", gce_cluster_config=PRIVATE, secondary_worker_config=steady))
    driver.create(TYPE, cluster(name="small", gce_cluster_config=PRIVATE))
    assert failures() == {}
    driver.create(TYPE, cluster(name="exposed", gce_cluster_config={"internal_ip_only": False}))
    driver.create(TYPE, cluster(name="cheap", gce_cluster_config=PRIVATE, secondary_worker_config={"num_instances": 1}))
    named = {
        control: [name for name in ("sound", "small", "exposed", "cheap") if name in said]
        for control, said in failures().items()
    }
    assert named == {"no-external-addresses": ["exposed"], "steady-secondary-workers": ["cheap"]}


def test_properties_and_tables(driver, failures, tmp_path):
    state = driver.create(TYPE, cluster(labels={"team": "data"}, worker_config={"num_instances": 3})).state
    said = failures(
        one=describe(
            ETL,
            "it { should exist }",
            'its("cluster_config.worker_config.num_instances") { should eq 3 }',
            'its("cluster_config.autoscaling_config") { should be_nil }',
            'its("nodes.keys.sort") { should eq %w[etl-m etl-w-0 etl-w-1 etl-w-2] }',
        ),
        by_id=describe(
            'stratiform_dataproc_cluster("us-central1/etl").nodes["etl-m"]',
            f'its("internal_ip") {{ should eq "{state["nodes"]["etl-m"]["internal_ip"]}" }}',
        ),
        table=describe(
            f'{ALL}.where(status: "RUNNING").where {{ labels["team"] == "data" }}',
            'its("names") { should eq ["etl"] }',
            'its("count") { should eq 1 }',
        ),
        no_shell=describe(
            'stratiform_dataproc_cluster(region: "us-central1", name: "x; touch ran")', "it { should_not exist }"
        ),
        misspelt=describe(ETL, 'its("cluster_config.autoscaling_confg") { should be_nil }'),
        missing=describe(ETL.replace('"etl"', '"none"'), 'its("cluster_config") { should be_nil }'),
        no_region=describe('stratiform_dataproc_cluster(name: "etl")', "it { should_not exist }"),
        moved=describe('stratiform_dataproc_cluster(region: "demo", name: "us-central1/etl")', "it { should exist }"),
        wrong_option=describe('stratiform_dataproc_clusters(zone: "us-central1-a")', "it { should_not exist }"),
        no_zone=describe('stratiform_dns_record_sets(managed_zone: "none")', "it { should_not exist }"),
    )
    expected = {
        "misspelt": "autoscaling_confg",
        "missing": "does not exist",
        "no_region": "project, region, name; region, name",
        "moved": "name must be a name alone",
        "wrong_option": "no argument zone",
        "no_zone": "404",
    }
    assert said.keys() == expected.keys(), said
    assert [name for name, text in expected.items() if text not in said[name]] == [], said
    assert not (tmp_path / "ran").exists()


def test_only_a_404_means_that_it_does_not_exist(sandbox, failures, tmp_path):
    controls = {
        "one": describe(ETL, "it { should_not exist }"),
        "table": describe(f'{ALL}.where(name: "etl")', "it { should_not exist }"),
        "loop": f"{ALL}.names.each {{ |name| {describe('name', 'it { should be_nil }')} }}",
    }
    assert failures(one=controls["one"]) == {}
    assert "STRATIFORM_PROGRAM" in failures(tmp_path / "no program", one=controls["one"])["one"]
    sandbox.fault(method="GET", path="/clusters", status=403)
    assert {name: "403" in said for name, said in failures(**controls).items()} == dict.fromkeys(controls, True)


def test_every_type_has_both_resources(driver, sandbox, failures):
    prepare(sandbox)
    rows = [row.split("`")[1::2] for row in pack("")["README.md"].splitlines() if row.startswith("| `")]
    assert [row[:2] for row in rows] == [[name, f"stratiform_{short_name(name)}"] for name in RESOURCES]
    assert {"stratiform_dataproc_autoscaling_policies", "stratiform_dns_records_list"} <= {row[2] for row in rows}
    controls = {}
    for type_name, singular, plural in rows:
        state = driver.create(type_name, SUBJECTS[type_name].config(f"s-n{len(controls)}")).state
        resource = RESOURCES[type_name].resource
        one, place = (
            json.dumps({name: state[name] for name in names}) for names in (resource.path_arguments, resource.scope)
        )
        controls[singular] = describe(
            f"{plural}({place}).where(id: {singular}({one}).id)", 'its("count") { should eq 1 }'
        )
    assert failures(**controls) == {}
