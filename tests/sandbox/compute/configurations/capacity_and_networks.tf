variable "edited" {
  default = false
}

locals {
  member = var.edited ? "user:new@example.com" : "user:old@example.com"
}

resource "google_compute_network" "all" {
  for_each                = toset(["left", "right"])
  name                    = each.key
  auto_create_subnetworks = false
}

resource "google_compute_subnetwork" "all" {
  for_each      = { left = "10.1.0.0/24", right = "10.2.0.0/24" }
  name          = each.key
  network       = google_compute_network.all[each.key].id
  ip_cidr_range = each.value
}

resource "google_compute_network_peering" "out" {
  name                 = "out"
  network              = google_compute_network.all["left"].self_link
  peer_network         = google_compute_network.all["right"].self_link
  export_custom_routes = var.edited
}

resource "google_compute_network_peering" "back" {
  name         = "back"
  network      = google_compute_network.all["right"].id
  peer_network = google_compute_network.all["left"].id
  lifecycle {
    ignore_changes = [import_custom_routes]
  }
}

resource "google_compute_network_peering_routes_config" "back" {
  peering              = google_compute_network_peering.back.name
  network              = google_compute_network.all["right"].name
  import_custom_routes = var.edited
  export_custom_routes = false
}

resource "google_compute_global_address" "front" {
  name   = "front"
  labels = { stage = var.edited ? "new" : "old" }
}

resource "google_compute_global_address" "services" {
  name          = "services"
  address_type  = "INTERNAL"
  purpose       = "VPC_PEERING"
  prefix_length = 16
  network       = google_compute_network.all["left"].id
}

resource "google_compute_route" "internet" {
  name             = "internet"
  network          = google_compute_network.all["left"].name
  dest_range       = "199.36.153.8/30"
  next_hop_gateway = "default-internet-gateway"
  priority         = var.edited ? 0 : 900
  tags             = ["private"]
}

resource "google_compute_route" "proxy" {
  name                   = "proxy"
  network                = google_compute_network.all["left"].id
  dest_range             = "192.168.0.0/16"
  next_hop_instance      = google_compute_instance.worker.name
  next_hop_instance_zone = "us-central1-a"
}

resource "google_compute_network_attachment" "partner" {
  name                  = "partner"
  connection_preference = "ACCEPT_MANUAL"
  subnetworks           = [google_compute_subnetwork.all["right"].id]
  producer_accept_lists = var.edited ? ["first", "second"] : ["first"]
}

resource "google_compute_shared_vpc_host_project" "host" {
  project = "demo"
}

resource "google_compute_shared_vpc_service_project" "guest" {
  host_project    = google_compute_shared_vpc_host_project.host.project
  service_project = var.edited ? "second-guest" : "first-guest"
}

data "google_compute_node_types" "all" {}

resource "google_compute_node_template" "all" {
  for_each             = toset(["old", "new"])
  name                 = each.key
  node_type            = one([for name in data.google_compute_node_types.all.names : name if startswith(name, "n1-")])
  node_affinity_labels = { stage = each.key }
}

resource "google_compute_node_group" "sole" {
  name          = "sole"
  initial_size  = 1
  node_template = google_compute_node_template.all[var.edited ? "new" : "old"].id
  autoscaling_policy {
    mode      = "ON"
    min_nodes = var.edited ? 2 : 1
    max_nodes = 4
  }
}

resource "google_compute_storage_pool" "pool" {
  name                         = "pool"
  storage_pool_type            = "hyperdisk-balanced"
  pool_provisioned_capacity_gb = var.edited ? 11264 : 10240
  pool_provisioned_iops        = 10000
  pool_provisioned_throughput  = 1024
  deletion_protection          = false
}

resource "google_compute_disk" "pooled" {
  name         = "pooled"
  type         = "hyperdisk-balanced"
  size         = 200
  storage_pool = google_compute_storage_pool.pool.id
}

resource "google_compute_region_disk" "mirrored" {
  name          = "mirrored"
  replica_zones = ["us-central1-a", "us-central1-f"]
}

resource "google_compute_resource_policy" "snapshots" {
  name = "snapshots"
  snapshot_schedule_policy {
    schedule {
      dynamic "daily_schedule" {
        for_each = var.edited ? [] : [1]
        content {
          days_in_cycle = 1
          start_time    = "04:00"
        }
      }
      dynamic "hourly_schedule" {
        for_each = var.edited ? [1] : []
        content {
          hours_in_cycle = 6
          start_time     = "02:00"
        }
      }
    }
    retention_policy {
      max_retention_days = 7
    }
  }
}

resource "google_compute_resource_policy" "office_hours" {
  name = "office-hours"
  instance_schedule_policy {
    time_zone = "Europe/Paris"
    vm_start_schedule {
      schedule = var.edited ? "0 7 * * 1-5" : "0 8 * * 1-5"
    }
  }
}

resource "google_compute_resource_policy" "close" {
  name = "close"
  group_placement_policy {
    vm_count    = 2
    collocation = "COLLOCATED"
  }
}

resource "google_compute_disk_resource_policy_attachment" "pooled" {
  name = google_compute_resource_policy.snapshots.name
  disk = google_compute_disk.pooled.name
}

resource "google_compute_region_disk_resource_policy_attachment" "mirrored" {
  name = google_compute_resource_policy.snapshots.name
  disk = google_compute_region_disk.mirrored.name
}

resource "google_compute_instance" "worker" {
  name         = "worker"
  machine_type = "n2-standard-2"
  boot_disk {
    initialize_params {
      image = "debian-cloud/debian-12"
    }
  }
  network_interface {
    subnetwork = google_compute_subnetwork.all["left"].id
  }
  network_interface {
    network_attachment = google_compute_network_attachment.partner.self_link
  }
  reservation_affinity {
    type = "SPECIFIC_RESERVATION"
    specific_reservation {
      key    = "compute.googleapis.com/reservation-name"
      values = ["held"]
    }
  }
  lifecycle {
    ignore_changes = [resource_policies]
  }
}

resource "google_compute_resource_policy_attachment" "worker" {
  name     = google_compute_resource_policy.office_hours.name
  instance = google_compute_instance.worker.name
}

resource "google_compute_image" "base" {
  name         = "base"
  source_image = "projects/debian-cloud/global/images/family/debian-12"
  lifecycle {
    ignore_changes = [source_image]
  }
}

resource "google_compute_subnetwork_iam_member" "left" {
  subnetwork = google_compute_subnetwork.all["left"].name
  role       = "roles/compute.networkUser"
  member     = local.member
}

resource "google_compute_disk_iam_binding" "pooled" {
  name    = google_compute_disk.pooled.name
  role    = "roles/compute.viewer"
  members = [local.member]
}

resource "google_compute_region_disk_iam_member" "mirrored" {
  name   = google_compute_region_disk.mirrored.name
  role   = "roles/compute.viewer"
  member = local.member
}

resource "google_compute_image_iam_member" "base" {
  image  = google_compute_image.base.name
  role   = "roles/compute.imageUser"
  member = local.member
  condition {
    title      = "this-decade"
    expression = "request.time < timestamp(\"2030-01-01T00:00:00Z\")"
  }
}

resource "google_compute_storage_pool_iam_policy" "pool" {
  name        = google_compute_storage_pool.pool.name
  policy_data = jsonencode({ bindings = [{ role = "roles/compute.viewer", members = [local.member] }] })
}
