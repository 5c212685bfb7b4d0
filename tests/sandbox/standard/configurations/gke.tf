data "google_container_engine_versions" "here" {
  location = "us-central1-a"
}

resource "google_compute_subnetwork" "gke" {
  name          = "gke"
  network       = google_compute_network.main.id
  ip_cidr_range = "10.60.0.0/20"

  secondary_ip_range {
    range_name    = "pods"
    ip_cidr_range = "10.64.0.0/14"
  }
}

# A private cluster whose pools are resources of their own.
resource "google_container_cluster" "private" {
  name                     = "private"
  location                 = "us-central1"
  network                  = google_compute_network.main.id
  subnetwork               = google_compute_subnetwork.gke.id
  initial_node_count       = 1
  remove_default_node_pool = true
  deletion_protection      = false
  resource_labels          = local.labels

  ip_allocation_policy {
    cluster_secondary_range_name = "pods"
  }

  private_cluster_config {
    enable_private_nodes   = true
    master_ipv4_cidr_block = "172.16.0.0/28"
  }

  master_authorized_networks_config {
    cidr_blocks {
      cidr_block = var.edited ? "10.2.0.0/16" : "10.1.0.0/16"
    }
  }

  maintenance_policy {
    daily_maintenance_window {
      start_time = var.edited ? "04:00" : "03:00"
    }
  }

  addons_config {
    http_load_balancing {
      disabled = var.edited
    }
  }
}

resource "google_container_node_pool" "workers" {
  name           = "workers"
  cluster        = google_container_cluster.private.id
  node_count     = var.edited ? 2 : 1
  node_locations = ["us-central1-a", "us-central1-b"]

  management {
    auto_repair  = !var.edited
    auto_upgrade = true
  }

  node_config {
    machine_type = var.edited ? "n2-standard-8" : "n2-standard-4"
    labels       = local.labels
    tags         = var.edited ? [] : ["workers"]
  }
}

# A cluster for Dataproc, which adds a pool to it.
resource "google_container_cluster" "spark" {
  name                = "spark"
  location            = "us-central1-a"
  min_master_version  = var.edited ? data.google_container_engine_versions.here.latest_master_version : "1.33"
  initial_node_count  = 1
  deletion_protection = false

  workload_identity_config {
    workload_pool = "demo.svc.id.goog"
  }
}

resource "google_dataproc_cluster" "spark" {
  name   = "spark"
  region = "us-central1"

  virtual_cluster_config {
    kubernetes_cluster_config {
      kubernetes_namespace = "spark"

      kubernetes_software_config {
        component_version = { SPARK = "3.5-dataproc-17" }
      }

      gke_cluster_config {
        gke_cluster_target = google_container_cluster.spark.id

        node_pool_target {
          node_pool = "dataproc"
          roles     = ["DEFAULT"]
        }
      }
    }
  }
}

resource "google_container_cluster" "autopilot" {
  name                = "autopilot"
  location            = "us-central1"
  enable_autopilot    = true
  deletion_protection = false
}
