variable "edited" {
  default = false
}

resource "google_compute_instance_template" "web" {
  for_each     = toset(["old", "new"])
  name         = each.key
  machine_type = each.key == "new" ? "e2-standard-2" : "e2-small"
  disk {
    source_image = "debian-cloud/debian-12"
  }
  network_interface {
    network = "default"
  }
}

resource "google_compute_health_check" "web" {
  name               = "web"
  check_interval_sec = var.edited ? 20 : 10
  http_health_check {
    request_path = var.edited ? "/ready" : "/"
  }
}

resource "google_compute_region_health_check" "inside" {
  name = "inside"
  tcp_health_check {
    port = var.edited ? 8443 : 8080
  }
}

resource "google_compute_http_health_check" "legacy" {
  name         = "legacy"
  request_path = var.edited ? "/ready" : "/"
}

resource "google_compute_https_health_check" "legacy" {
  name        = "legacy"
  timeout_sec = var.edited ? 2 : 1
}

resource "google_compute_instance_group_manager" "rolling" {
  name                      = "rolling"
  base_instance_name        = "rolling"
  target_size               = var.edited ? 3 : 2
  wait_for_instances        = true
  wait_for_instances_status = "UPDATED"

  version {
    name              = "main"
    instance_template = google_compute_instance_template.web[var.edited ? "new" : "old"].self_link_unique
  }
  named_port {
    name = "http"
    port = var.edited ? 8080 : 80
  }
  all_instances_config {
    labels = { team = "web" }
  }
  update_policy {
    type                  = "PROACTIVE"
    minimal_action        = "REPLACE"
    max_surge_fixed       = var.edited ? null : 2
    max_surge_percent     = var.edited ? 50 : null
    max_unavailable_fixed = 0
  }
  dynamic "auto_healing_policies" {
    for_each = var.edited ? [] : [1]
    content {
      health_check      = google_compute_health_check.web.id
      initial_delay_sec = 300
    }
  }
}

resource "google_compute_instance_group_manager" "scaled" {
  name               = "scaled"
  base_instance_name = "scaled"
  version {
    instance_template = google_compute_instance_template.web["old"].id
  }
}

resource "google_compute_instance_group_manager" "stateful" {
  name               = "stateful"
  base_instance_name = "stateful"
  target_size        = 1
  version {
    instance_template = google_compute_instance_template.web["old"].id
  }
  dynamic "stateful_disk" {
    for_each = var.edited ? [] : [1]
    content {
      device_name = "persistent-disk-0"
    }
  }
  dynamic "all_instances_config" {
    for_each = var.edited ? [] : [1]
    content {
      labels   = { team = "data" }
      metadata = { role = "broker" }
    }
  }
}

resource "google_compute_autoscaler" "scaled" {
  name   = "scaled"
  target = google_compute_instance_group_manager.scaled.id
  autoscaling_policy {
    min_replicas = var.edited ? 2 : 1
    max_replicas = 5
  }
}

resource "google_compute_region_instance_group_manager" "spread" {
  name                      = "spread"
  base_instance_name        = "spread"
  distribution_policy_zones = ["us-central1-a", "us-central1-f"]

  version {
    instance_template = google_compute_instance_template.web["old"].id
  }
  dynamic "version" {
    for_each = var.edited ? [1] : []
    content {
      name              = "canary"
      instance_template = google_compute_instance_template.web["new"].id
      target_size {
        fixed = 1
      }
    }
  }
  named_port {
    name = "http"
    port = var.edited ? 8080 : 80
  }
}

resource "google_compute_region_autoscaler" "spread" {
  name   = "spread"
  target = google_compute_region_instance_group_manager.spread.id
  autoscaling_policy {
    min_replicas = var.edited ? 4 : 2
    max_replicas = 6
    cpu_utilization {
      target = var.edited ? 0.8 : 0.5
    }
    scaling_schedules {
      name                  = "mornings"
      min_required_replicas = 3
      schedule              = "0 8 * * *"
      duration_sec          = 3600
    }
  }
}

resource "google_compute_instance" "pet" {
  count        = 2
  name         = "pet-${count.index}"
  machine_type = "e2-small"
  boot_disk {
    initialize_params {
      image = "debian-cloud/debian-12"
    }
  }
  network_interface {
    network = "default"
  }
}

resource "google_compute_instance_group" "pets" {
  name      = "pets"
  instances = [google_compute_instance.pet[var.edited ? 1 : 0].self_link]
  named_port {
    name = "http"
    port = var.edited ? 8080 : 80
  }
}

resource "google_compute_instance_group" "joined" {
  name = "joined"
  lifecycle {
    ignore_changes = [instances, named_port]
  }
}

resource "google_compute_instance_group_named_port" "joined" {
  group = google_compute_instance_group.joined.name
  zone  = "us-central1-a"
  name  = "http"
  port  = var.edited ? 8080 : 80
}

resource "google_compute_instance_group_membership" "joined" {
  instance_group = google_compute_instance_group.joined.name
  instance       = google_compute_instance.pet[0].self_link
}

resource "google_compute_backend_service" "web" {
  name          = "web"
  health_checks = [google_compute_health_check.web.id]
  timeout_sec   = var.edited ? 60 : null
  enable_cdn    = var.edited

  backend {
    group = google_compute_instance_group_manager.rolling.instance_group
  }
  backend {
    group           = google_compute_instance_group.pets.id
    balancing_mode  = "RATE"
    max_rate        = 100
    capacity_scaler = var.edited ? 0.5 : 1
  }
  iap {
    enabled              = true
    oauth2_client_id     = "client"
    oauth2_client_secret = "not-a-real-secret"
  }
}

resource "google_compute_backend_service" "legacy" {
  name          = "legacy"
  health_checks = [google_compute_http_health_check.legacy.id]
}

resource "google_compute_region_backend_service" "inside" {
  name             = "inside"
  health_checks    = [google_compute_region_health_check.inside.id]
  session_affinity = var.edited ? "CLIENT_IP" : null
  backend {
    group          = google_compute_region_instance_group_manager.spread.instance_group
    balancing_mode = "CONNECTION"
  }
}

resource "google_compute_instance_iam_member" "pet" {
  instance_name = google_compute_instance.pet[0].name
  role          = "roles/compute.osLogin"
  member        = var.edited ? "user:new@example.com" : "user:old@example.com"
}

resource "google_compute_instance_template_iam_binding" "web" {
  name    = google_compute_instance_template.web["old"].name
  role    = "roles/compute.viewer"
  members = [var.edited ? "user:new@example.com" : "user:old@example.com"]
}

data "google_compute_region_instance_group" "spread" {
  self_link  = google_compute_region_instance_group_manager.spread.instance_group
  depends_on = [google_compute_region_autoscaler.spread]
}

data "google_compute_instance_group_manager" "rolling" {
  self_link = google_compute_instance_group_manager.rolling.self_link
}

output "rolling" {
  value = data.google_compute_instance_group_manager.rolling.target_size
}

output "spread" {
  value = length(data.google_compute_region_instance_group.spread.instances)
}
