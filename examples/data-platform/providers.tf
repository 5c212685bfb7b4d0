# A whole data platform, on both providers. Try it without an account:
#
#   stratiform install && tofu init
#   stratiform sandbox run -- tofu test
#   stratiform sandbox run -- tofu apply

terraform {
  required_providers {
    google     = { source = "hashicorp/google", version = "~> 7.33" }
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

  # The default of 10 s would be most of a run in the sandbox.
  poll_interval = "500ms"
}

provider "stratiform" {
  project = var.project
  region  = var.region
}
