resource "google_service_account" "workloads" {
  project    = "demo"
  account_id = "airflow-workloads"
}

resource "google_project_iam_member" "workloads" {
  project = google_service_account.workloads.project
  role    = "roles/composer.worker"
  member  = google_service_account.workloads.member
}

resource "google_composer_environment" "workloads" {
  provider = stratiform
  name     = "workloads"

  config {
    node_config {
      service_account = google_service_account.workloads.email
    }

    software_config {
      image_version = "composer-2-airflow-2"
    }
  }

  depends_on = [google_project_iam_member.workloads]
}

# Give its host, cluster_ca_certificate and token to the Kubernetes or Helm provider.
ephemeral "stratiform_composer_gke_credentials" "workloads" {
  environment = google_composer_environment.workloads.id
}
