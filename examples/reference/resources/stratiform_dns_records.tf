resource "google_dns_managed_zone" "hosts" {
  provider = stratiform
  name     = "hosts"
  dns_name = "hosts.example."
}

resource "stratiform_dns_records" "hosts" {
  managed_zone = google_dns_managed_zone.hosts.name
  type         = "A"
  ttl          = 60

  # The whole map, keys included, may be unknown until apply.
  records = {
    "db.hosts.example."  = ["192.0.2.20"]
    "web.hosts.example." = ["192.0.2.21", "192.0.2.22"]
  }
}
