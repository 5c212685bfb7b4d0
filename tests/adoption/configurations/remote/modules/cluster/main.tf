terraform {
  required_providers {
    google = { source = "registry.terraform.io/hashicorp/google" }
  }
}

variable "name" {}

module "policy" {
  source = "../policy"
}

resource "google_dataproc_cluster" "main" {
  name   = var.name
  region = "us-central1"
}
