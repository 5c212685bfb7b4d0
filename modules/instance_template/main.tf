locals {
  image = join("/", [
    coalesce(var.source_image_project, "rocky-linux-cloud"),
    coalesce(var.source_image, var.source_image_family, "rocky-linux-9-optimized-gcp"),
  ])

  disks = concat(
    [{
      boot              = true
      source_image      = local.image
      auto_delete       = var.auto_delete
      disk_size_gb      = var.disk_size_gb
      disk_type         = var.disk_type
      disk_labels       = var.disk_labels
      resource_policies = var.disk_resource_policies
    }],
    [for disk in var.additional_disks : disk],
  )

  offered_subnets = [for subnet in var.subnets : subnet.id if subnet.region == var.region && subnet.purpose == "PRIVATE"]

  interfaces = concat(
    [{
      network            = var.network
      subnetwork         = concat(compact([var.subnetwork]), local.offered_subnets, [null])[0]
      subnetwork_project = var.subnetwork_project
      network_attachment = var.network_attachment
      network_ip         = var.network_ip
      nic_type           = var.nic_type
      stack_type         = var.stack_type
      access_config      = var.access_config
      ipv6_access_config = var.ipv6_access_config
      alias_ip_range     = var.alias_ip_range[*]
    }],
    [for nic in var.additional_networks : nic],
    jsondecode(coalesce(var.additional_networks_str, "[]")),
  )

  reclaimable = var.spot || var.preemptible
  # Of confidential VMs, only those with SEV on Milan can move to another host.
  sev_on_milan = var.confidential_instance_type == "SEV" && var.min_cpu_platform == "AMD Milan"
  can_migrate  = !local.reclaimable && var.gpu == null && (!var.enable_confidential_vm || local.sev_on_milan)
}

resource "google_compute_instance_template" "tpl" {
  provider = stratiform

  project               = var.project_id
  region                = var.region
  name_prefix           = "${var.name_prefix}-"
  description           = var.description
  instance_description  = var.instance_description
  labels                = var.labels
  resource_manager_tags = var.resource_manager_tags
  resource_policies     = var.resource_policies

  machine_type            = var.machine_type
  min_cpu_platform        = var.confidential_instance_type == "SEV_SNP" ? "AMD Milan" : var.min_cpu_platform
  metadata                = var.metadata
  metadata_startup_script = var.startup_script
  can_ip_forward          = var.can_ip_forward
  tags                    = var.tags

  dynamic "disk" {
    for_each = local.disks
    content {
      boot              = disk.value.boot
      auto_delete       = disk.value.auto_delete
      source_image      = disk.value.source_image
      labels            = disk.value.disk_labels
      disk_type         = disk.value.disk_type
      type              = disk.value.disk_type == "local-ssd" ? "SCRATCH" : "PERSISTENT"
      disk_size_gb      = disk.value.disk_type == "local-ssd" ? coalesce(disk.value.disk_size_gb, 375) : disk.value.disk_size_gb
      device_name       = lookup(disk.value, "device_name", null)
      disk_name         = lookup(disk.value, "disk_name", null)
      interface         = lookup(disk.value, "interface", null)
      mode              = lookup(disk.value, "mode", null)
      source            = lookup(disk.value, "source", null)
      source_snapshot   = lookup(disk.value, "source_snapshot", null)
      resource_policies = lookup(disk.value, "resource_policies", null)

      dynamic "disk_encryption_key" {
        for_each = var.disk_encryption_key[*]
        content {
          kms_key_self_link = disk_encryption_key.value
        }
      }
    }
  }

  dynamic "network_interface" {
    for_each = local.interfaces
    iterator = nic
    content {
      network            = lookup(nic.value, "network", null)
      subnetwork         = lookup(nic.value, "subnetwork", null)
      subnetwork_project = lookup(nic.value, "subnetwork_project", null)
      network_attachment = lookup(nic.value, "network_attachment", null)
      network_ip         = lookup(nic.value, "network_ip", null)
      nic_type           = lookup(nic.value, "nic_type", null)
      stack_type         = lookup(nic.value, "stack_type", null)
      queue_count        = lookup(nic.value, "queue_count", null)
      vlan               = lookup(nic.value, "vlan", null)

      dynamic "access_config" {
        for_each = lookup(nic.value, "access_config", null)[*]
        content {
          nat_ip       = lookup(access_config.value, "nat_ip", null)
          network_tier = lookup(access_config.value, "network_tier", null)
        }
      }

      dynamic "ipv6_access_config" {
        for_each = lookup(nic.value, "ipv6_access_config", null)[*]
        content {
          network_tier = ipv6_access_config.value.network_tier
        }
      }

      dynamic "alias_ip_range" {
        for_each = lookup(nic.value, "alias_ip_range", null)[*]
        content {
          ip_cidr_range         = alias_ip_range.value.ip_cidr_range
          subnetwork_range_name = lookup(alias_ip_range.value, "subnetwork_range_name", null)
        }
      }
    }
  }

  network_performance_config {
    total_egress_bandwidth_tier = var.total_egress_bandwidth_tier
  }

  scheduling {
    preemptible                 = local.reclaimable
    automatic_restart           = !local.reclaimable && var.automatic_restart != false
    on_host_maintenance         = local.can_migrate ? var.on_host_maintenance : "TERMINATE"
    maintenance_interval        = var.maintenance_interval
    provisioning_model          = var.spot ? "SPOT" : null
    instance_termination_action = var.spot ? var.spot_instance_termination_action : null
  }

  dynamic "service_account" {
    for_each = local.accounts
    content {
      email  = service_account.value.email
      scopes = service_account.value.scopes
    }
  }

  dynamic "guest_accelerator" {
    for_each = var.gpu[*]
    iterator = gpu
    content {
      type  = gpu.value.type
      count = gpu.value.count
    }
  }

  # An image without Shielded VM support refuses the block even when all in it is false.
  dynamic "shielded_instance_config" {
    for_each = var.enable_shielded_vm ? [var.shielded_instance_config] : []
    iterator = shield
    content {
      enable_secure_boot          = shield.value.enable_secure_boot
      enable_vtpm                 = shield.value.enable_vtpm
      enable_integrity_monitoring = shield.value.enable_integrity_monitoring
    }
  }

  confidential_instance_config {
    enable_confidential_compute = var.enable_confidential_vm
    confidential_instance_type  = var.confidential_instance_type
  }

  advanced_machine_features {
    enable_nested_virtualization = var.enable_nested_virtualization
    threads_per_core             = var.threads_per_core
  }

  # An instance group holds on to its template until it has been given another.
  lifecycle {
    create_before_destroy = true
  }
}
