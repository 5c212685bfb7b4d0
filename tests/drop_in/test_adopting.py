"""What docs/adopting.md tells someone who brings existing resources."""

import re

import pytest

from stratiform.adoption import ways_out
from stratiform.catalog import RESOURCES
from stratiform.engine import PROVIDER
from tests.support.workspace import ROOT, SETTINGS, SOURCES, header

pytestmark = pytest.mark.cli

CLUSTER = """
resource "google_dataproc_cluster" "{name}" {{
  provider = {provider}
  name     = "etl"
  region   = "us-central1"
}}
"""
NETWORKS = """
resource "google_compute_network" "main" {{
  provider                = {provider}
  name                    = "main"
  auto_create_subnetworks = false
}}
resource "google_compute_subnetwork" "main" {{
  provider      = {provider}
  name          = "{subnet}"
  network       = google_compute_network.main.id
  ip_cidr_range = "10.9.0.0/24"
}}
"""


def on_one_line(text):
    return " ".join(text.split())


def test_the_first_plan_warns_of_provider_settings_that_were_not_copied(workspace, sandbox):
    settings = SETTINGS + '\ndeletion_policy = "PREVENT"\ndefault_labels = { team = "data" }'
    work = workspace().write(header("google", settings=settings) + CLUSTER.format(name="etl", provider="google"))
    work.apply()
    sandbox.clear_requests()
    adopted = CLUSTER.format(name="etl", provider="stratiform")

    plan = on_one_line(work.write(header("google", "stratiform") + adopted).run("plan").stdout)
    assert "changes the resource's deletion_policy" in plan
    assert "It is PREVENT now" in plan
    assert "team came from a provider's `default_labels`" in plan

    plan = work.write(header("google", "stratiform", settings=settings) + adopted).assert_empty_plan()
    assert "does not inherit" not in on_one_line(plan)
    assert sandbox.writes() == []


def test_a_replacement_that_would_move_to_the_providers_place_warns(workspace):
    work = workspace().write(header("google") + NETWORKS.format(provider="google", subnet="main"))
    work.apply()
    elsewhere = header("google", "stratiform", settings='project = "elsewhere"\nregion = "europe-west1"')
    plan = on_one_line(
        work.write(elsewhere + NETWORKS.format(provider="stratiform", subnet="renamed")).run("plan").stdout
    )
    assert "Plan: 1 to add, 0 to change, 1 to destroy" in plan
    assert "The replacement moves to another project" in plan
    assert "The replacement moves to another region" in plan


@pytest.mark.parametrize("cli", ["tofu", "terraform"])
def test_adopting_inside_a_module_and_while_renaming(workspace, sandbox, cli):
    work = workspace(cli)
    (work.path / "vendored").mkdir()
    required = f'terraform {{\nrequired_providers {{\ngoogle = {{ source = "{SOURCES["google"]}" }}\n}}\n}}'
    work.write(required + NETWORKS.format(provider="google", subnet="main"), "vendored/main.tf")
    module = 'module "vendored" { source = "./vendored" }\n'
    work.write(header("google") + module + CLUSTER.format(name="old", provider="google")).run("get")
    work.apply()
    sandbox.clear_requests()

    work.write(
        f"""
terraform {{
  required_providers {{
    stratiform = {{ source = "{SOURCES["stratiform"]}" }}
  }}
}}
resource "google_compute_subnetwork" "main" {{
  provider = stratiform
}}
""",
        "vendored/stratiform_override.tf",
    )
    moved = "moved {\nfrom = google_dataproc_cluster.old\nto = google_dataproc_cluster.new\n}"
    work.write(header("google", "stratiform") + module + CLUSTER.format(name="new", provider="stratiform") + moved)
    assert "0 added, 0 changed, 0 destroyed" in work.apply()
    served = {each["type"] for each in work.stored()["resources"] if "stratiform" in each["provider"]}
    assert served == {"google_compute_subnetwork", "google_dataproc_cluster"}
    assert sandbox.writes() == []


def test_the_manual_lists_every_setting_to_copy():
    manual = (ROOT / "docs" / "adopting.md").read_text()
    assert [field.name for field in PROVIDER.fields if not field.extra and f"`{field.name}`" not in manual] == []


@pytest.mark.parametrize("type_name", [name for name in RESOURCES if name.startswith("google_")])
def test_the_manual_has_a_way_out_of_every_extra_argument(type_name):
    """The manual names it, or its general rule holds: the reference marks it, and it only has to be removed."""
    manual, reference = ((ROOT / "docs" / page).read_text() for page in ("adopting.md", f"resources/{type_name}.md"))
    fields = RESOURCES[type_name].resource.by_path.values()
    extras = {field.path: field for field in fields if field.extra and not field.output}
    # What is inside an extra block goes with the block.
    for field in (field for path, field in extras.items() if path.rpartition(".")[0] not in extras):
        if f"`{field.name}`" not in manual:
            assert not field.required, field.path
            assert (type_name, field.name) not in ways_out.OF_FIELDS, field.path
            assert re.search(rf"^\| \[?`{field.name}`.*\*\*(Extra|Beta)", reference, re.MULTILINE), field.path
