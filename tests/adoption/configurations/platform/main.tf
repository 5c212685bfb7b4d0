resource "google_compute_network" "main" {
  name                    = "main"
  auto_create_subnetworks = false
}

resource "google_compute_subnetwork" "west" {
  count    = 2
  provider = google.west

  name          = "west-${count.index}"
  network       = google_compute_network.main.id
  ip_cidr_range = "10.${count.index}.0.0/24"
}

module "central" {
  source = "./modules/zone"
  name   = "central"
}

module "west" {
  source = "./modules/zone"
  name   = "west"

  providers = {
    google = google.west
  }
}

module "data" {
  source   = "git::file://REPOSITORY//modules/cluster?ref=v1"
  for_each = toset(["etl"])
  name     = each.key
}

# This one always has a change, which must stay as it is.
resource "terraform_data" "pending" {
  input = [timestamp(), google_compute_network.main.self_link]
}
