# A destroy leaves the key ring in Google Cloud, so each new platform needs a name that no earlier one had.
resource "terraform_data" "key_ring" {}

resource "google_kms_key_ring" "platform" {
  name     = "platform-${substr(terraform_data.key_ring.id, 0, 8)}"
  location = var.region
}

resource "google_kms_crypto_key" "warehouse" {
  name            = "warehouse"
  key_ring        = google_kms_key_ring.platform.id
  rotation_period = "7776000s"
}

data "google_bigquery_default_service_account" "platform" {}

resource "google_kms_crypto_key_iam_member" "bigquery" {
  crypto_key_id = google_kms_crypto_key.warehouse.id
  role          = "roles/cloudkms.cryptoKeyEncrypterDecrypter"
  member        = data.google_bigquery_default_service_account.platform.member
}

resource "google_bigquery_dataset" "warehouse" {
  dataset_id = "warehouse"
  location   = var.region

  default_encryption_configuration {
    kms_key_name = google_kms_crypto_key.warehouse.id
  }

  depends_on = [google_kms_crypto_key_iam_member.bigquery]
}

resource "google_bigquery_dataset_iam_member" "platform" {
  dataset_id = google_bigquery_dataset.warehouse.dataset_id
  role       = "roles/bigquery.dataEditor"
  member     = google_service_account.platform.member
}

resource "google_dataproc_metastore_service" "platform" {
  service_id = "platform"
  location   = var.region
  network    = google_compute_network.platform.id
  tier       = "DEVELOPER"

  hive_metastore_config {
    version = "3.1.2"
  }
}
