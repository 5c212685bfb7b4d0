resource "google_service_account" "platform" {
  account_id   = "data-platform"
  display_name = "Dataproc nodes and Airflow workers"
}

resource "google_project_iam_member" "platform" {
  for_each = toset(["roles/dataproc.worker", "roles/dataproc.editor", "roles/composer.worker"])

  project = var.project
  role    = each.value
  member  = google_service_account.platform.member
}

resource "google_storage_bucket" "platform" {
  name                        = "${var.project}-data-platform"
  location                    = var.region
  uniform_bucket_level_access = true
  force_destroy               = true
}

resource "google_storage_bucket_iam_member" "platform" {
  bucket = google_storage_bucket.platform.name
  role   = "roles/storage.objectAdmin"
  member = google_service_account.platform.member
}

resource "google_storage_bucket_object" "setup" {
  bucket = google_storage_bucket.platform.name
  name   = "init/setup.sh"
  source = "${path.module}/setup.sh"
}
