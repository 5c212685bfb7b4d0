"""Secret Manager: global and regional secrets, and the data of their versions."""

from stratiform.sandbox.secrets.secrets import SERVICE

__all__ = ["SERVICE"]
