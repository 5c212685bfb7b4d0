terraform {
  required_version = ">= 1.3"

  required_providers {
    google = {
      source  = "hashicorp/google"
      version = ">= 5.36, < 8"
    }
    stratiform = {
      source  = "terraform.local/stratiform/stratiform"
      version = ">= 0.1"
    }
  }
}
