"""Stand-ins for terraform-google-vm's two modules: the same addresses and settings, on hashicorp/google."""

REQUIRED = (
    'terraform {\n  required_providers {\n    google = { source = "registry.terraform.io/hashicorp/google" }\n  }\n}\n'
)

TEMPLATE = """
variable "project_id" {}
variable "region" {}
variable "name_prefix" {}
variable "machine_type" {}
variable "subnetwork" {}
variable "access_config" {}
variable "additional_networks" {}
variable "labels" {}
variable "startup_script" {}
variable "service_account" {}

resource "google_compute_instance_template" "tpl" {
  project                 = var.project_id
  region                  = var.region
  name_prefix             = "${var.name_prefix}-"
  machine_type            = var.machine_type
  labels                  = var.labels
  metadata_startup_script = var.startup_script
  description             = ""
  can_ip_forward          = "false"
  metadata                = {}
  tags                    = []
  resource_policies       = []
  disk {
    boot         = true
    auto_delete  = true
    source_image = "rocky-linux-cloud/rocky-linux-9-optimized-gcp"
    disk_size_gb = 100
    disk_type    = "pd-standard"
    type         = "PERSISTENT"
  }
  dynamic "network_interface" {
    for_each = concat([var.subnetwork], var.additional_networks[*].subnetwork)
    content {
      network            = ""
      subnetwork         = network_interface.value
      subnetwork_project = ""
      dynamic "access_config" {
        for_each = network_interface.key == 0 ? var.access_config : []
        content { network_tier = access_config.value.network_tier }
      }
    }
  }
  service_account {
    email  = var.service_account.email
    scopes = ["cloud-platform"]
  }
  scheduling {
    automatic_restart   = true
    on_host_maintenance = "MIGRATE"
    preemptible         = false
  }
  advanced_machine_features { enable_nested_virtualization = false }
  confidential_instance_config { enable_confidential_compute = false }
  network_performance_config { total_egress_bandwidth_tier = "DEFAULT" }
  lifecycle { create_before_destroy = true }
}

output "self_link_unique" { value = google_compute_instance_template.tpl.self_link_unique }
"""

INSTANCE = """
variable "project_id" {}
variable "hostname" {}
variable "instance_template" {}
variable "subnetwork" { default = "" }
variable "static_ips" { default = [] }
variable "labels" { default = null }

data "google_compute_zones" "available" {}

resource "google_compute_instance_from_template" "compute_instance" {
  count                    = 1
  name                     = "${var.hostname}-001"
  project                  = var.project_id
  zone                     = data.google_compute_zones.available.names[0]
  source_instance_template = var.instance_template
  deletion_protection      = false
  resource_policies        = []
  labels                   = var.labels
  params {}
  dynamic "network_interface" {
    for_each = compact([var.subnetwork])
    content {
      network            = ""
      subnetwork         = var.subnetwork
      subnetwork_project = ""
      network_ip         = concat(var.static_ips, [""])[0]
    }
  }
}
"""


def write(directory):
    for name, body in {"instance_template": TEMPLATE, "compute_instance": INSTANCE}.items():
        (directory / name).mkdir(parents=True)
        (directory / name / "main.tf").write_text(REQUIRED + body)
    return directory
