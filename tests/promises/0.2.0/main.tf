terraform {
  required_providers {
    stratiform = { source = "terraform.local/stratiform/stratiform" }
  }
}

provider "stratiform" {
  project = "demo"
  region  = "us-central1"
  zone    = "us-central1-a"

  poll_interval = "20ms"
}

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

    node_config {
      service_account = "airflow@demo.iam.gserviceaccount.com"
    }
  }
}

output "pipelines_kubernetes_endpoint" {
  value = google_composer_environment.pipelines.gke_endpoint
}

resource "google_compute_instance_template" "gateway" {
  provider     = stratiform
  name_prefix  = "gateway-"
  machine_type = "e2-standard-2"
  metadata     = { role = "gateway" }

  disk {
    source_image = "debian-cloud/debian-12"
  }

  network_interface {
    network = "default"
    access_config {}
  }
}

resource "google_compute_instance_from_template" "gateway" {
  provider                 = stratiform
  name                     = "gateway"
  zone                     = "us-central1-a"
  source_instance_template = google_compute_instance_template.gateway.self_link_unique
  merge_with_template      = true
  metadata                 = { startup-script = "echo ready" }

  network_interface {
    external_ip = false
  }
}

resource "google_compute_instance_template" "batch_worker" {
  provider     = stratiform
  name_prefix  = "batch-worker-"
  machine_type = "e2-standard-4"

  disk {
    source_image = "debian-cloud/debian-12"
    disk_size_gb = 50
  }

  network_interface {
    network = "default"
  }

  lifecycle {
    create_before_destroy = true
  }
}

resource "google_compute_network" "analytics" {
  provider                = stratiform
  name                    = "analytics"
  auto_create_subnetworks = false
  routing_mode            = "GLOBAL"
}

resource "google_compute_network" "warehouse" {
  provider                = stratiform
  name                    = "warehouse"
  auto_create_subnetworks = false
}

resource "google_compute_subnetwork" "warehouse" {
  provider                 = stratiform
  name                     = "warehouse"
  region                   = "us-central1"
  network                  = google_compute_network.warehouse.id
  ip_cidr_range            = "10.50.0.0/20"
  private_ip_google_access = true

  secondary_ip_range {
    range_name    = "pods"
    ip_cidr_range = "10.52.0.0/14"
  }
}

resource "google_dataproc_autoscaling_policy" "bursty" {
  provider  = stratiform
  policy_id = "bursty"
  location  = "us-central1"

  worker_config {
    max_instances = 10
  }

  basic_algorithm {
    yarn_config {
      graceful_decommission_timeout = "30s"
      scale_up_factor               = 0.5
      scale_down_factor             = 0.5
    }
  }
}

resource "google_dataproc_cluster" "reports" {
  provider = stratiform
  name     = "reports"
  region   = "us-central1"

  cluster_config {
    worker_config {
      num_instances = 3
    }

    secondary_worker_config {
      num_instances  = 2
      preemptibility = "NON_PREEMPTIBLE"
    }
  }
}

output "reports_master_ip" {
  value = google_dataproc_cluster.reports.cluster_config[0].master_config[0].internal_ips[0]
}

resource "google_dns_managed_zone" "internal" {
  provider   = stratiform
  name       = "internal"
  dns_name   = "internal.example."
  visibility = "private"

  private_visibility_config {
    networks {
      network_url = "default"
    }
  }
}

resource "google_dns_managed_zone" "shop" {
  provider = stratiform
  name     = "shop"
  dns_name = "shop.example."
}

resource "google_dns_record_set" "www" {
  provider     = stratiform
  managed_zone = google_dns_managed_zone.shop.name
  name         = "www.${google_dns_managed_zone.shop.dns_name}"
  type         = "A"
  ttl          = 300
  rrdatas      = ["192.0.2.10", "192.0.2.11"]
}

resource "google_dns_managed_zone" "hosts" {
  provider = stratiform
  name     = "hosts"
  dns_name = "hosts.example."
}

resource "stratiform_dns_records" "hosts" {
  managed_zone = google_dns_managed_zone.hosts.name
  type         = "A"
  ttl          = 60

  records = {
    "db.hosts.example."  = ["192.0.2.20"]
    "web.hosts.example." = ["192.0.2.21", "192.0.2.22"]
  }
}

data "google_client_config" "current" {
  provider = stratiform
}

