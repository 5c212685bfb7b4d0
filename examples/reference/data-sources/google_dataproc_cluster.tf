resource "google_dataproc_cluster" "shared" {
  provider = stratiform
  name     = "shared"
  region   = "us-central1"
}

data "google_dataproc_cluster" "shared" {
  provider = stratiform
  name     = google_dataproc_cluster.shared.name
  region   = "us-central1"
}

output "shared_addresses" {
  value = { for name, node in data.google_dataproc_cluster.shared.nodes : name => node.internal_ip }
}
