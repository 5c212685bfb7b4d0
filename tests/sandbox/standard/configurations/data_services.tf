variable "edited" {
  default = false
}

locals {
  member = var.edited ? "user:second@example.com" : "user:first@example.com"
  labels = var.edited ? { stage = "two" } : { stage = "one", gone = "soon" }
  columns = [
    { name = "day", type = "DATE", mode = "REQUIRED" },
    { name = "total", type = "INT64" },
  ]
}

# KMS

resource "google_kms_key_ring" "main" {
  name     = "main"
  location = "us-central1"
}

resource "google_kms_crypto_key" "main" {
  name            = "main"
  key_ring        = google_kms_key_ring.main.id
  rotation_period = var.edited ? "172800s" : "86400s"
  labels          = local.labels
}

resource "google_kms_crypto_key" "signing" {
  name     = "signing"
  key_ring = google_kms_key_ring.main.id
  purpose  = "ASYMMETRIC_SIGN"

  version_template {
    algorithm = "EC_SIGN_P256_SHA256"
  }
}

resource "google_kms_crypto_key_version" "second" {
  crypto_key = google_kms_crypto_key.main.id
  state      = var.edited ? "DISABLED" : "ENABLED"
}

resource "google_kms_key_ring_iam_member" "main" {
  key_ring_id = google_kms_key_ring.main.id
  role        = "roles/cloudkms.viewer"
  member      = local.member
}

data "google_bigquery_default_service_account" "main" {}

resource "google_kms_crypto_key_iam_binding" "main" {
  crypto_key_id = google_kms_crypto_key.main.id
  role          = "roles/cloudkms.cryptoKeyEncrypterDecrypter"
  members       = [local.member, data.google_bigquery_default_service_account.main.member]
}

# BigQuery

resource "google_bigquery_dataset" "sales" {
  dataset_id                  = "sales"
  location                    = "us-central1"
  description                 = var.edited ? "Orders and refunds" : "Orders"
  default_table_expiration_ms = var.edited ? null : 86400000
  labels                      = local.labels

  default_encryption_configuration {
    kms_key_name = google_kms_crypto_key.main.id
  }
}

resource "google_bigquery_dataset_iam_member" "sales" {
  dataset_id = google_bigquery_dataset.sales.dataset_id
  role       = "roles/bigquery.dataViewer"
  member     = local.member
}

resource "google_bigquery_dataset" "reports" {
  dataset_id = "reports"
}

resource "google_bigquery_dataset_access" "reports" {
  dataset_id     = google_bigquery_dataset.reports.dataset_id
  role           = "roles/bigquery.dataEditor"
  group_by_email = var.edited ? "finance@example.com" : "sales@example.com"
}

resource "google_bigquery_dataset" "private" {
  dataset_id = "private"
  location   = "EU"

  access {
    role          = "OWNER"
    user_by_email = trimprefix(local.member, "user:")
  }
}

resource "google_bigquery_table" "orders" {
  dataset_id          = google_bigquery_dataset.sales.dataset_id
  table_id            = "orders"
  schema              = jsonencode(concat(local.columns, [for name in ["refund"] : { name = name, type = "BOOL" } if var.edited]))
  clustering          = ["total"]
  labels              = local.labels
  deletion_protection = false

  time_partitioning {
    type  = "DAY"
    field = "day"
  }

  encryption_configuration {
    kms_key_name = google_kms_crypto_key.main.id
  }
}

resource "google_bigquery_table" "totals" {
  dataset_id          = google_bigquery_dataset.reports.dataset_id
  table_id            = "totals"
  deletion_protection = false

  view {
    query          = "SELECT ${var.edited ? "day, total" : "total"} FROM sales.orders"
    use_legacy_sql = false
  }
}

resource "google_bigquery_table_iam_member" "orders" {
  dataset_id = google_bigquery_table.orders.dataset_id
  table_id   = google_bigquery_table.orders.table_id
  role       = "roles/bigquery.dataViewer"
  member     = local.member
}

resource "google_bigquery_routine" "rounded" {
  dataset_id      = google_bigquery_dataset.sales.dataset_id
  routine_id      = "rounded"
  routine_type    = "SCALAR_FUNCTION"
  language        = "SQL"
  definition_body = var.edited ? "CEIL(total)" : "FLOOR(total)"

  arguments {
    name      = "total"
    data_type = jsonencode({ typeKind = "FLOAT64" })
  }
}

resource "google_bigquery_row_access_policy" "small" {
  dataset_id       = google_bigquery_table.orders.dataset_id
  table_id         = google_bigquery_table.orders.table_id
  policy_id        = "small"
  filter_predicate = var.edited ? "total < 20" : "total < 10"
  grantees         = [local.member]
}

# Pub/Sub

resource "google_pubsub_topic" "events" {
  name                       = "events"
  kms_key_name               = "projects/other/locations/us-central1/keyRings/theirs/cryptoKeys/theirs"
  message_retention_duration = var.edited ? "7200s" : null
  labels                     = local.labels
}

resource "google_pubsub_subscription" "plain" {
  name  = "plain"
  topic = google_pubsub_topic.events.name
}

