resource "google_compute_instance_template" "gateway" {
  provider     = stratiform
  name_prefix  = "gateway-"
  machine_type = "e2-standard-2"
  metadata     = { role = "gateway" }

  disk {
    source_image = "debian-cloud/debian-12"
  }

  network_interface {
    network = "default"
    access_config {}
  }
}

resource "google_compute_instance_from_template" "gateway" {
  provider                 = stratiform
  name                     = "gateway"
  zone                     = "us-central1-a"
  source_instance_template = google_compute_instance_template.gateway.self_link_unique
  merge_with_template      = true
  metadata                 = { startup-script = "echo ready" }

  network_interface {
    external_ip = false
  }
}
