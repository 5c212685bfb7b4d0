terraform {
  required_version = ">= 1.3"

  required_providers {
    google = {
      source  = "hashicorp/google"
      version = "~> 7.33"
    }
    stratiform = {
      source  = "terraform.local/stratiform/stratiform"
      version = ">= 0.1"
    }
  }
}

variable "project" {
  description = "The project to make everything in."
  type        = string
  default     = "demo"
}

locals {
  region = "us-central1"
  ranges = {
    front   = "10.10.0.0/24"
    back    = "10.20.0.0/24"
    storage = "10.30.0.0/24"
    staging = "10.40.0.0/24"
  }
}

provider "google" {
  project = var.project
  region  = local.region
}

provider "stratiform" {
  project = var.project
  region  = local.region
}

resource "google_compute_network" "this" {
  provider = stratiform
  for_each = local.ranges

  name                    = "multi-nic-${each.key}"
  auto_create_subnetworks = false
}

resource "google_compute_subnetwork" "this" {
  provider = stratiform
  for_each = local.ranges

  name          = "multi-nic-${each.key}"
  network       = google_compute_network.this[each.key].id
  ip_cidr_range = each.value
}

# Three interfaces, the first with an external address.
module "template" {
  source = "../../modules/instance_template"

  project_id             = var.project
  region                 = local.region
  name_prefix            = "multi-nic"
  machine_type           = "n2-standard-4"
  source_image_project   = "debian-cloud"
  source_image_family    = "debian-12"
  disk_size_gb           = 10
  create_service_account = false

  subnetwork    = google_compute_subnetwork.this["front"].id
  access_config = [{}]
  additional_networks = [
    { subnetwork = google_compute_subnetwork.this["back"].id },
    { subnetwork = google_compute_subnetwork.this["storage"].id },
  ]
}

# A fixed address on the first interface. All else comes from the template.
module "router" {
  source = "../../modules/compute_instance"

  project_id        = var.project
  region            = local.region
  hostname          = "router"
  instance_template = module.template.self_link_unique
  static_ips        = ["10.10.0.10"]
}

# The same template with its first interface on another network, and with no external address.
module "staging" {
  source = "../../modules/compute_instance"

  project_id        = var.project
  region            = local.region
  hostname          = "staging"
  instance_template = module.template.self_link_unique
  subnetwork        = google_compute_subnetwork.this["staging"].id
  external_ip       = false
}

output "addresses" {
  description = "Each VM's internal addresses, in the order of its interfaces."
  value = {
    router  = nonsensitive(module.router.instances_details[0].network_interface[*].network_ip)
    staging = nonsensitive(module.staging.instances_details[0].network_interface[*].network_ip)
  }
}
