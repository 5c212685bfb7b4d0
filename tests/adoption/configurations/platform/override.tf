provider "google" {
  alias          = "west"
  default_labels = { coast = "west" }
}

resource "google_compute_network" "main" {
  description = "From an override."
}
