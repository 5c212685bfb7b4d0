"""Cloud Storage: buckets, their IAM policies, and objects, whose content is kept in files."""

from stratiform.sandbox.storage import batch, buckets, copies, listings, objects, upgrade, uploads, webhdfs
from stratiform.sandbox.storage.buckets import SERVICE

__all__ = ["SERVICE", "batch", "buckets", "copies", "listings", "objects", "upgrade", "uploads", "webhdfs"]
