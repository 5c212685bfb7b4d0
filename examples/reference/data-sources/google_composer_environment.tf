resource "google_composer_environment" "reports" {
  provider = stratiform
  name     = "reports"

  config {
    software_config {
      image_version = "composer-2-airflow-2"
    }
  }
}

data "google_composer_environment" "reports" {
  provider = stratiform
  name     = google_composer_environment.reports.name
}

output "reports_cluster" {
  value = data.google_composer_environment.reports.gke_id
}
