resource "google_dns_managed_zone" "shop" {
  provider = stratiform
  name     = "shop"
  dns_name = "shop.example."
}

resource "google_dns_record_set" "www" {
  provider     = stratiform
  managed_zone = google_dns_managed_zone.shop.name
  name         = "www.${google_dns_managed_zone.shop.dns_name}"
  type         = "A"
  ttl          = 300
  rrdatas      = ["192.0.2.10", "192.0.2.11"]
}
