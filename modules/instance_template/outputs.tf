output "name" {
  description = "The template's name."
  value       = google_compute_instance_template.tpl.name
}

output "self_link" {
  description = "Its URL."
  value       = google_compute_instance_template.tpl.self_link
}

output "self_link_unique" {
  description = "Its URL with its number, which no later template of the same name matches."
  value       = google_compute_instance_template.tpl.self_link_unique
}

output "tags" {
  description = "The network tags that its VMs get."
  value       = google_compute_instance_template.tpl.tags
}

output "network_interface_details" {
  description = "The name and VLAN tag of each interface."
  value       = [for nic in google_compute_instance_template.tpl.network_interface : { name = nic.name, vlan = nic.vlan }]
}

output "service_account_info" {
  description = "The id, email and IAM member of the account that this module made; empty if it made none."
  value = merge([
    for account in google_service_account.sa : { id = account.account_id, email = account.email, member = account.member }
  ]...)
}
