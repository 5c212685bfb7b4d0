"""The features of the language that lean on a provider have the same effect with ours as with upstream."""

import json

import pytest

from tests.support.workspace import SETTINGS, header

pytestmark = pytest.mark.cli

POLICY = "google_dataproc_autoscaling_policy"
POLICIES = "/dataproc/v1/projects/{}/locations/us-central1/autoscalingPolicies"
ZONES = "/dns/v1/projects/demo/managedZones"
CLUSTERS = "/dataproc/v1/projects/demo/regions/us-central1/clusters"
YARN = {"gracefulDecommissionTimeout": "30s", "scaleUpFactor": 0.5, "scaleDownFactor": 0.5}


def policy(provider, name, *, policy_id=None, most=3, more=""):
    return f"""
resource "{POLICY}" "{name}" {{
  provider  = {provider}
  policy_id = "{policy_id or name}"
  location  = "us-central1"
  worker_config {{ max_instances = {most} }}
  basic_algorithm {{
    yarn_config {{
      graceful_decommission_timeout = "30s"
      scale_up_factor               = 0.5
      scale_down_factor             = 0.5
    }}
  }}
  {more}
}}
"""


def policy_body(name, most):
    workers = {"minInstances": 2, "maxInstances": most, "weight": 1}
    return {"id": name, "workerConfig": workers, "basicAlgorithm": {"cooldownPeriod": "120s", "yarnConfig": YARN}}


def lasting(provider, generation):
    """What both configurations hold."""
    return f"""{header(provider)}
provider "{provider}" {{
  alias = "other"
  {SETTINGS.replace("demo", "other")}
}}
resource "google_dns_managed_zone" "swapped" {{
  provider = {provider}
  name     = "zone-{generation}"
  dns_name = "zone-{generation}.example."
  lifecycle {{ create_before_destroy = true }}
}}
resource "google_dataproc_cluster" "vanishing" {{
  provider = {provider}
  name     = "vanishing"
  region   = "us-central1"
}}
{policy(f"{provider}.other", "aliased")}
{policy(provider, "drifting")}
{policy(provider, "ignoring", most=3 + generation, more="lifecycle { ignore_changes = [worker_config] }")}
"""


def events(output, kind):
    lines = [json.loads(line) for line in output.splitlines()]
    changes = [line["change"] for line in lines if line["type"] == kind]
    return {change["resource"]["resource_name"]: change["action"] for change in changes}


def sizes(sandbox, project):
    return {
        each["id"]: each["workerConfig"]["maxInstances"]
        for each in sandbox.api("GET", POLICIES.format(project))["policies"]
    }


@pytest.mark.parametrize("provider", ["google", "stratiform"])
@pytest.mark.parametrize("cli", ["tofu", "terraform"])
def test_moved_import_removed_lifecycle_aliases_drift_and_saved_plans(workspace, sandbox, cli, provider):
    work = workspace(cli).write(lasting(provider, 1) + policy(provider, "old") + policy(provider, "forgotten"))
    work.apply()
    sandbox.api("POST", POLICIES.format("demo"), policy_body("imported", 3))
    sandbox.api("PUT", POLICIES.format("demo") + "/drifting", policy_body("drifting", 9))
    deletion = sandbox.api("DELETE", f"{CLUSTERS}/vanishing")
    while not deletion.get("done"):
        deletion = sandbox.api("GET", f"/dataproc/v1/{deletion['name']}")
    sandbox.clear_requests()

    drift = events(work.apply("-refresh-only", "-json"), "resource_drift")
    assert (drift["drifting"], drift["vanishing"]) == ("update", "delete")
    assert work.state()[f"{POLICY}.drifting"]["worker_config"][0]["max_instances"] == 9
    assert "google_dataproc_cluster.vanishing" not in work.state()

    work.write(f"""{lasting(provider, 2)}
{policy(provider, "new", policy_id="old")}
{policy(provider, "imported")}
moved {{
  from = {POLICY}.old
  to   = {POLICY}.new
}}
import {{
  to = {POLICY}.imported
  id = "us-central1/imported"
}}
removed {{
  from = {POLICY}.forgotten
  lifecycle {{ destroy = false }}
}}
""")
    assert events(work.run("plan", "-json", "-out=saved.tfplan").stdout, "planned_change") == {
        "new": "move",
        "imported": "import",
        "forgotten": "remove",
        "drifting": "update",
        "vanishing": "create",
        "swapped": "replace",
    }
    assert sandbox.writes() == []

    work.run("apply", "saved.tfplan")
    assert [write["method"] for write in sandbox.writes() if write["path"].startswith(ZONES)] == ["POST", "DELETE"]
    assert len(sandbox.writes()) == 4
    assert sizes(sandbox, "demo") == {"old": 3, "imported": 3, "forgotten": 3, "drifting": 3, "ignoring": 4}
    assert sizes(sandbox, "other") == {"aliased": 3}
    work.assert_empty_plan()
