resource "google_compute_instance_template" "bastion" {
  provider     = stratiform
  name_prefix  = "bastion-"
  machine_type = "e2-small"

  disk {
    source_image = "debian-cloud/debian-12"
  }

  network_interface {
    network = "default"
  }
}

resource "google_compute_instance_from_template" "bastion" {
  provider                 = stratiform
  name                     = "bastion"
  zone                     = "us-central1-a"
  source_instance_template = google_compute_instance_template.bastion.self_link_unique
}

data "google_compute_instance" "bastion" {
  provider  = stratiform
  self_link = google_compute_instance_from_template.bastion.self_link
}

output "bastion_address" {
  value = data.google_compute_instance.bastion.network_interface[0].network_ip
}
