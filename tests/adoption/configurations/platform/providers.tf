terraform {
  required_providers {
    google      = { source = "registry.terraform.io/hashicorp/google" }
    google-beta = { source = "registry.terraform.io/hashicorp/google-beta" }
  }
}

variable "project" {
  type = string
}

variable "team" {
  type = string
}

provider "google" {
  project       = var.project
  region        = "us-central1"
  poll_interval = "20ms"

  default_labels = {
    team = lower(var.team) # Finance reads this.
  }
}

provider "google" {
  alias         = "west"
  project       = var.project
  region        = "us-west1"
  poll_interval = "20ms"
}

provider "google-beta" {
  project        = var.project
  default_labels = { api = "beta" }
  poll_interval  = "20ms"
}
