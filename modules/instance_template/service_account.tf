locals {
  makes_account = var.create_service_account && var.service_account == null
  accounts = concat(
    [for account in google_service_account.sa : { email = account.email, scopes = toset(["cloud-platform"]) }],
    var.service_account == null ? [] : [var.service_account],
  )
}

resource "google_service_account" "sa" {
  count = local.makes_account ? 1 : 0

  project      = var.project_id
  account_id   = format("%.27s-sa", "${var.name_prefix}-${var.region}")
  display_name = format("Service account for %s in %s", var.name_prefix, var.region)
}

resource "google_project_iam_member" "roles" {
  for_each = toset(var.service_account_project_roles)

  project = var.project_id
  role    = each.key
  member  = "serviceAccount:${local.accounts[0].email}"

  lifecycle {
    precondition {
      condition     = length(local.accounts) > 0
      error_message = "There is no account to grant service_account_project_roles to. Set service_account or create_service_account."
    }
  }
}
