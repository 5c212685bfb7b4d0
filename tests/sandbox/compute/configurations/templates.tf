variable "edited" {
  default = false
}

resource "google_compute_network" "all" {
  count                   = 2
  name                    = "net-${count.index + 1}"
  auto_create_subnetworks = false
}

resource "google_compute_subnetwork" "all" {
  count         = 2
  name          = "sub-${count.index + 1}"
  network       = google_compute_network.all[count.index].id
  ip_cidr_range = "10.${count.index + 1}.0.0/24"
}

# hashicorp/google cannot stop a VM that has a local SSD, so the VM that must stop has a template without one.
resource "google_compute_instance_template" "gpu" {
  for_each     = { local-ssd = 1, plain = 0 }
  name         = "gpu-${each.key}"
  machine_type = "n1-standard-4"
  labels       = { from = "template" }
  tags         = ["web"]
  metadata     = { role = "worker" }

  disk {
    source_image = "debian-cloud/debian-12"
  }
  disk {
    disk_size_gb = 50
    disk_type    = "pd-ssd"
  }
  dynamic "disk" {
    for_each = range(each.value)
    content {
      type         = "SCRATCH"
      disk_type    = "local-ssd"
      disk_size_gb = 375
      interface    = "NVME"
    }
  }
  guest_accelerator {
    type  = "nvidia-tesla-t4"
    count = 1
  }
  scheduling {
    on_host_maintenance = "TERMINATE"
  }
  service_account {
    scopes = ["cloud-platform"]
  }
  network_interface {
    subnetwork = google_compute_subnetwork.all[0].id
    access_config {}
  }
  network_interface {
    subnetwork = google_compute_subnetwork.all[1].id
  }
}

resource "google_compute_region_instance_template" "small" {
  name         = "small"
  machine_type = "e2-custom-2-4096"
  disk {
    source_image = "debian-12"
  }
  network_interface {
    network = "default"
  }
}

resource "google_compute_instance_from_template" "inherits" {
  name                     = "inherits"
  source_instance_template = google_compute_instance_template.gpu["local-ssd"].self_link_unique

  depends_on = [google_compute_subnetwork.all]
}

resource "google_compute_instance_from_template" "overrides" {
  name                      = "overrides"
  source_instance_template  = google_compute_instance_template.gpu["plain"].id
  allow_stopping_for_update = true
  network_interface {
    subnetwork = google_compute_subnetwork.all[var.edited ? 1 : 0].id
  }
}

resource "google_compute_instance_from_template" "regional" {
  name                     = "regional"
  source_instance_template = google_compute_region_instance_template.small.id
  desired_status           = var.edited ? "SUSPENDED" : "RUNNING"
}

resource "google_compute_instance_group_manager" "members" {
  name               = "members"
  base_instance_name = "member"
  target_size        = var.edited ? 1 : 2
  version {
    instance_template = google_compute_region_instance_template.small.id
  }
}
