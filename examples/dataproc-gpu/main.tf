# GPUs on the primary workers, and on Spot secondary workers of another machine type.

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

resource "google_dataproc_cluster" "training" {
  provider = stratiform
  name     = "training"
  region   = "us-central1"

  cluster_config {
    # Dataproc may otherwise pick a zone that lacks the GPU.
    gce_cluster_config {
      zone = "us-central1-a"
    }

    master_config {
      machine_type = "n1-standard-4"
    }

    worker_config {
      num_instances = 2
      machine_type  = "n1-standard-8"

      accelerators {
        accelerator_type  = "nvidia-tesla-t4"
        accelerator_count = 1
      }
    }

    secondary_worker_config {
      num_instances  = 2
      preemptibility = "SPOT"
      machine_type   = "n1-highmem-8"

      accelerators {
        accelerator_type  = "nvidia-tesla-t4"
        accelerator_count = 2
      }
    }
  }
}

output "nodes" {
  value = google_dataproc_cluster.training.nodes
}
