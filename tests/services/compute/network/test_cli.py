"""Networks through a real tofu or terraform."""

import pytest

from tests.sandbox.compute.client import Compute
from tests.support.workspace import header

pytestmark = pytest.mark.cli

TAGS = 'params {\nresource_manager_tags = { "tagKeys/1" = "tagValues/2" }\n}'


def network(name, arguments=""):
    return f"""
        resource "google_compute_network" "{name}" {{
          provider                = stratiform
          name                    = "{name}"
          auto_create_subnetworks = false
          {arguments}
        }}
    """


def imported(name, arguments=""):
    return f'import {{\nto = google_compute_network.{name}\nid = "{name}"\n}}\n{network(name, arguments)}'


def test_a_return_to_legacy_mode_clears_comparing_med(workspace, sandbox):
    space, compute = workspace(), Compute(sandbox)
    standard = 'bgp_best_path_selection_mode = "STANDARD"\nbgp_always_compare_med = false'
    space.write(header("stratiform") + network("core", standard)).apply()
    before = compute.get("global/networks/core")
    space.write(header("stratiform") + network("core", 'bgp_best_path_selection_mode = "LEGACY"')).apply()
    after = compute.get("global/networks/core")
    assert after["id"] == before["id"]
    assert after["routingConfig"] == {"routingMode": "REGIONAL", "bgpBestPathSelectionMode": "LEGACY"}
    space.assert_empty_plan()


@pytest.mark.parametrize("cli", ["tofu", "terraform"])
def test_tags_are_only_recorded_at_an_import_and_replace_the_network_when_added_later(workspace, sandbox, cli):
    space, compute = workspace(cli), Compute(sandbox)
    # `init` makes this folder, where the plugin notes that a plan was empty.
    (space.path / ".terraform").mkdir()
    ids = {name: compute.network(name)["id"] for name in ("early", "late")}
    sandbox.clear_requests()
    output = space.write(header("stratiform") + imported("early", TAGS) + imported("late")).apply()
    assert "An imported argument cannot be checked" in output
    assert not sandbox.writes()

    space.write(header("stratiform") + network("early", TAGS) + network("late", TAGS))
    assert space.actions() == {"google_compute_network.late": "replace"}
    space.apply()
    assert [name for name in ids if compute.get(f"global/networks/{name}")["id"] != ids[name]] == ["late"]
    assert sandbox.writes()[-1]["body"]["params"] == {"resourceManagerTags": {"tagKeys/1": "tagValues/2"}}
