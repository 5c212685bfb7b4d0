"""State that an older upstream wrote, with its schema versions and its attributes, is adopted as it is."""

import pytest

from stratiform.catalog import RESOURCES
from tests.drop_in.harness.case import Case
from tests.drop_in.harness.site import OURS, UPSTREAM, Site
from tests.support.workspace import SOURCES, upstream_mirror
from tools import toolchain

pytestmark = pytest.mark.cli

# The last release before `effective_labels`, and before version 1 of the cluster's schema.
RELEASE = toolchain.OLDER_UPSTREAM
ADDED_LATER = {"google_dataproc_batch"}
PLACE = 'project = "demo"\nregion = "us-central1"\nzone = "us-central1-a"'
LABELS = {"labels": {"team": "data"}}
YARN = {"graceful_decommission_timeout": "30s", "scale_up_factor": 0.5, "scale_down_factor": 0.5}
CASES = [
    Case("google_compute_network", "main", {"name": "main", "auto_create_subnetworks": False}),
    Case(
        "google_compute_subnetwork",
        "main",
        {"name": "main", "network": "${google_compute_network.main.id}", "ip_cidr_range": "10.9.0.0/20"},
    ),
    Case(
        "google_compute_instance_template",
        "main",
        {
            "name": "main",
            "machine_type": "n1-standard-1",
            "disk": [{"source_image": "debian-cloud/debian-12"}],
            "network_interface": [{"subnetwork": "${google_compute_subnetwork.main.id}"}],
            **LABELS,
        },
    ),
    Case(
        "google_compute_instance_from_template",
        "main",
        {"name": "main", "source_instance_template": "${google_compute_instance_template.main.id}", **LABELS},
    ),
    Case("google_dns_managed_zone", "main", {"name": "main", "dns_name": "main.example.", **LABELS}),
    Case(
        "google_dns_record_set",
        "main",
        {
            "managed_zone": "${google_dns_managed_zone.main.name}",
            "name": "a.main.example.",
            "type": "A",
            "ttl": 60,
            "rrdatas": ["10.9.0.9"],
        },
    ),
    Case(
        "google_dataproc_autoscaling_policy",
        "main",
        {
            "policy_id": "main",
            "location": "us-central1",
            "worker_config": {"max_instances": 3},
            "basic_algorithm": {"yarn_config": YARN},
        },
    ),
    Case(
        "google_dataproc_cluster",
        "main",
        {"name": "main", "region": "us-central1", "cluster_config": {"worker_config": {"num_instances": 2}}, **LABELS},
    ),
    Case(
        "google_dataproc_job",
        "main",
        {
            "region": "us-central1",
            "placement": {"cluster_name": "${google_dataproc_cluster.main.name}"},
            "pyspark_config": {"main_python_file_uri": "gs://code/main.py"},
            **LABELS,
        },
    ),
    Case(
        "google_composer_environment",
        "main",
        {
            "name": "main",
            "config": {
                "software_config": {"image_version": "composer-2-airflow-2"},
                "node_config": {"service_account": "airflow@demo.iam.gserviceaccount.com"},
            },
            **LABELS,
        },
    ),
]


def test_every_type_is_adopted_from_an_older_release(tmp_path, sandbox, cli_configuration):
    def binary(mirror):
        return str(next(mirror.glob(f"{SOURCES[UPSTREAM]}/*/*")))

    older = binary(toolchain.prefix("terraform-provider-google", RELEASE) / "plugins")
    configuration = tmp_path / "older.tfrc"
    configuration.write_text(cli_configuration.read_text().replace(binary(upstream_mirror()), older))
    site = Site(tmp_path / "site", sandbox, configuration)
    site.apply(UPSTREAM, CASES, settings=PLACE)
    written = {each["type"]: each["instances"][0] for each in site.workspace.stored()["resources"]}
    assert written.keys() == {name for name in RESOURCES if name.startswith("google_")} - ADDED_LATER
    assert written["google_dataproc_cluster"]["schema_version"] == 0
    assert "effective_labels" not in written["google_dns_managed_zone"]["attributes"]

    current = Site(site.workspace.path, sandbox, cli_configuration)
    upgrade = current.plan(UPSTREAM, CASES)
    adoption = site.apply(OURS, CASES, settings=PLACE)
    assert adoption.writes == []
    assert adoption.actions.items() <= upgrade.actions.items()
    assert set(adoption.actions.values()) <= {"update"}
    assert site.workspace.state()["google_dataproc_cluster.main"]["labels"] == LABELS["labels"]
    assert site.plan(OURS, CASES, PLACE).actions == {}
    assert current.plan(UPSTREAM, CASES).actions == {}
