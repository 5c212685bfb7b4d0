"""Cloud DNS: managed zones, record sets, atomic changes and server policies. Nothing answers DNS queries."""

from stratiform.sandbox.dns import policies, records, zones
from stratiform.sandbox.dns.service import SERVICE

__all__ = ["SERVICE", "policies", "records", "zones"]
