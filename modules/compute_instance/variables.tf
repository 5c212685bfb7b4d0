variable "instance_template" {
  description = "The template, by name, path, URL or unique link."
  type        = string
}

variable "project_id" {
  description = "The VMs' project. Defaults to the one in the template's link, or else the provider's."
  type        = string
  default     = null
}

variable "region" {
  description = "The region over whose zones the VMs are spread. Defaults to the provider's."
  type        = string
  default     = null
}

variable "zone" {
  description = "One zone for all the VMs."
  type        = string
  default     = null
}

variable "num_instances" {
  description = "How many VMs, unless static_ips decides."
  type        = number
  default     = 1
}

variable "hostname" {
  description = "The VMs' name, before any suffix. Empty means default."
  type        = string
  default     = ""
}

variable "add_hostname_suffix" {
  description = "End each name in a number, from 001."
  type        = bool
  default     = true
}

variable "hostname_suffix_separator" {
  description = "What comes between the name and the number."
  type        = string
  default     = "-"
}

variable "machine_type" {
  description = "A machine type in place of the template's. A change resizes each VM, and needs allow_stopping_for_update."
  type        = string
  default     = null
}

variable "allow_stopping_for_update" {
  description = "Let an apply stop each VM, and start it again, for a change that needs that."
  type        = bool
  default     = null
}

variable "keep_if_template_matches" {
  description = "When instance_template changes, replace a VM only if something that it inherits differs."
  type        = bool
  default     = null
}

variable "metadata" {
  description = "Keys and values to lay over the template's. The key startup-script gives the VMs a script of their own."
  type        = map(string)
  default     = null
}

variable "tags" {
  description = "Network tags to add to the template's."
  type        = list(string)
  default     = null
}

variable "labels" {
  description = "Labels to lay over the template's."
  type        = map(string)
  default     = null
}

variable "resource_manager_tags" {
  description = "Tags to bind to each VM, as tagKeys/ID to tagValues/ID."
  type        = map(string)
  default     = null
}

variable "resource_policies" {
  description = "At most one placement policy or schedule for each VM. Null keeps the template's, and [] removes it."
  type        = list(string)
  default     = null
}

variable "deletion_protection" {
  description = "Refuse to delete the VMs."
  type        = bool
  default     = false
}

# The first interface

variable "network" {
  description = "Another network for it. It then has no external address without access_config."
  type        = string
  default     = ""
}

variable "subnetwork" {
  description = "Another subnet for it. It then has no external address without access_config."
  type        = string
  default     = ""
}

variable "subnetwork_project" {
  description = "The project of a subnet that is given by name."
  type        = string
  default     = ""
}

variable "static_ips" {
  description = "Its internal address on each VM. There is one VM for each."
  type        = list(string)
  default     = []
}

variable "access_config" {
  description = "Its external IPv4 address. [{}] asks for an ephemeral one."
  type = list(object({
    nat_ip       = optional(string)
    network_tier = optional(string)
  }))
  default = []
}

variable "ipv6_access_config" {
  description = "Its external IPv6 range."
  type = list(object({
    network_tier = string
  }))
  default = []
}

variable "alias_ip_ranges" {
  description = "Further internal addresses for it."
  type = list(object({
    ip_cidr_range         = string
    subnetwork_range_name = optional(string)
  }))
  default = []
}

# Any interface

variable "external_ip" {
  description = "False removes the external IPv4 address from every interface of the template."
  type        = bool
  default     = true
}

variable "network_interfaces" {
  description = "Overrides by interface index, as a map or a list. The README lists what each may set."
  type        = any
  default     = {}

  validation {
    condition     = try(alltrue([for index, nic in var.network_interfaces : can(regex("^([0-9]|1[0-5])$", index))]), false)
    error_message = "The variable network_interfaces must be a list, or a map whose keys are interface indices from 0 to 15."
  }

  validation {
    condition = try(alltrue([
      for nic in var.network_interfaces : length(setsubtract(keys(nic), [
        "network", "subnetwork", "subnetwork_project", "network_ip", "nic_type", "stack_type",
        "external_ip", "access_config", "ipv6_access_config", "alias_ip_range",
      ])) == 0 if nic != null
    ]), false)
    error_message = "An entry of network_interfaces may set only network, subnetwork, subnetwork_project, network_ip, nic_type, stack_type, external_ip, access_config, ipv6_access_config and alias_ip_range."
  }
}
