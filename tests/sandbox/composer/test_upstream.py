"""Upstream's provider against Composer and the GKE cluster that it owns."""

import pytest

from tests.sandbox.composer.calls import ENVIRONMENTS
from tests.support.workspace import header

CONFIGURATION = """
variable "round" { type = number }

resource "google_composer_environment" "one" {
  name = "one"
  config {
    node_count = 3 + var.round
    node_config {
      service_account = "airflow@demo.iam.gserviceaccount.com"
      zone         = "us-central1-b"
      machine_type = "projects/demo/zones/us-central1-b/machineTypes/n1-standard-2"
      ip_allocation_policy {
        use_ip_aliases          = true
        cluster_ipv4_cidr_block = "/16"
      }
    }
    software_config {
      image_version   = "composer-1-airflow-2"
      scheduler_count = 1 + var.round
    }
    database_config {
      machine_type = ["db-n1-standard-2", "db-n1-standard-4"][var.round]
    }
    web_server_config {
      machine_type = ["composer-n1-webserver-2", "composer-n1-webserver-4"][var.round]
    }
  }
}

resource "google_composer_environment" "two" {
  name   = "two"
  labels = { round = var.round }
  config {
    environment_size = ["ENVIRONMENT_SIZE_SMALL", "ENVIRONMENT_SIZE_MEDIUM"][var.round]
    resilience_mode  = ["HIGH_RESILIENCE", "STANDARD_RESILIENCE"][var.round]
    software_config {
      image_version            = ["composer-2-airflow-2.9", "composer-2-airflow-2.10"][var.round]
      pypi_packages            = { numpy = ["", ">=2"][var.round] }
      env_variables            = { ROUND = var.round }
      airflow_config_overrides = { core-parallelism = 8 + var.round }
      cloud_data_lineage_integration {
        enabled = var.round == 0
      }
    }
    node_config {
      service_account = "airflow@demo.iam.gserviceaccount.com"
    }
    private_environment_config {
      connection_type = "PRIVATE_SERVICE_CONNECT"
    }
    master_authorized_networks_config {
      enabled = true
      cidr_blocks {
        cidr_block = "192.0.${var.round}.0/24"
      }
    }
    maintenance_window {
      start_time = "2030-01-01T0${var.round}:00:00Z"
      end_time   = "2030-01-01T08:00:00Z"
      recurrence = "FREQ=DAILY"
    }
    data_retention_config {
      task_logs_retention_config {
        storage_mode = ["CLOUD_LOGGING_ONLY", "CLOUD_LOGGING_AND_CLOUD_STORAGE"][var.round]
      }
    }
    recovery_config {
      scheduled_snapshots_config {
        enabled                    = true
        snapshot_location          = "gs://snapshots"
        snapshot_creation_schedule = "0 ${var.round} * * *"
        time_zone                  = "UTC"
      }
    }
  }
}

resource "google_composer_environment" "three" {
  name = "three"
  config {
    enable_private_environment = var.round == 0
    enable_private_builds_only = var.round == 0
    node_config {
      service_account = "airflow@demo.iam.gserviceaccount.com"
      network    = [null, "default"][var.round]
      subnetwork = [null, "default"][var.round]
    }
    software_config {
      image_version           = "composer-3-airflow-2"
      web_server_plugins_mode = ["ENABLED", "DISABLED"][var.round]
    }
    workloads_config {
      triggerer {
        cpu       = 1
        memory_gb = 2
        count     = 1 - var.round
      }
    }
    web_server_network_access_control {
      allowed_ip_range {
        value = "192.0.${var.round}.0/24"
      }
    }
    data_retention_config {
      airflow_metadata_retention_config {
        retention_mode = "RETENTION_MODE_ENABLED"
        retention_days = 30 + var.round
      }
    }
  }
}

resource "google_composer_environment" "switched" {
  for_each = { to-attachment = var.round == 1, to-network = var.round == 0 }
  name     = each.key
  config {
    node_config {
      service_account = "airflow@demo.iam.gserviceaccount.com"
      network                     = each.value ? null : "default"
      subnetwork                  = each.value ? null : "default"
      composer_network_attachment = each.value ? "projects/demo/regions/us-central1/networkAttachments/a" : null
    }
    software_config {
      image_version = "composer-3-airflow-2"
    }
  }
}

data "google_container_cluster" "owned" {
  for_each = {
    one = google_composer_environment.one.config[0].gke_cluster
    two = google_composer_environment.two.config[0].gke_cluster
  }
  location = split("/", each.value)[3]
  name     = split("/", each.value)[5]
}
"""


@pytest.mark.cli
def test_upstream_creates_and_patches_every_version_and_reads_their_clusters(sandbox, workspace):
    directory = workspace().write(header("google") + CONFIGURATION)
    directory.apply("-var=round=0")
    directory.assert_empty_plan("-var=round=0")
    assert "0 added, 5 changed, 0 destroyed" in directory.apply("-var=round=1")
    directory.assert_empty_plan("-var=round=1")
    state = directory.state()
    for name, connection in (("to-attachment", "composerNetworkAttachment"), ("to-network", "network")):
        nodes = sandbox.api("GET", f"{ENVIRONMENTS}/{name}")["config"]["nodeConfig"]
        assert nodes.keys() & {"composerNetworkAttachment", "network"} == {connection}
    for name in ("one", "two"):
        path = state[f"google_composer_environment.{name}"]["config"][0]["gke_cluster"]
        served, read = (
            sandbox.api("GET", f"/container/v1/{path}"),
            state[f'data.google_container_cluster.owned["{name}"]'],
        )
        assert read["endpoint"] == served["endpoint"]
        assert read["master_auth"][0]["cluster_ca_certificate"] == served["masterAuth"]["clusterCaCertificate"]
        assert read["maintenance_policy"][0]["daily_maintenance_window"][0]["start_time"] == "03:00"
