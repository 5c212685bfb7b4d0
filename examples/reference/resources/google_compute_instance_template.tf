resource "google_compute_instance_template" "batch_worker" {
  provider     = stratiform
  name_prefix  = "batch-worker-"
  machine_type = "e2-standard-4"

  disk {
    source_image = "debian-cloud/debian-12"
    disk_size_gb = 50
  }

  network_interface {
    network = "default"
  }

  lifecycle {
    create_before_destroy = true
  }
}
