"""The front end for Terraform and OpenTofu: plugin protocol 6."""
