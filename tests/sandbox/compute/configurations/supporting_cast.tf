variable "edited" {
  default = false
}

data "google_project" "this" {}

data "google_compute_default_service_account" "this" {}

data "google_compute_network" "default" {
  name = "default"
}

data "google_compute_subnetwork" "default" {
  name = data.google_compute_network.default.name
}

data "google_compute_image" "debian" {
  project = "debian-cloud"
  family  = "debian-12"
}

resource "google_project_service" "apis" {
  for_each           = toset(["dataproc.googleapis.com", "dns.googleapis.com"])
  service            = each.key
  disable_on_destroy = true
}

resource "google_service_account" "worker" {
  account_id   = "worker"
  display_name = var.edited ? "Cluster nodes" : "Nodes"
}

resource "google_project_iam_member" "worker" {
  project = data.google_project.this.project_id
  role    = "roles/dataproc.worker"
  member  = "group:data@example.com"
}

resource "google_service_account_iam_member" "user" {
  service_account_id = data.google_compute_default_service_account.this.name
  role               = "roles/iam.serviceAccountUser"
  member             = "group:data@example.com"
}

resource "google_project_organization_policy" "serial_port" {
  project    = data.google_project.this.project_id
  constraint = "compute.disableSerialPortAccess"
  boolean_policy {
    enforced = var.edited
  }
}

resource "google_compute_network" "data" {
  name                            = "data"
  auto_create_subnetworks         = false
  delete_default_routes_on_create = true
  enable_ula_internal_ipv6        = var.edited
  mtu                             = var.edited ? 1500 : 1460
  routing_mode                    = var.edited ? "GLOBAL" : "REGIONAL"
  bgp_best_path_selection_mode    = "STANDARD"
  bgp_always_compare_med          = !var.edited
  delete_bgp_always_compare_med   = var.edited
}

resource "google_compute_subnetwork" "data" {
  name                     = "data"
  network                  = google_compute_network.data.id
  ip_cidr_range            = var.edited ? "10.0.0.0/22" : "10.0.0.0/24"
  private_ip_google_access = var.edited
  stack_type               = var.edited ? "IPV4_IPV6" : "IPV4_ONLY"
  ipv6_access_type         = var.edited ? "INTERNAL" : null

  secondary_ip_range {
    range_name    = "pods"
    ip_cidr_range = "10.4.0.0/16"
  }
  secondary_ip_range {
    range_name    = var.edited ? "new" : "old"
    ip_cidr_range = var.edited ? "10.6.0.0/24" : "10.5.0.0/24"
  }
  dynamic "log_config" {
    for_each = var.edited ? [1] : []
    content {
      flow_sampling = 0.25
    }
  }
}

resource "google_compute_route" "internet" {
  name             = "internet"
  network          = google_compute_network.data.name
  dest_range       = "0.0.0.0/0"
  next_hop_gateway = "default-internet-gateway"
}

resource "google_compute_firewall" "ssh" {
  name          = "ssh"
  network       = google_compute_network.data.name
  source_ranges = ["10.0.0.0/8"]
  target_tags   = var.edited ? [] : ["ssh"]
  allow {
    protocol = "tcp"
    ports    = var.edited ? ["22", "8088"] : ["22"]
  }
}

resource "google_compute_router" "edge" {
  name        = "edge"
  network     = google_compute_network.data.id
  description = var.edited ? "Egress" : null
}

resource "google_compute_address" "external" {
  for_each = toset(["nat", "vm"])
  name     = each.key
  labels   = { edited = var.edited }
}

resource "google_compute_router_nat" "edge" {
  name                               = "edge"
  router                             = google_compute_router.edge.name
  nat_ip_allocate_option             = "MANUAL_ONLY"
  nat_ips                            = [google_compute_address.external["nat"].self_link]
  source_subnetwork_ip_ranges_to_nat = "LIST_OF_SUBNETWORKS"
  min_ports_per_vm                   = var.edited ? 128 : 64
  subnetwork {
    name                    = google_compute_subnetwork.data.id
    source_ip_ranges_to_nat = ["ALL_IP_RANGES"]
  }
}

resource "google_compute_disk" "data" {
  name = "data"
  size = var.edited ? 30 : 20
}

resource "google_compute_instance" "plain" {
  name                      = "plain"
  machine_type              = var.edited ? "n2-standard-4" : "e2-medium"
  min_cpu_platform          = var.edited ? "Intel Ice Lake" : null
  allow_stopping_for_update = true
  description               = var.edited ? "Edited" : "New"
  can_ip_forward            = var.edited
  enable_display            = var.edited
  tags                      = var.edited ? ["ssh", "web"] : ["ssh"]
  labels                    = { edited = var.edited }
  metadata                  = { edited = var.edited }

  boot_disk {
    initialize_params {
      image  = data.google_compute_image.debian.self_link
      size   = var.edited ? 20 : 10
      labels = { edited = var.edited }
    }
  }
  dynamic "attached_disk" {
    for_each = var.edited ? [1] : []
    content {
      source = google_compute_disk.data.id
    }
  }
  network_interface {
    subnetwork = google_compute_subnetwork.data.id
    stack_type = var.edited ? "IPV4_IPV6" : "IPV4_ONLY"
    access_config {
      nat_ip = var.edited ? google_compute_address.external["vm"].address : null
    }
  }
  network_interface {
    network = data.google_compute_network.default.id
    alias_ip_range {
      ip_cidr_range = var.edited ? "/26" : "/24"
    }
  }
  scheduling {
    automatic_restart = !var.edited
  }
  service_account {
    scopes = [var.edited ? "cloud-platform" : "storage-ro"]
  }
  shielded_instance_config {
    enable_secure_boot = var.edited
  }
  advanced_machine_features {
    threads_per_core = var.edited ? 1 : 2
  }
}

output "project_number" {
  value = data.google_project.this.number
}

output "default_account" {
  value = data.google_compute_default_service_account.this.email
}

output "default_range" {
  value = data.google_compute_subnetwork.default.ip_cidr_range
}

output "image" {
  value = data.google_compute_image.debian.name
}
