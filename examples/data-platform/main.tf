resource "google_dataproc_cluster" "platform" {
  provider = stratiform
  name     = "platform"
  region   = var.region

  cluster_config {
    staging_bucket = google_storage_bucket.platform.name
    temp_bucket    = google_storage_bucket.platform.name

    gce_cluster_config {
      subnetwork       = google_compute_subnetwork.platform.id
      internal_ip_only = true
      service_account  = google_service_account.platform.email
    }

    software_config {
      image_version = "2.2"
    }

    metastore_config {
      dataproc_metastore_service = google_dataproc_metastore_service.platform.id
    }

    master_config {
      machine_type = "n2-standard-2"
    }

    worker_config {
      machine_type  = "n2-standard-2"
      num_instances = var.workers
    }

    secondary_worker_config {
      num_instances  = 1
      preemptibility = "SPOT"
    }

    initialization_action {
      script = "gs://${google_storage_bucket_object.setup.bucket}/${google_storage_bucket_object.setup.name}"
    }
  }

  depends_on = [
    google_compute_firewall.internal,
    google_compute_router_nat.platform,
    google_project_iam_member.platform,
    google_storage_bucket_iam_member.platform,
  ]
}

resource "stratiform_dns_records" "nodes" {
  managed_zone = google_dns_managed_zone.platform.name
  type         = "A"
  ttl          = 60
  records = {
    for name, node in google_dataproc_cluster.platform.nodes :
    "${name}.${google_dns_managed_zone.platform.dns_name}" => [node.internal_ip]
  }
}

resource "google_composer_environment" "platform" {
  provider = stratiform
  name     = "platform"

  config {
    software_config {
      image_version = "composer-3-airflow-2"
      env_variables = { DATAPROC_CLUSTER = google_dataproc_cluster.platform.name }
    }

    node_config {
      network         = google_compute_network.platform.id
      subnetwork      = google_compute_subnetwork.platform.id
      service_account = google_service_account.platform.email
    }
  }
}

output "records" {
  value = stratiform_dns_records.nodes.records
}

output "airflow_uri" {
  value = google_composer_environment.platform.config[0].airflow_uri
}
