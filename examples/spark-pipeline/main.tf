# A cluster, a bucket, and a PySpark job that turns a CSV file into Parquet. Try it without an account:
#
#   stratiform install && tofu init
#   stratiform sandbox run --run-jobs -- tofu apply

terraform {
  required_providers {
    google     = { source = "hashicorp/google", version = "~> 7.33" }
    stratiform = { source = "terraform.local/stratiform/stratiform" }
  }
}

variable "project" {
  type    = string
  default = "demo"
}

variable "region" {
  type    = string
  default = "us-central1"
}

provider "google" {
  project = var.project
  region  = var.region
}

provider "stratiform" {
  project = var.project
  region  = var.region
}

resource "google_storage_bucket" "pipeline" {
  name          = "${var.project}-spark-pipeline"
  location      = var.region
  force_destroy = true
}

resource "google_storage_bucket_object" "inputs" {
  for_each = toset(["sales.csv", "to_parquet.py"])
  bucket   = google_storage_bucket.pipeline.name
  name     = "inputs/${each.key}"
  content  = file("${path.module}/${each.key}")
}

resource "google_dataproc_cluster" "pipeline" {
  provider = stratiform
  name     = "spark-pipeline"
  region   = var.region

  cluster_config {
    staging_bucket = google_storage_bucket.pipeline.name
  }
}

locals {
  inputs = { for file, object in google_storage_bucket_object.inputs : file => "gs://${object.bucket}/${object.name}" }
}

resource "google_dataproc_job" "to_parquet" {
  region              = var.region
  wait_for_completion = true

  placement {
    cluster_name = google_dataproc_cluster.pipeline.name
  }

  pyspark_config {
    main_python_file_uri = local.inputs["to_parquet.py"]
    args                 = [local.inputs["sales.csv"], "${google_storage_bucket.pipeline.url}/sales"]
  }

  lifecycle {
    # The job runs again when its script or its data changes.
    replace_triggered_by = [google_storage_bucket_object.inputs]

    # hashicorp/google applies a job successfully even if the job fails.
    postcondition {
      condition     = self.status[0].state == "DONE"
      error_message = "The job failed. ${self.status[0].details}"
    }
  }
}

data "google_storage_bucket_object_content" "driver_output" {
  bucket = google_storage_bucket.pipeline.name
  name = trimprefix(
    "${google_dataproc_job.to_parquet.driver_output_resource_uri}.000000000", "${google_storage_bucket.pipeline.url}/"
  )
}

output "totals" {
  description = "Each city's sales, as the job read them back from Parquet. It is empty if the job was only simulated."
  value = {
    for line in regexall("(?m)^Total for (.+): (\\d+)$", data.google_storage_bucket_object_content.driver_output.content) :
    line[0] => tonumber(line[1])
  }
}
