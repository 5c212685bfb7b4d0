"""The way back to upstream from each of the cluster's extras, as docs/adopting.md gives it."""

from pathlib import Path

import pytest

from tests.support.workspace import SOURCES, header

pytestmark = pytest.mark.cli

LEGACY = 'software_config { override_properties = { "dataproc:secondary-workers.preemptible" = "false" } }'
CORES = 'software_config { override_properties = { "spark:spark.executor.cores" = "2" } }'
GPU = 'accelerators {\naccelerator_type = "nvidia-tesla-t4"\naccelerator_count = 1\n}'
CHOICE = 'instance_flexibility_policy {\ninstance_selection_list { machine_types = ["n1-standard-8"] }\n}'


def inside(*lines):
    return "\n".join(["cluster_config {", *lines, "}"])


def secondary(*lines, name="preemptible_worker_config"):
    return "\n".join([f"{name} {{", "num_instances = 1", *lines, "}"])


# Each cluster with its extra, and as upstream must see it.
WAYS_OUT = {
    "renamed": (inside(secondary(name="secondary_worker_config")), inside(secondary())),
    "shaped": (inside(secondary('machine_type = "n1-standard-8"')), inside(secondary())),
    "listed": (inside(secondary('machine_type = "n1-standard-8"')), inside(secondary(CHOICE))),
    "gpus": (inside('worker_config { machine_type = "n1-standard-4" }', secondary(GPU)), inside(secondary())),
    "legacy": (inside(LEGACY, secondary()), inside(LEGACY, secondary('preemptibility = "NON_PREEMPTIBLE"'))),
    "stopped": ('desired_state = "STOPPED"', ""),
    "draining": ('graceful_termination_timeout = "10m"', ""),
    "mortal": (
        inside('lifecycle_config {\nauto_delete_ttl = "48h"\nauto_stop_ttl = "24h"\n}'),
        inside('lifecycle_config {\nauto_delete_time = "DELETE_TIME"\nauto_stop_time = "STOP_TIME"\n}'),
    ),
}
OUTPUTS = """
output "addresses" { value = google_dataproc_cluster.renamed.cluster_config[0].master_config[0].internal_ips }
output "nodes" { value = data.google_dataproc_cluster.found.nodes }
data "google_dataproc_cluster" "found" {
  provider = stratiform
  name     = google_dataproc_cluster.renamed.name
  region   = "us-central1"
}
"""


def clusters(provider, bodies):
    return "".join(
        f'resource "google_dataproc_cluster" "{name}" {{\nprovider = {provider}\nname = "{name}"\n'
        f'region = "us-central1"\n{body}\n}}\n'
        for name, body in bodies.items()
    )


def without_our_provider(work):
    """Stands for the provider being uninstalled."""
    path = work.path / "upstream-only.tfrc"
    lines = Path(work.environment["TF_CLI_CONFIG_FILE"]).read_text().splitlines()
    path.write_text("\n".join(line for line in lines if SOURCES["stratiform"] not in line))
    return work.environment | {"TF_CLI_CONFIG_FILE": str(path)}


def test_every_extra_has_a_way_out_that_writes_nothing(workspace, sandbox):
    ours = {name: body for name, (body, _) in WAYS_OUT.items()}
    work = workspace("terraform").write(header("stratiform") + clusters("stratiform", ours) + OUTPUTS)
    work.apply()
    assert len(work.outputs()["nodes"]) == 4
    mortal = sandbox.api("GET", "/dataproc/v1/projects/demo/regions/us-central1/clusters/mortal")
    ends = mortal["config"]["lifecycleConfig"]
    theirs = {
        name: body.replace("DELETE_TIME", ends["autoDeleteTime"]).replace("STOP_TIME", ends["autoStopTime"])
        for name, (_, body) in WAYS_OUT.items()
    }
    both = header("google", "stratiform")
    sandbox.clear_requests()

    careless = theirs | {"legacy": ours["legacy"], "mortal": inside("worker_config { num_instances = 2 }")}
    assert work.write(both + clusters("google", careless)).actions() == {
        "google_dataproc_cluster.legacy": "replace",
        "google_dataproc_cluster.mortal": "update",
    }
    lookup = OUTPUTS.replace("provider = stratiform", "")
    assert 'does not support data source "google_dataproc_cluster"' in work.write(
        both + clusters("google", theirs) + lookup
    ).fails("validate")

    work.write(header("google") + clusters("google", theirs))
    installed, work.environment = work.environment, without_our_provider(work)
    assert SOURCES["stratiform"] in work.fails("plan")
    work.environment = installed
    assert "0 added, 0 changed, 0 destroyed" in work.apply()
    work.environment = without_our_provider(work)
    work.assert_empty_plan()
    assert sandbox.writes() == []


def test_an_imported_clusters_unreadable_arguments_reach_state_with_the_next_update(workspace, sandbox, driver):
    config = {"staging_bucket": "mine", "software_config": {"override_properties": {"spark:spark.executor.cores": "2"}}}
    driver.create("google_dataproc_cluster", {"name": "etl", "region": "us-central1", "cluster_config": config})
    sandbox.clear_requests()
    body = {"etl": inside(CORES, 'staging_bucket = "mine"')}
    importing = 'import {\nto = google_dataproc_cluster.etl\nid = "us-central1/etl"\n}'
    work = workspace().write(header("stratiform") + clusters("stratiform", body) + importing)
    assert "1 imported, 0 added, 0 changed, 0 destroyed" in work.apply()
    both = header("google", "stratiform")
    assert work.write(both + clusters("google", body)).actions() == {"google_dataproc_cluster.etl": "replace"}

    body["etl"] += '\ntimeouts { update = "45m" }'
    work.write(both + clusters("stratiform", body)).apply()
    work.write(both + clusters("google", body)).assert_empty_plan()
    assert sandbox.writes() == []
