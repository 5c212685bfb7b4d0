"""Behaviour that depends on what Terraform's core does with a plan."""

import re

import pytest

from tests.services.dataproc.clusters import PATH, POLICY, TYPE, cluster, resize_behind_our_back, wait_until_idle
from tests.support.workspace import header

pytestmark = pytest.mark.cli
IMPORT = f'import {{\nto = {TYPE}.etl\nid = "us-central1/etl"\n}}\n'


def hcl(inside, beside=""):
    opening = f'resource "{TYPE}" "etl" {{\nprovider = stratiform\nname = "etl"\nregion = "us-central1"\n'
    return f"{header('stratiform')}{opening}{beside}\ncluster_config {{\n{inside}\n}}\n}}\n"


def test_values_that_are_unknown_at_plan_give_a_consistent_final_plan(workspace, sandbox):
    source = 'variable "round" {}\nresource "terraform_data" "t" {\ninput = ["bigquery", "1h", var.round]\n}\n'
    lifetime = "lifecycle_config {\nauto_delete_ttl = terraform_data.t.output[1]\n}\n"
    scopes = 'gce_cluster_config {\nservice_account_scopes = ["cloud-platform", terraform_data.t.output[0]]\n}'
    space = workspace("terraform").write(hcl(lifetime + scopes) + source)
    space.apply("-var=round=1")
    space.write(hcl(lifetime) + source).apply("-var=round=2")
    space.assert_empty_plan("-var=round=2")
    assert len(sandbox.writes()) == 1


def test_the_advice_for_an_edit_that_upstream_ignores_works_and_a_stopped_cluster_can_be_destroyed(workspace, sandbox):
    space = workspace()
    space.write(hcl("")).apply()
    key = 'encryption_config {\nkms_key_name = "projects/demo/locations/global/keyRings/r/cryptoKeys/k"\n}'
    [advised] = re.findall(r"add\s+`(\S+)`\s+to\s+`ignore_changes`", space.write(hcl(key)).run("plan").stdout)
    space.write(hcl(key, f"lifecycle {{\nignore_changes = [{advised}]\n}}")).assert_empty_plan()
    sandbox.api("POST", f"{PATH}:stop", {})
    wait_until_idle(sandbox)
    assert "1 destroyed" in space.write(hcl("", 'labels = { pending = "yes" }')).destroy()


def test_importing_an_autoscaled_cluster_neither_replaces_nor_resizes_it(workspace, driver, sandbox):
    driver.create("google_dataproc_autoscaling_policy", POLICY)
    driver.create(
        TYPE, cluster(autoscaling_config={"policy_uri": "steady"}, secondary_worker_config={"preemptibility": "SPOT"})
    )
    resize_behind_our_back(sandbox, 6)
    sandbox.clear_requests()
    groups = "worker_config {\nnum_instances = %d\n}\n"
    groups += 'secondary_worker_config {\nnum_instances = 2\npreemptibility = "SPOT"\n}'
    groups += '\nautoscaling_config {\npolicy_uri = "steady"\n}'
    space = workspace().write(hcl(groups % 2) + IMPORT)
    space.apply()
    space.assert_empty_plan()
    assert not sandbox.writes()
    space.write(hcl(groups % 3)).apply()
    assert sandbox.api("GET", PATH)["config"]["workerConfig"]["numInstances"] == 3


def test_renaming_the_block_but_not_its_ignore_changes_resizes_nothing(workspace, sandbox):
    ignoring = "lifecycle {\nignore_changes = [cluster_config[0].secondary_worker_config[0].num_instances]\n}"
    space = workspace("terraform")
    space.write(hcl("secondary_worker_config {\nnum_instances = 3\n}", ignoring)).apply()
    space.write(hcl("preemptible_worker_config {\nnum_instances = 1\n}", ignoring))
    assert "ignore_changes names the other block" in space.fails("apply", "-auto-approve")
    assert len(sandbox.writes()) == 1


@pytest.mark.parametrize("cli", ["tofu", "terraform"])
def test_an_unknown_block_keeps_the_cluster_and_one_error_says_when_it_cannot(workspace, sandbox, cli):
    source = 'variable "round" {}\nvariable "type" {}\n'
    source += 'resource "terraform_data" "types" {\ninput = [var.type]\ntriggers_replace = var.round\n}\n'
    workers = 'dynamic "worker_config" {\nfor_each = terraform_data.types.output\n'
    space = workspace(cli).write(hcl(workers + "content {\nmachine_type = worker_config.value\n}\n}") + source)
    (space.path / ".terraform").mkdir()
    space.apply("-var=round=1", "-var=type=n1-standard-2")
    sandbox.clear_requests()
    assert "An unknown block may need a replacement" in space.apply("-var=round=2", "-var=type=n1-standard-2")
    bigger = ("-var=round=3", "-var=type=n1-standard-4")
    output = space.fails("apply", "-auto-approve", *bigger)
    assert output.count("Error:") == 1
    assert "Apply again" in output
    assert not sandbox.writes()
    space.apply(*bigger)
    assert sandbox.api("GET", PATH)["config"]["workerConfig"]["machineTypeUri"].endswith("/n1-standard-4")


@pytest.mark.parametrize("cli", ["tofu", "terraform"])
def test_a_doubted_replacement_is_refused_at_plan_and_the_advice_lets_a_destroy_through(workspace, sandbox, cli):
    space = workspace(cli)
    space.write(hcl("")).apply()
    assert "`-refresh=false`" in space.write(hcl('engine = "QUANTUM"')).fails("apply", "-auto-approve")
    assert len(sandbox.writes()) == 1
    assert "1 destroyed" in space.destroy("-refresh=false")
