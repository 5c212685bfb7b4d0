resource "google_dataproc_job" "daily_totals" {
  provider            = stratiform
  region              = google_dataproc_cluster.reports.region
  wait_for_completion = true

  placement {
    cluster_name = google_dataproc_cluster.reports.name
  }

  pyspark_config {
    main_python_file_uri = "gs://my-code/daily_totals.py"
    args                 = ["--day", "2030-01-31"]
  }
}
