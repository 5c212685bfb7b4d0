resource "google_composer_environment" "workloads" {
  provider = stratiform
  name     = "workloads"

  config {
    software_config {
      image_version = "composer-2-airflow-2"
    }
  }
}

# Give its host, cluster_ca_certificate and token to the Kubernetes or Helm provider.
ephemeral "stratiform_composer_gke_credentials" "workloads" {
  environment = google_composer_environment.workloads.id
}
