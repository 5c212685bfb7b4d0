terraform {
  required_version = ">= 1.3"

  required_providers {
    stratiform = {
      source  = "terraform.local/stratiform/stratiform"
      version = ">= 0.1"
    }
  }
}
