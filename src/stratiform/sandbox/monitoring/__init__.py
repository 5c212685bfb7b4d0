"""Cloud Monitoring: alert policies and notification channels. No alert ever fires."""

from stratiform.sandbox.monitoring.alerts import SERVICE

__all__ = ["SERVICE"]
