data "google_compute_zones" "up" {
  provider = stratiform
  region   = "us-central1"
  status   = "UP"
}
