# The smallest adoption: only the cluster is on Stratiform. The zone and its records stay on hashicorp/google.

terraform {
  required_providers {
    google     = { source = "hashicorp/google" }
    stratiform = { source = "terraform.local/stratiform/stratiform" }
  }
}

variable "project" {
  type    = string
  default = "demo"
}

variable "region" {
  type    = string
  default = "us-central1"
}

variable "workers" {
  type    = number
  default = 2
}

provider "google" {
  project = var.project
  region  = var.region
}

provider "stratiform" {
  project = var.project
  region  = var.region
}

resource "google_dataproc_cluster" "etl" {
  provider = stratiform
  name     = "etl"
  region   = var.region

  cluster_config {
    master_config {
      num_instances = 1
    }
    worker_config {
      num_instances = var.workers
    }
  }
}

resource "google_dns_managed_zone" "internal" {
  name       = "internal"
  dns_name   = "data.example."
  visibility = "private"

  private_visibility_config {
    networks {
      network_url = "projects/${var.project}/global/networks/default"
    }
  }
}

locals {
  master_ips = google_dataproc_cluster.etl.cluster_config[0].master_config[0].internal_ips
  worker_ips = google_dataproc_cluster.etl.cluster_config[0].worker_config[0].internal_ips
}

output "addresses" {
  value = { masters = local.master_ips, workers = local.worker_ips }
}
