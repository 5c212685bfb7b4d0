resource "google_service_account" "pipelines" {
  project    = "demo"
  account_id = "airflow-pipelines"
}

resource "google_project_iam_member" "pipelines" {
  project = google_service_account.pipelines.project
  role    = "roles/composer.worker"
  member  = google_service_account.pipelines.member
}

resource "google_composer_environment" "pipelines" {
  provider = stratiform
  name     = "pipelines"
  region   = "us-central1"

  config {
    environment_size = "ENVIRONMENT_SIZE_SMALL"

    node_config {
      service_account = google_service_account.pipelines.email
    }

    software_config {
      image_version = "composer-2-airflow-2"
      pypi_packages = { humanize = ">=4" }
    }
  }

  depends_on = [google_project_iam_member.pipelines]
}

output "pipelines_kubernetes_endpoint" {
  value = google_composer_environment.pipelines.gke_endpoint
}
