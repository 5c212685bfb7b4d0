# A Composer 2 environment, the details of its GKE cluster, and credentials for it.
# kubernetes.tf.example configures the Kubernetes provider with them.

terraform {
  required_version = ">= 1.11"

  required_providers {
    google     = { source = "hashicorp/google" }
    stratiform = { source = "terraform.local/stratiform/stratiform" }
  }
}

variable "project" {
  description = "The project to create the environment in."
  type        = string
  default     = "demo"
}

variable "region" {
  description = "The region to create the environment in."
  type        = string
  default     = "us-central1"
}

variable "service_account" {
  description = "The email of an account with roles/composer.worker. By default, the example makes one."
  type        = string
  default     = null
}

variable "pypi_packages" {
  description = "Python packages for the DAGs, each with its version specifier."
  type        = map(string)
  default     = { humanize = ">=4" }
}

provider "stratiform" {
  project = var.project
  region  = var.region
}

provider "google" {
  project = var.project
}

resource "google_service_account" "airflow" {
  count      = var.service_account == null ? 1 : 0
  account_id = "airflow-worker"
}

resource "google_project_iam_member" "airflow" {
  count   = length(google_service_account.airflow)
  project = var.project
  role    = "roles/composer.worker"
  member  = google_service_account.airflow[0].member
}

resource "google_composer_environment" "airflow" {
  provider = stratiform
  name     = "airflow"

  config {
    node_config {
      service_account = coalesce(var.service_account, one(google_service_account.airflow[*].email))
    }

    software_config {
      # Composer 3 has no cluster in your project.
      image_version = "composer-2-airflow-2"
      pypi_packages = var.pypi_packages
    }
  }

  depends_on = [google_project_iam_member.airflow]

  # A failed install is only a warning, so that the environment is not tainted. This makes the apply fail all the same.
  lifecycle {
    postcondition {
      condition     = length(self.pending_pypi_packages) == 0
      error_message = "Not installed: ${join(", ", keys(self.pending_pypi_packages))}. Fix the versions and apply again."
    }
  }
}

# The id is unknown until the create, so the first plan does not try to open this.
ephemeral "stratiform_composer_gke_credentials" "airflow" {
  environment = google_composer_environment.airflow.id
}
