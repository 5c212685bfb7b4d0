"""Cloud Storage: buckets, their IAM policies, and the live generation of each object."""

from stratiform.sandbox.storage import buckets, objects
from stratiform.sandbox.storage.buckets import SERVICE

__all__ = ["SERVICE", "buckets", "objects"]
