resource "google_compute_network" "analytics" {
  provider                = stratiform
  name                    = "analytics"
  auto_create_subnetworks = false
  routing_mode            = "GLOBAL"
}
