terraform {
  required_providers {
    google-beta = { source = "registry.terraform.io/hashicorp/google-beta" }
  }
}

variable "parent" {}

resource "google_dns_managed_zone" "child" {
  provider = google-beta
  for_each = toset(["a"])

  name     = "${each.key}-${split(".", var.parent)[0]}"
  dns_name = "${each.key}.${var.parent}"
}