resource "google_composer_environment" "reports" {
  provider = stratiform
  name     = "reports"

  config {
    software_config {
      image_version = "composer-2-airflow-2"
    }

    node_config {
      service_account = "airflow@demo.iam.gserviceaccount.com"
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

data "google_compute_image" "debian" {
  provider = stratiform
  project  = "debian-cloud"
  family   = "debian-12"
}

resource "google_compute_instance_template" "bastion" {
  provider     = stratiform
  name_prefix  = "bastion-"
  machine_type = "e2-small"

  disk {
    source_image = "debian-cloud/debian-12"
  }

  network_interface {
    network = "default"
  }
}

resource "google_compute_instance_from_template" "bastion" {
  provider                 = stratiform
  name                     = "bastion"
  zone                     = "us-central1-a"
  source_instance_template = google_compute_instance_template.bastion.self_link_unique
}

data "google_compute_instance" "bastion" {
  provider  = stratiform
  self_link = google_compute_instance_from_template.bastion.self_link
}

output "bastion_address" {
  value = data.google_compute_instance.bastion.network_interface[0].network_ip
}

data "google_compute_zones" "up" {
  provider = stratiform
  region   = "us-central1"
  status   = "UP"
}

resource "google_dataproc_cluster" "shared" {
  provider = stratiform
  name     = "shared"
  region   = "us-central1"
}

data "google_dataproc_cluster" "shared" {
  provider = stratiform
  name     = google_dataproc_cluster.shared.name
  region   = "us-central1"
}

output "shared_addresses" {
  value = { for name, node in data.google_dataproc_cluster.shared.nodes : name => node.internal_ip }
}

resource "google_composer_environment" "workloads" {
  provider = stratiform
  name     = "workloads"

  config {
    software_config {
      image_version = "composer-2-airflow-2"
    }

    node_config {
      service_account = "airflow@demo.iam.gserviceaccount.com"
    }
  }
}

ephemeral "stratiform_composer_gke_credentials" "workloads" {
  environment = google_composer_environment.workloads.id
}

variable "edited" {
  description = "It was false for the first apply and true for the second, so that state has been through updates."
  default     = true
}

resource "google_dataproc_cluster" "elastic" {
  provider = stratiform
  name     = "elastic"
  region   = "us-central1"
  labels   = { edited = var.edited }

  cluster_config {
    autoscaling_config {
      policy_uri = google_dataproc_autoscaling_policy.bursty.name
    }

    secondary_worker_config {
      num_instances = 1
    }
  }
}

resource "google_dataproc_cluster" "training" {
  provider      = stratiform
  name          = "training"
  region        = "us-central1"
  desired_state = var.edited ? "STOPPED" : "RUNNING"

  cluster_config {
    gce_cluster_config {
      zone = "us-central1-a"
    }

    software_config {
      image_version       = "2.2"
      override_properties = { "spark:spark.executor.cores" = "2" }
    }

    worker_config {
      num_instances = var.edited ? 3 : 2
      machine_type  = "n1-standard-8"

      accelerators {
        accelerator_type  = "nvidia-tesla-t4"
        accelerator_count = 1
      }
    }
  }
}

resource "google_composer_environment" "third" {
  provider = stratiform
  name     = "third"
  labels   = { edited = var.edited }

  config {
    software_config {
      image_version = "composer-3-airflow-2"
    }

    node_config {
      service_account = "airflow@demo.iam.gserviceaccount.com"
    }
  }
}

resource "stratiform_dns_records" "nodes" {
  managed_zone = google_dns_managed_zone.internal.name
  type         = "A"
  ttl          = var.edited ? 30 : 60
  records = {
    for name, node in google_dataproc_cluster.reports.nodes : "${name}.internal.example." => [node.internal_ip]
  }
}

module "router" {
  source = "./modules/compute_instance"

  project_id        = "demo"
  region            = "us-central1"
  hostname          = "router"
  instance_template = google_compute_instance_template.batch_worker.self_link_unique
  subnetwork        = google_compute_subnetwork.warehouse.id
  static_ips        = ["10.50.0.10"]
  labels            = { edited = var.edited }
}

resource "google_dataproc_job" "daily_totals" {
  provider            = stratiform
  region              = google_dataproc_cluster.reports.region
  wait_for_completion = true

  placement {
    cluster_name = google_dataproc_cluster.reports.name
  }

  pyspark_config {
    main_python_file_uri = "gs://my-code/daily_totals.py"
    args                 = ["--day", "2030-01-31"]
  }
}

resource "google_dataproc_batch" "backfill" {
  provider = stratiform
  batch_id = "backfill-2030"
  location = "us-central1"

  pyspark_batch {
    main_python_file_uri = "gs://my-code/backfill.py"
    args                 = ["--year", "2030"]
  }

  runtime_config {
    version    = "2.2"
    properties = { "spark.executor.instances" = "4" }
  }

  timeouts {
    create = "2h"
  }
}
