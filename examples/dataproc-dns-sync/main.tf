# Owns only the records, so it is safe to apply on a schedule to keep DNS in step with an autoscaler.
# The cluster and the zone are those of the dataproc-autoscaling example.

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

data "google_dataproc_cluster" "elastic" {
  provider = stratiform
  name     = "elastic"
  region   = "us-central1"
}

resource "stratiform_dns_records" "elastic" {
  managed_zone = "elastic"
  type         = "A"
  ttl          = 60
  records = {
    for name, node in data.google_dataproc_cluster.elastic.nodes : "${name}.elastic.example." => [node.internal_ip]
  }
}
