"""Cloud DNS: managed zones, record sets and atomic changes. Nothing answers DNS queries."""

from stratiform.sandbox.dns import records, zones
from stratiform.sandbox.dns.service import SERVICE

__all__ = ["SERVICE", "records", "zones"]
