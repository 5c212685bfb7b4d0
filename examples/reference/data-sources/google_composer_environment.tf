resource "google_service_account" "reports" {
  project    = "demo"
  account_id = "airflow-reports"
}

resource "google_project_iam_member" "reports" {
  project = google_service_account.reports.project
  role    = "roles/composer.worker"
  member  = google_service_account.reports.member
}

resource "google_composer_environment" "reports" {
  provider = stratiform
  name     = "reports"

  config {
    node_config {
      service_account = google_service_account.reports.email
    }

    software_config {
      image_version = "composer-2-airflow-2"
    }
  }

  depends_on = [google_project_iam_member.reports]
}

data "google_composer_environment" "reports" {
  provider = stratiform
  name     = google_composer_environment.reports.name
}

output "reports_cluster" {
  value = data.google_composer_environment.reports.gke_id
}
