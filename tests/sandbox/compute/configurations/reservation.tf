variable "edited" {
  default = false
}

resource "google_compute_reservation" "held" {
  name                          = "held"
  zone                          = "us-central1-a"
  specific_reservation_required = true
  specific_reservation {
    count = var.edited ? 3 : 1
    instance_properties {
      machine_type = "n2-standard-2"
    }
  }
}
