# Secondary workers that Google never takes back, added and removed by an autoscaling policy.
# The dataproc-dns-sync example keeps their addresses in this zone.

terraform {
  required_providers {
    stratiform = { source = "terraform.local/stratiform/stratiform" }
  }
}

variable "project" {
  type    = string
  default = "demo"
}

provider "stratiform" {
  project = var.project
  region  = "us-central1"
}

resource "google_dataproc_autoscaling_policy" "steady" {
  provider  = stratiform
  policy_id = "steady"
  location  = "us-central1"

  worker_config {
    max_instances = 2
  }

  secondary_worker_config {
    min_instances = 1
    max_instances = 20
  }

  basic_algorithm {
    yarn_config {
      graceful_decommission_timeout = "600s"
      scale_up_factor               = 0.5
      scale_down_factor             = 0.1
    }
  }
}

resource "google_dataproc_cluster" "elastic" {
  provider = stratiform
  name     = "elastic"
  region   = "us-central1"

  cluster_config {
    autoscaling_config {
      policy_uri = google_dataproc_autoscaling_policy.steady.name
    }

    # The starting size. What the autoscaler makes of it causes no diff.
    secondary_worker_config {
      num_instances  = 1
      preemptibility = "NON_PREEMPTIBLE"
    }
  }
}

resource "google_dns_managed_zone" "elastic" {
  provider   = stratiform
  name       = "elastic"
  dns_name   = "elastic.example."
  visibility = "private"

  private_visibility_config {
    networks {
      network_url = "default"
    }
  }
}
