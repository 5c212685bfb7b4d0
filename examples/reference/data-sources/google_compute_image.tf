data "google_compute_image" "debian" {
  provider = stratiform
  project  = "debian-cloud"
  family   = "debian-12"
}
