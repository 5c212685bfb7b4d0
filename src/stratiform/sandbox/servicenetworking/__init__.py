"""Service Networking: the private connections from a network to Google's services."""

from stratiform.sandbox.servicenetworking.connections import SERVICE

__all__ = ["SERVICE"]
