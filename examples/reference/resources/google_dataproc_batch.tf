resource "google_dataproc_batch" "backfill" {
  provider = stratiform
  batch_id = "backfill-2030"
  location = "us-central1"

  pyspark_batch {
    main_python_file_uri = "gs://my-code/backfill.py"
    args                 = ["--year", "2030"]
  }

  runtime_config {
    version    = "2.2"
    properties = { "spark.executor.instances" = "4" }
  }

  timeouts {
    create = "2h"
  }
}
