"""A Terraform and OpenTofu provider for Google Cloud's data platform."""

__version__ = "0.2.0"
