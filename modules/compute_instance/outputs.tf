output "instances_self_links" {
  description = "The URL of each VM."
  value       = google_compute_instance_from_template.compute_instance[*].self_link
}

output "instances_details" {
  description = "Every attribute of each VM."
  value       = google_compute_instance_from_template.compute_instance[*]
  sensitive   = true
}

output "instance_name" {
  description = "The first VM's name, or an empty string if there is none."
  value       = concat(google_compute_instance_from_template.compute_instance[*].name, [""])[0]
}

output "service_account_email" {
  description = "The account that the VMs act as, or null if they have none."
  value       = try(google_compute_instance_from_template.compute_instance[0].service_account[0].email, null)
}

output "available_zones" {
  description = "The zones of the region."
  value       = data.google_compute_zones.available.names
}
