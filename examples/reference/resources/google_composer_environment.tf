resource "google_composer_environment" "pipelines" {
  provider = stratiform
  name     = "pipelines"
  region   = "us-central1"

  config {
    environment_size = "ENVIRONMENT_SIZE_SMALL"

    software_config {
      image_version = "composer-2-airflow-2"
      pypi_packages = { humanize = ">=4" }
    }
  }
}

output "pipelines_kubernetes_endpoint" {
  value = google_composer_environment.pipelines.gke_endpoint
}
