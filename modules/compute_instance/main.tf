locals {
  template_project = one(flatten(regexall("(?:^|/)projects/([^/]+)/", var.instance_template)))
  project          = var.project_id == null || var.project_id == "" ? local.template_project : var.project_id

  hostname = coalesce(var.hostname, "default")
  vm_count = length(var.static_ips) > 0 ? length(var.static_ips) : var.num_instances

  overrides = { for index, nic in var.network_interfaces : tostring(index) => nic if nic != null }

  inherit = {
    network            = null
    subnetwork         = null
    subnetwork_project = null
    network_ip         = null
    nic_type           = null
    stack_type         = null
    external_ip        = null
    access_config      = []
    ipv6_access_config = []
    alias_ip_range     = []
  }

  first = {
    network            = var.network
    subnetwork         = var.subnetwork
    subnetwork_project = var.subnetwork_project
    access_config      = var.access_config
    ipv6_access_config = var.ipv6_access_config
    alias_ip_range     = var.alias_ip_ranges
  }

  # One block for each interface up to the last that is overridden. A block that sets nothing changes nothing.
  interfaces = [
    for index in range(max(0, keys(local.overrides)...) + 1) : merge(
      local.inherit,
      { for name, value in local.first : name => value if index == 0 },
      lookup(local.overrides, tostring(index), {}),
    )
  ]
}

data "google_compute_zones" "available" {
  provider = stratiform

  project = local.project
  region  = var.region
}

resource "google_compute_instance_from_template" "compute_instance" {
  provider = stratiform
  count    = local.vm_count

  name    = var.add_hostname_suffix ? format("%s%s%03d", local.hostname, var.hostname_suffix_separator, count.index + 1) : local.hostname
  project = local.project
  zone    = var.zone == null || var.zone == "" ? element(data.google_compute_zones.available.names, count.index) : var.zone

  source_instance_template = var.instance_template
  merge_with_template      = true
  keep_if_template_matches = var.keep_if_template_matches
  external_ip              = var.external_ip == false ? false : null

  machine_type              = var.machine_type
  allow_stopping_for_update = var.allow_stopping_for_update

  metadata            = var.metadata
  tags                = var.tags
  labels              = var.labels
  resource_policies   = var.resource_policies
  deletion_protection = var.deletion_protection

  params {
    resource_manager_tags = var.resource_manager_tags
  }

  dynamic "network_interface" {
    for_each = local.interfaces
    iterator = nic
    content {
      network            = nic.value.network
      subnetwork         = nic.value.subnetwork
      subnetwork_project = nic.value.subnetwork_project
      network_ip         = nic.key == 0 && length(var.static_ips) > 0 ? var.static_ips[count.index] : nic.value.network_ip
      nic_type           = nic.value.nic_type
      stack_type         = nic.value.stack_type

      # An interface that is given a network or a subnet has an external address only if it asks for one.
      external_ip = (
        nic.value.external_ip != null ? nic.value.external_ip :
        length(nic.value.access_config[*]) > 0 ? null :
        length(compact([nic.value.network, nic.value.subnetwork])) > 0 ? false : null
      )

      dynamic "access_config" {
        for_each = nic.value.access_config[*]
        content {
          nat_ip       = lookup(access_config.value, "nat_ip", null)
          network_tier = lookup(access_config.value, "network_tier", null)
        }
      }

      dynamic "ipv6_access_config" {
        for_each = nic.value.ipv6_access_config[*]
        content {
          network_tier = ipv6_access_config.value.network_tier
        }
      }

      dynamic "alias_ip_range" {
        for_each = nic.value.alias_ip_range[*]
        content {
          ip_cidr_range         = alias_ip_range.value.ip_cidr_range
          subnetwork_range_name = lookup(alias_ip_range.value, "subnetwork_range_name", null)
        }
      }
    }
  }

  lifecycle {
    precondition {
      condition     = var.external_ip != false || alltrue([for nic in local.interfaces : length(nic.access_config[*]) == 0])
      error_message = "An access_config asks for an external address, and external_ip = false forbids any. Remove one of them."
    }

    precondition {
      condition     = var.add_hostname_suffix || count.index == 0 || var.zone == null || var.zone == ""
      error_message = "Several VMs in one zone need different names. Set add_hostname_suffix to true."
    }
  }
}
