# The manual's HCL blocks that are in no example. A test applies this file.

terraform {
  required_providers {
    stratiform = { source = "terraform.local/stratiform/stratiform" }
  }
}

provider "stratiform" {
  project   = "demo"
  preflight = false
}

removed {
  from = google_dns_record_set.worker

  lifecycle {
    destroy = false
  }
}

resource "google_compute_network" "router" {
  provider                = stratiform
  count                   = 3
  name                    = "net-${count.index}"
  auto_create_subnetworks = false
}

resource "google_compute_subnetwork" "router" {
  provider      = stratiform
  count         = 3
  name          = "subnet-${count.index}"
  network       = google_compute_network.router[count.index].id
  ip_cidr_range = "10.${count.index + 1}.0.0/24"
}

resource "google_compute_instance_template" "router" {
  provider     = stratiform
  machine_type = "n2-standard-4"

  disk {
    source_image = "debian-cloud/debian-12"
  }

  dynamic "network_interface" {
    for_each = google_compute_subnetwork.router
    content {
      subnetwork = network_interface.value.id
    }
  }

  name_prefix = "router-"

  lifecycle {
    create_before_destroy = true
  }
}

resource "google_compute_instance_from_template" "router" {
  provider                 = stratiform
  name                     = "router"
  source_instance_template = google_compute_instance_template.router.self_link_unique
  merge_with_template      = true

  # nic0 stays as the template has it.
  network_interface {}

  # nic1 gets a fixed address. Any further interfaces come from the template.
  network_interface {
    network_ip = "10.2.0.9"
  }
}

resource "google_compute_instance_from_template" "standby" {
  provider                  = stratiform
  name                      = "standby"
  source_instance_template  = google_compute_instance_template.router.self_link_unique
  keep_if_template_matches  = true
  allow_stopping_for_update = true
  desired_status            = "RUNNING"
  deletion_policy           = "PREVENT"
}

resource "google_dataproc_cluster" "etl" {
  provider      = stratiform
  name          = "etl"
  region        = "us-central1"
  desired_state = "STOPPED"

  cluster_config {
    worker_config {
      num_instances = 5
    }
  }
}

resource "google_composer_environment" "airflow" {
  provider = stratiform
  name     = "airflow"

  config {
    node_config {
      service_account = "airflow-worker@demo.iam.gserviceaccount.com"
    }
  }

  timeouts {
    create = "90m"
  }
}

resource "google_dns_managed_zone" "mail" {
  provider = stratiform
  name     = "mail"
  dns_name = "mail.example."
}

variable "dkim_key" {
  type = string
}

resource "google_dns_record_set" "dkim" {
  provider     = stratiform
  managed_zone = google_dns_managed_zone.mail.name
  name         = "key._domainkey.mail.example."
  type         = "TXT"
  ttl          = 300

  rrdatas = [join(" ", formatlist("\"%s\"", regexall(".{1,255}", var.dkim_key)))]
}

# What docs/adopting.md tells you to write for hashicorp/google, so that provider applies it.

provider "google" {
  project       = "demo"
  poll_interval = "100ms"
}

resource "google_dataproc_cluster" "handed_back" {
  name   = "handed-back"
  region = "us-central1"

  cluster_config {
    gce_cluster_config {
      service_account_scopes = [
        "cloud-platform",
        "https://www.googleapis.com/auth/cloud.useraccounts.readonly",
        "https://www.googleapis.com/auth/devstorage.read_write",
        "https://www.googleapis.com/auth/logging.write",
      ]
    }

    preemptible_worker_config {
      num_instances  = 2
      preemptibility = "NON_PREEMPTIBLE"
    }
  }

  timeouts {
    update = "45m"
  }
}

resource "google_dataproc_job" "handed_back" {
  region = "us-central1"

  placement {
    cluster_name = google_dataproc_cluster.handed_back.name
  }

  sparksql_config {
    query_list = ["SELECT 1"]

    logging_config {
      driver_log_levels = { root = "INFO" }
    }
  }

  lifecycle {
    ignore_changes = [sparksql_config[0].logging_config]
  }
}

resource "google_dataproc_batch" "handed_back" {
  batch_id = "handed-back"
  location = "us-central1"

  pyspark_batch {
    main_python_file_uri = "gs://my-code/load.py"
  }

  lifecycle {
    ignore_changes = [batch_id, runtime_config, environment_config]
  }
}

resource "google_compute_instance_from_template" "handed_back" {
  name                     = "handed-back"
  source_instance_template = google_compute_instance_template.router.self_link_unique

  network_interface {
    subnetwork = google_compute_subnetwork.router[0].id
  }

  network_interface {
    subnetwork = google_compute_subnetwork.router[1].id
  }

  network_interface {
    subnetwork = google_compute_subnetwork.router[2].id
  }
}

resource "google_dns_managed_zone" "internal" {
  name     = "internal"
  dns_name = "data.example."
}

removed {
  from = stratiform_dns_records.etl

  lifecycle {
    destroy = false
  }
}

resource "google_dns_record_set" "etl" {
  for_each = { "etl-m" = "10.128.0.2", "etl-w-0" = "10.128.0.3" }

  managed_zone = google_dns_managed_zone.internal.name
  name         = "${each.key}.data.example."
  type         = "A"
  ttl          = 60
  rrdatas      = [each.value]
}
