"""The pinned gcloud against the sandbox."""

import json
import os
import subprocess

import pytest

from tests.sandbox.composer import calls as composer
from tests.sandbox.dataproc.calls import CLUSTERS
from tests.support.workspace import header
from tools import toolchain

pytestmark = pytest.mark.cli

IMPORT = """
import {
  provider = stratiform
  to       = google_dataproc_cluster.etl
  id       = "us-central1/etl"
}

resource "google_dataproc_cluster" "etl" {
  provider = stratiform
  name     = "etl"
  region   = "us-central1"
  cluster_config {
    software_config {
      image_version       = "2.2"
      override_properties = { "spark:spark.executor.cores" = "1" }
    }
    worker_config {
      num_instances = 3
      machine_type  = "n2-standard-2"
    }
    preemptible_worker_config {
      num_instances  = 1
      preemptibility = "SPOT"
    }
    lifecycle_config {
      idle_delete_ttl = "1800s"
    }
  }
}
"""


@pytest.fixture
def gcloud(sandbox, tmp_path):
    """Runs a command and gives its output as JSON."""
    prefix = toolchain.prefix("google-cloud-sdk")
    environment = {
        **os.environ,
        **sandbox.environment,
        "CLOUDSDK_CONFIG": str(tmp_path / "gcloud"),
        "CLOUDSDK_PYTHON": str(prefix / "bin" / "python"),
        "CLOUDSDK_CORE_PROJECT": "demo",
        "CLOUDSDK_DATAPROC_REGION": "us-central1",
    }

    def run(command):
        arguments = [prefix / "bin" / "gcloud", *command.split(), "--quiet", "--format=json"]
        result = subprocess.run(arguments, env=environment, capture_output=True, text=True, timeout=300)
        assert result.returncode == 0, result.stderr
        return json.loads(result.stdout or "null")

    return run


def test_a_cluster_is_managed_with_gcloud_and_imports_with_an_empty_plan(sandbox, gcloud, workspace):
    gcloud(
        "dataproc clusters create etl --image-version=2.2 --worker-machine-type=n2-standard-2 --max-idle=10m"
        " --num-secondary-workers=1 --secondary-worker-type=spot --properties=spark:spark.executor.cores=1"
    )
    gcloud("dataproc clusters update etl --num-workers=3 --graceful-decommission-timeout=1m --max-idle=30m")
    (cluster,) = gcloud("dataproc clusters list")
    assert cluster["config"]["workerConfig"]["instanceNames"] == ["etl-w-0", "etl-w-1", "etl-w-2"]
    assert len(gcloud("compute instances list --filter=labels.goog-dataproc-cluster-name=etl")) == 5

    directory = workspace().write(header("stratiform") + IMPORT)
    assert "1 imported, 0 added, 0 changed, 0 destroyed" in directory.apply()
    directory.assert_empty_plan()

    gcloud("dataproc clusters stop etl")
    zone = cluster["config"]["gceClusterConfig"]["zoneUri"].rpartition("/")[2]
    assert gcloud(f"compute instances describe etl-m --zone={zone}")["status"] == "TERMINATED"
    gcloud("dataproc clusters start etl")
    assert gcloud("dataproc clusters describe etl")["status"]["state"] == "RUNNING"
    gcloud("dataproc clusters delete etl")
    assert sandbox.api("GET", CLUSTERS) == {}


def test_environments_are_listed_and_described(sandbox, gcloud):
    environment = composer.create(sandbox, composer.COMPOSER_2)
    assert [one["uuid"] for one in gcloud("composer environments list --locations=us-central1")] == [
        environment["uuid"]
    ]
    assert gcloud("composer environments describe flows --location=us-central1")["config"] == environment["config"]


def test_record_sets_are_listed(sandbox, gcloud):
    zone = {"name": "internal", "dnsName": "data.example.", "description": "Nodes"}
    sandbox.api("POST", "/dns/v1/projects/demo/managedZones", zone)
    assert {record["type"] for record in gcloud("dns record-sets list --zone=internal")} == {"NS", "SOA"}


def test_a_reservation_is_made_resized_and_deleted(sandbox, gcloud):
    reservations, held = "/compute/v1/projects/demo/zones/us-central1-a/reservations", "held --zone=us-central1-a"
    gcloud(f"compute reservations create {held} --vm-count=1 --machine-type=n2-standard-2")
    gcloud(f"compute reservations update {held} --vm-count=3")
    reserved = sandbox.api("GET", f"{reservations}/held")["specificReservation"]
    assert (reserved["count"], reserved["instanceProperties"]["machineType"]) == ("3", "n2-standard-2")
    gcloud(f"compute reservations delete {held}")
    assert "items" not in sandbox.api("GET", reservations)
