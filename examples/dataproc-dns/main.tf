# A Dataproc cluster, and an A record for each of its nodes, in one apply.

terraform {
  required_providers {
    stratiform = { source = "terraform.local/stratiform/stratiform" }
  }
}

variable "project" {
  type    = string
  default = "demo"
}

variable "workers" {
  type    = number
  default = 3
}

provider "stratiform" {
  project = var.project
  region  = "us-central1"
}

resource "google_dataproc_cluster" "etl" {
  provider = stratiform
  name     = "etl"
  region   = "us-central1"

  cluster_config {
    master_config {
      num_instances    = 3
      machine_type     = "n1-standard-2"
      min_cpu_platform = "Intel Skylake"

      disk_config {
        boot_disk_type    = "pd-ssd"
        boot_disk_size_gb = 35
      }
    }

    worker_config {
      num_instances    = var.workers
      machine_type     = "n1-standard-2"
      min_cpu_platform = "Intel Broadwell"

      disk_config {
        boot_disk_type    = "pd-standard"
        boot_disk_size_gb = 35
        num_local_ssds    = 1
      }
    }

    preemptible_worker_config {
      num_instances = 1
    }
  }
}

resource "google_dns_managed_zone" "internal" {
  provider   = stratiform
  name       = "internal"
  dns_name   = "data.example."
  visibility = "private"

  private_visibility_config {
    networks {
      network_url = "default"
    }
  }
}

resource "stratiform_dns_records" "etl" {
  managed_zone = google_dns_managed_zone.internal.name
  type         = "A"
  ttl          = 60
  records = {
    for name, node in google_dataproc_cluster.etl.nodes :
    "${name}.${google_dns_managed_zone.internal.dns_name}" => [node.internal_ip]
  }
}

output "nodes" {
  value = google_dataproc_cluster.etl.nodes
}
