"""Dataproc Metastore: services and federations. Nothing answers at their endpoints."""

from stratiform.sandbox.metastore.services import SERVICE

__all__ = ["SERVICE"]
