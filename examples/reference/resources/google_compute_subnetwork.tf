resource "google_compute_network" "warehouse" {
  provider                = stratiform
  name                    = "warehouse"
  auto_create_subnetworks = false
}

resource "google_compute_subnetwork" "warehouse" {
  provider                 = stratiform
  name                     = "warehouse"
  region                   = "us-central1"
  network                  = google_compute_network.warehouse.id
  ip_cidr_range            = "10.50.0.0/20"
  private_ip_google_access = true

  secondary_ip_range {
    range_name    = "pods"
    ip_cidr_range = "10.52.0.0/14"
  }
}
