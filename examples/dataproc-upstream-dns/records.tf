resource "google_dns_record_set" "master" {
  managed_zone = google_dns_managed_zone.internal.name
  name         = "master.${google_dns_managed_zone.internal.dns_name}"
  type         = "A"
  ttl          = 60
  rrdatas      = [local.master_ips[0]]
}

# `count` must be known at plan, so it comes from the configuration and not from the list's length.
# The records are named by position: a VM's name is unknown during a resize, which would replace them all.
resource "google_dns_record_set" "worker" {
  count = var.workers

  managed_zone = google_dns_managed_zone.internal.name
  name         = "worker-${count.index}.${google_dns_managed_zone.internal.dns_name}"
  type         = "A"
  ttl          = 60
  rrdatas      = [local.worker_ips[count.index]]
}