resource "google_pubsub_subscription" "pushed" {
  name                 = "pushed"
  topic                = google_pubsub_topic.events.id
  ack_deadline_seconds = var.edited ? 60 : 20
  filter               = "attributes.kind = \"order\""

  expiration_policy {
    ttl = ""
  }

  retry_policy {
    minimum_backoff = "5s"
  }

  push_config {
    push_endpoint = "https://example.com/${var.edited ? "v2" : "v1"}"
  }
}

resource "google_pubsub_topic_iam_member" "events" {
  topic  = google_pubsub_topic.events.name
  role   = "roles/pubsub.publisher"
  member = local.member
}

resource "google_pubsub_subscription_iam_member" "plain" {
  subscription = google_pubsub_subscription.plain.name
  role         = "roles/pubsub.subscriber"
  member       = local.member
}

# Secret Manager

resource "google_secret_manager_secret" "password" {
  secret_id = "password"
  labels    = local.labels
  ttl       = "86400s"

  replication {
    auto {}
  }
}

resource "google_secret_manager_secret_version" "password" {
  secret      = google_secret_manager_secret.password.id
  secret_data = var.edited ? "correct horse" : "hunter2"
}

resource "google_secret_manager_secret_iam_member" "password" {
  secret_id = google_secret_manager_secret.password.id
  role      = "roles/secretmanager.secretAccessor"
  member    = local.member

  condition {
    title      = "For now"
    expression = "request.time < timestamp(\"2040-01-01T00:00:00Z\")"
  }
}

resource "google_secret_manager_regional_secret" "token" {
  secret_id = "token"
  location  = "us-central1"
  labels    = local.labels
}

resource "google_secret_manager_regional_secret_version" "token" {
  secret      = google_secret_manager_regional_secret.token.id
  secret_data = "regional"
  enabled     = !var.edited
}

resource "google_secret_manager_regional_secret_iam_member" "token" {
  secret_id = google_secret_manager_regional_secret.token.secret_id
  location  = "us-central1"
  role      = "roles/secretmanager.secretAccessor"
  member    = local.member
}

data "google_secret_manager_secret_version" "password" {
  secret     = google_secret_manager_secret.password.secret_id
  depends_on = [google_secret_manager_secret_version.password]
}

output "password" {
  value = nonsensitive(data.google_secret_manager_secret_version.password.secret_data)
}

# Dataproc Metastore

resource "google_dataproc_metastore_service" "hive" {
  service_id = "hive"
  location   = "us-central1"
  port       = var.edited ? 9080 : null
  labels     = local.labels

  hive_metastore_config {
    version          = "3.1.2"
    config_overrides = { "hive.metastore.schema.verification" = tostring(var.edited) }
  }
}

resource "google_dataproc_metastore_federation" "all" {
  federation_id = "all"
  location      = "us-central1"
  version       = "3.1.2"
  labels        = local.labels

  backend_metastores {
    rank           = "1"
    name           = google_dataproc_metastore_service.hive.id
    metastore_type = "DATAPROC_METASTORE"
  }
}

resource "google_dataproc_metastore_service_iam_member" "hive" {
  service_id = google_dataproc_metastore_service.hive.service_id
  location   = "us-central1"
  role       = "roles/metastore.metadataViewer"
  member     = local.member
}

resource "google_dataproc_metastore_federation_iam_member" "all" {
  federation_id = google_dataproc_metastore_federation.all.federation_id
  location      = "us-central1"
  role          = "roles/metastore.federationAccessor"
  member        = local.member
}

resource "google_dataproc_metastore_database_iam_member" "sales" {
  service_id = google_dataproc_metastore_service.hive.service_id
  location   = "us-central1"
  database   = "sales"
  role       = "roles/metastore.metadataViewer"
  member     = local.member
}

resource "google_dataproc_metastore_table_iam_member" "orders" {
  service_id  = google_dataproc_metastore_service.hive.service_id
  location    = "us-central1"
  database_id = "sales"
  table       = "orders"
  role        = "roles/metastore.metadataEditor"
  member      = local.member
}

# Monitoring

resource "google_monitoring_notification_channel" "mail" {
  display_name = "On call"
  type         = "email"
  labels       = { email_address = trimprefix(local.member, "user:") }
}

resource "google_monitoring_notification_channel" "chat" {
  display_name = var.edited ? "Data team" : "Data"
  type         = "slack"
  labels       = { channel_name = "#data" }

  sensitive_labels {
    auth_token = "chat-token"
  }
}

resource "google_monitoring_uptime_check_config" "airflow" {
  display_name = "Airflow"
  timeout      = var.edited ? "20s" : "10s"

  http_check {
    use_ssl = true
    headers = { Authorization = "probe-token" }

    auth_info {
      username = "probe"
      password = "probe-password"
    }
  }

  monitored_resource {
    type   = "uptime_url"
    labels = { project_id = "demo", host = "airflow.example.com" }
  }
}

resource "google_monitoring_alert_policy" "memory" {
  display_name          = "YARN memory"
  combiner              = "OR"
  enabled               = !var.edited
  notification_channels = [google_monitoring_notification_channel.mail.name]

  conditions {
    display_name = "Pending memory"

    condition_threshold {
      filter          = "resource.type = \"cloud_dataproc_cluster\" AND metric.type = \"dataproc.googleapis.com/cluster/yarn/pending_memory_size\""
      comparison      = "COMPARISON_GT"
      threshold_value = var.edited ? 200 : 100
      duration        = "300s"
    }
  }
}
