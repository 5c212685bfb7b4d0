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
