variable "source_image" {
  description = "The boot image. It wins over source_image_family."
  type        = string
  default     = ""
}

variable "source_image_family" {
  description = "The family whose newest image each VM boots."
  type        = string
  default     = "rocky-linux-9-optimized-gcp"
}

variable "source_image_project" {
  description = "The project of that image or family."
  type        = string
  default     = "rocky-linux-cloud"
}

variable "disk_size_gb" {
  description = "The boot disk's size."
  type        = string
  default     = "100"
}

variable "disk_type" {
  description = "The boot disk's kind, such as pd-ssd."
  type        = string
  default     = "pd-standard"
}

variable "disk_labels" {
  description = "The boot disk's labels."
  type        = map(string)
  default     = {}
}

variable "disk_resource_policies" {
  description = "At most one snapshot schedule for the boot disk."
  type        = list(string)
  default     = []
}

variable "auto_delete" {
  description = "Delete the boot disk along with its VM."
  type        = string
  default     = "true"
}

variable "disk_encryption_key" {
  description = "The Cloud KMS key that encrypts every disk."
  type        = string
  default     = null
}

variable "additional_disks" {
  description = "Disks after the boot disk. A disk_type of local-ssd makes a scratch disk."
  type = list(object({
    auto_delete     = optional(bool, true)
    boot            = optional(bool, false)
    device_name     = optional(string)
    disk_name       = optional(string)
    disk_size_gb    = optional(number)
    disk_type       = optional(string)
    disk_labels     = optional(map(string), {})
    interface       = optional(string)
    mode            = optional(string)
    source          = optional(string)
    source_image    = optional(string)
    source_snapshot = optional(string)
  }))
  default = []
}
