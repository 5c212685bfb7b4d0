resource "google_compute_network" "platform" {
  name                    = "platform"
  auto_create_subnetworks = false
}

resource "google_compute_subnetwork" "platform" {
  name                     = "platform"
  network                  = google_compute_network.platform.id
  ip_cidr_range            = "10.20.0.0/20"
  private_ip_google_access = true
}

# The nodes have no external addresses, so they reach package mirrors through NAT.
resource "google_compute_router" "platform" {
  name    = "platform"
  network = google_compute_network.platform.id
}

resource "google_compute_router_nat" "platform" {
  name                               = "platform"
  router                             = google_compute_router.platform.name
  nat_ip_allocate_option             = "AUTO_ONLY"
  source_subnetwork_ip_ranges_to_nat = "ALL_SUBNETWORKS_ALL_IP_RANGES"
}

resource "google_compute_firewall" "internal" {
  name          = "platform-internal"
  network       = google_compute_network.platform.id
  source_ranges = [google_compute_subnetwork.platform.ip_cidr_range]

  allow {
    protocol = "all"
  }
}

resource "google_dns_managed_zone" "platform" {
  name       = "platform"
  dns_name   = "data.internal."
  visibility = "private"

  private_visibility_config {
    networks {
      network_url = google_compute_network.platform.id
    }
  }
}
