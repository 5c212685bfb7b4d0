# The first interface

variable "network" {
  description = "Its network, by name or link."
  type        = string
  default     = ""
}

variable "subnetwork" {
  description = "Its subnet, by name or link."
  type        = string
  default     = ""
}

variable "subnetwork_project" {
  description = "The project of a subnet that is given by name."
  type        = string
  default     = ""
}

variable "subnets" {
  description = "Subnets to choose from when subnetwork is empty: the first PRIVATE one in the region is taken."
  type = list(object({
    id      = string
    region  = string
    purpose = string
  }))
  default = []
}

variable "network_attachment" {
  description = "The Private Service Connect attachment that it joins instead of a subnet."
  type        = string
  default     = null
}

variable "network_ip" {
  description = "Its fixed internal address."
  type        = string
  default     = ""
}

variable "nic_type" {
  description = "Its kind of virtual network card, such as GVNIC."
  type        = string
  default     = null
}

variable "stack_type" {
  description = "Which IP versions it speaks, such as IPV4_IPV6."
  type        = string
  default     = null
}

# tflint-ignore: terraform_unused_declarations
variable "vlan" {
  description = "Not supported: the first interface cannot be a dynamic one."
  type        = number
  default     = null

  validation {
    condition     = var.vlan == null
    error_message = "The variable vlan is not supported, because the first interface cannot be a dynamic one. Set vlan on an entry of additional_networks."
  }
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

variable "alias_ip_range" {
  description = "Further internal addresses for it, such as a /24."
  type = object({
    ip_cidr_range         = string
    subnetwork_range_name = optional(string)
  })
  default = null
}

# The other interfaces

variable "additional_networks" {
  description = "Interfaces after the first."
  type = list(object({
    network            = optional(string)
    subnetwork         = optional(string)
    subnetwork_project = optional(string)
    network_attachment = optional(string)
    network_ip         = optional(string)
    nic_type           = optional(string)
    stack_type         = optional(string)
    queue_count        = optional(number)
    vlan               = optional(number)
    access_config = optional(list(object({
      nat_ip       = optional(string)
      network_tier = optional(string)
    })), [])
    ipv6_access_config = optional(list(object({
      network_tier = string
    })), [])
    alias_ip_range = optional(list(object({
      ip_cidr_range         = string
      subnetwork_range_name = optional(string)
    })), [])
  }))
  default = []
}

variable "additional_networks_str" {
  description = "More interfaces of that shape, as a JSON list. They come last."
  type        = string
  default     = "[]"

  validation {
    condition     = var.additional_networks_str == "" || can([for nic in concat(jsondecode(var.additional_networks_str), []) : keys(nic)])
    error_message = "The variable additional_networks_str must be a JSON list of objects."
  }
}

# The whole VM

variable "can_ip_forward" {
  description = "Let each VM send and receive packets for other addresses."
  type        = string
  default     = "false"
}

variable "tags" {
  description = "Network tags, which firewall rules and routes select by."
  type        = list(string)
  default     = []
}

variable "total_egress_bandwidth_tier" {
  description = "DEFAULT or TIER_1."
  type        = string
  default     = "DEFAULT"
}
