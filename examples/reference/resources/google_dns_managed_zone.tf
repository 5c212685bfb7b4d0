resource "google_dns_managed_zone" "internal" {
  provider   = stratiform
  name       = "internal"
  dns_name   = "internal.example."
  visibility = "private"

  private_visibility_config {
    networks {
      network_url = "default"
    }
  }
}
