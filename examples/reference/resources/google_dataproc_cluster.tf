resource "google_dataproc_cluster" "reports" {
  provider = stratiform
  name     = "reports"
  region   = "us-central1"

  cluster_config {
    worker_config {
      num_instances = 3
    }

    secondary_worker_config {
      num_instances  = 2
      preemptibility = "NON_PREEMPTIBLE"
    }

    lifecycle_config {
      auto_delete_ttl = "8h"
    }
  }
}

output "reports_master_ip" {
  value = google_dataproc_cluster.reports.cluster_config[0].master_config[0].internal_ips[0]
}
