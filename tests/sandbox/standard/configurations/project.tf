resource "google_project" "data" {
  project_id          = "data-project"
  name                = var.edited ? "Data platform" : "Data"
  org_id              = "1234"
  billing_account     = var.edited ? "222222-222222-222222" : "111111-111111-111111"
  labels              = { edited = var.edited }
  auto_create_network = false
  deletion_policy     = "DELETE"
}

resource "google_billing_project_info" "other" {
  project         = "other-project"
  billing_account = var.edited ? "222222-222222-222222" : "111111-111111-111111"
}

resource "google_organization_iam_member" "viewer" {
  org_id = "1234"
  role   = "roles/viewer"
  member = local.member
}

resource "google_folder_iam_member" "viewer" {
  folder = "folders/5678"
  role   = "roles/viewer"
  member = local.member
}

resource "google_billing_account_iam_member" "user" {
  billing_account_id = "111111-111111-111111"
  role               = "roles/billing.user"
  member             = local.member
}

# Tags

resource "google_tags_tag_key" "stage" {
  parent      = "projects/demo"
  short_name  = "stage"
  description = var.edited ? "Where it runs" : "Stage"
}

resource "google_tags_tag_value" "live" {
  parent      = google_tags_tag_key.stage.id
  short_name  = "live"
  description = var.edited ? "Serves customers" : "Live"
}

resource "google_tags_tag_binding" "project" {
  parent    = "//cloudresourcemanager.googleapis.com/projects/${google_project.data.number}"
  tag_value = google_tags_tag_value.live.id
}

resource "google_tags_location_tag_binding" "bucket" {
  parent    = "//storage.googleapis.com/projects/_/buckets/lake"
  location  = "us-central1"
  tag_value = google_tags_tag_value.live.id
}

resource "google_tags_tag_key_iam_member" "stage" {
  tag_key = google_tags_tag_key.stage.name
  role    = "roles/resourcemanager.tagViewer"
  member  = local.member
}

resource "google_tags_tag_value_iam_member" "live" {
  tag_value = google_tags_tag_value.live.name
  role      = "roles/resourcemanager.tagUser"
  member    = local.member
}

# Private services access and DNS

resource "google_compute_network" "main" {
  name                    = "main"
  auto_create_subnetworks = false
}

resource "google_compute_global_address" "services" {
  count         = 2
  name          = "services-${count.index}"
  purpose       = "VPC_PEERING"
  address_type  = "INTERNAL"
  prefix_length = 20
  network       = google_compute_network.main.id
}

resource "google_service_networking_connection" "main" {
  network                 = google_compute_network.main.id
  service                 = "servicenetworking.googleapis.com"
  reserved_peering_ranges = slice(google_compute_global_address.services[*].name, 0, var.edited ? 2 : 1)
}

resource "google_dns_policy" "main" {
  name                      = "main"
  enable_inbound_forwarding = true
  enable_logging            = var.edited

  alternative_name_server_config {
    target_name_servers {
      ipv4_address = var.edited ? "172.16.1.20" : "172.16.1.10"
    }
  }

  networks {
    network_url = google_compute_network.main.id
  }
}

resource "google_dns_managed_zone" "main" {
  name     = "main"
  dns_name = "example.com."
}

resource "google_dns_managed_zone_iam_member" "main" {
  managed_zone = google_dns_managed_zone.main.name
  role         = "roles/dns.reader"
  member       = local.member
}

# Dataproc's IAM policies

resource "google_dataproc_autoscaling_policy" "main" {
  policy_id = "main"
  location  = "us-central1"

  worker_config {
    max_instances = 3
  }

  basic_algorithm {
    yarn_config {
      graceful_decommission_timeout = "30s"
      scale_up_factor               = 0.5
      scale_down_factor             = 0.5
    }
  }
}

resource "google_dataproc_autoscaling_policy_iam_member" "main" {
  policy_id = google_dataproc_autoscaling_policy.main.policy_id
  location  = "us-central1"
  role      = "roles/viewer"
  member    = local.member
}

resource "google_dataproc_cluster" "etl" {
  name   = "etl"
  region = "us-central1"

  cluster_config {
    gce_cluster_config {
      internal_ip_only = true
    }

    metastore_config {
      dataproc_metastore_service = google_dataproc_metastore_service.hive.name
    }
  }
}

resource "google_dataproc_cluster_iam_member" "etl" {
  cluster = google_dataproc_cluster.etl.name
  role    = "roles/dataproc.editor"
  member  = local.member
}

resource "google_dataproc_job" "report" {
  region       = "us-central1"
  force_delete = true

  reference {
    job_id = "report"
  }

  placement {
    cluster_name = google_dataproc_cluster.etl.name
  }

  sparksql_config {
    query_list = ["SELECT 1"]
  }
}

resource "google_dataproc_job_iam_member" "report" {
  job_id = google_dataproc_job.report.reference[0].job_id
  role   = "roles/dataproc.viewer"
  member = local.member
}
