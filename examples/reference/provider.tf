terraform {
  required_providers {
    stratiform = { source = "terraform.local/stratiform/stratiform" }
  }
}

provider "stratiform" {
  project = "demo"
  region  = "us-central1"
  zone    = "us-central1-a"
}
