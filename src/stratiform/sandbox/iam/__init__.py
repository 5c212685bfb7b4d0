"""IAM: service accounts, and the policies of every resource that has one."""

from stratiform.sandbox.iam.service_accounts import SERVICE

__all__ = ["SERVICE"]
