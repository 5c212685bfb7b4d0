terraform {
  required_providers {
    google = { source = "registry.terraform.io/hashicorp/google" }
  }
}

variable "name" {}

resource "google_dns_managed_zone" "main" {
  name     = var.name
  dns_name = "${var.name}.example."
}

module "subzones" {
  source = "../subzones"
  parent = google_dns_managed_zone.main.dns_name
}
