data "google_client_config" "current" {
  provider = stratiform
}
