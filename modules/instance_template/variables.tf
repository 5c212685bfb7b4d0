variable "project_id" {
  description = "The project of the template and its service account."
  type        = string
}

variable "region" {
  description = "The region of subnets that are given by name."
  type        = string
}

variable "name_prefix" {
  description = "The start of the template's name."
  type        = string
  default     = "default-instance-template"
}

variable "description" {
  description = "A note on the template."
  type        = string
  default     = ""
}

variable "instance_description" {
  description = "A note on each VM."
  type        = string
  default     = ""
}

variable "labels" {
  description = "Labels for each VM."
  type        = map(string)
  default     = {}
}

variable "resource_manager_tags" {
  description = "Tags to bind to each VM, as tagKeys/ID to tagValues/ID."
  type        = map(string)
  default     = null
}

variable "resource_policies" {
  description = "At most one placement policy or schedule for each VM."
  type        = list(string)
  default     = []
}

variable "metadata" {
  description = "Keys and values that each VM can read."
  type        = map(string)
  default     = {}
}

variable "startup_script" {
  description = "A script to run at each boot."
  type        = string
  default     = ""
}

# The machine

variable "machine_type" {
  description = "The VM's shape."
  type        = string
  default     = "n1-standard-1"
}

variable "min_cpu_platform" {
  description = "The oldest processor to run on. SEV_SNP forces AMD Milan."
  type        = string
  default     = null
}

variable "enable_nested_virtualization" {
  description = "Let each VM run VMs of its own."
  type        = bool
  default     = false
}

variable "threads_per_core" {
  description = "Threads on each physical core; 1 turns multithreading off."
  type        = number
  default     = null
}

variable "gpu" {
  description = "The model and number of GPUs on each VM."
  type = object({
    type  = string
    count = number
  })
  default = null
}

variable "enable_shielded_vm" {
  description = "Apply shielded_instance_config. The image must support it."
  type        = bool
  default     = false
}

variable "shielded_instance_config" {
  description = "The boot protections that enable_shielded_vm turns on."
  type = object({
    enable_secure_boot          = bool
    enable_vtpm                 = bool
    enable_integrity_monitoring = bool
  })
  default = {
    enable_secure_boot          = true
    enable_vtpm                 = true
    enable_integrity_monitoring = true
  }
}

variable "enable_confidential_vm" {
  description = "Encrypt each VM's memory. The image must support it."
  type        = bool
  default     = false
}

variable "confidential_instance_type" {
  description = "The technology for that, such as SEV, SEV_SNP or TDX."
  type        = string
  default     = null
}

# Scheduling

variable "spot" {
  description = "Make Spot VMs."
  type        = bool
  default     = false
}

variable "spot_instance_termination_action" {
  description = "What happens to a Spot VM that Google takes back: STOP or DELETE."
  type        = string
  default     = "STOP"
}

variable "preemptible" {
  description = "Make preemptible VMs."
  type        = bool
  default     = false
}

variable "automatic_restart" {
  description = "Start a VM again after Google has stopped it. Always off for Spot and preemptible VMs."
  type        = bool
  default     = true
}

variable "on_host_maintenance" {
  description = "MIGRATE or TERMINATE. Always TERMINATE for VMs that cannot migrate."
  type        = string
  default     = "MIGRATE"
}

variable "maintenance_interval" {
  description = "How often each VM's host is serviced, such as PERIODIC. Setting it makes the template use Compute's beta API."
  type        = string
  default     = null
}

# The service account

variable "service_account" {
  description = "An existing account for the VMs to act as, and its OAuth scopes."
  type = object({
    email  = string
    scopes = optional(set(string), ["cloud-platform"])
  })
  default = null
}

variable "create_service_account" {
  description = "Make an account for the VMs when service_account is null."
  type        = bool
  default     = true
}

variable "service_account_project_roles" {
  description = "Roles in the project to grant the VMs' account."
  type        = list(string)
  default     = []
}
