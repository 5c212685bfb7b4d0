"""Cloud KMS: key rings, keys and their versions. They hold no key material."""

from stratiform.sandbox.kms.keys import SERVICE

__all__ = ["SERVICE"]
