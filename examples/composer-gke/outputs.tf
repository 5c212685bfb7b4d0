output "gke_id" {
  description = "The cluster's id."
  value       = google_composer_environment.airflow.gke_id
}

output "gke_name" {
  description = "The cluster's name."
  value       = google_composer_environment.airflow.gke_name
}

output "gke_location" {
  description = "The cluster's region."
  value       = google_composer_environment.airflow.gke_location
}

output "gke_self_link" {
  description = "The cluster's URL."
  value       = google_composer_environment.airflow.gke_self_link
}

output "gke_endpoint" {
  description = "The address of the Kubernetes API server."
  value       = google_composer_environment.airflow.gke_endpoint
}

output "gke_label_fingerprint" {
  description = "A hash of the cluster's labels."
  value       = google_composer_environment.airflow.gke_label_fingerprint
}

output "gke_master_version" {
  description = "The control plane's Kubernetes version."
  value       = google_composer_environment.airflow.gke_master_version
}

output "gke_tpu_ipv4_cidr_block" {
  description = "The range kept for TPUs, if any."
  value       = google_composer_environment.airflow.gke_tpu_ipv4_cidr_block
}

output "gke_services_ipv4_cidr" {
  description = "The range of the cluster's Services."
  value       = google_composer_environment.airflow.gke_services_ipv4_cidr
}

output "gke_maintenance_start_time" {
  description = "When the daily maintenance window opens, if there is one."
  value       = try(google_composer_environment.airflow.gke_maintenance_policy[0].daily_maintenance_window[0].start_time, null)
}

output "gke_maintenance_duration" {
  description = "How long that window lasts."
  value       = try(google_composer_environment.airflow.gke_maintenance_policy[0].daily_maintenance_window[0].duration, null)
}

output "gke_cluster_ca_certificate" {
  description = "The cluster's certificate authority, as base64."
  value       = google_composer_environment.airflow.gke_master_auth[0].cluster_ca_certificate
}

output "gke_client_certificate" {
  description = "Empty on current clusters."
  value       = google_composer_environment.airflow.gke_master_auth[0].client_certificate
}

output "gke_client_key" {
  description = "Empty on current clusters."
  value       = google_composer_environment.airflow.gke_master_auth[0].client_key
  sensitive   = true
}

output "airflow_uri" {
  description = "Airflow's web interface."
  value       = google_composer_environment.airflow.config[0].airflow_uri
}

output "pending_pypi_packages" {
  description = "Packages that the create could not install."
  value       = google_composer_environment.airflow.pending_pypi_packages
}
