"""Cloud Monitoring: alert policies, notification channels and uptime checks. It has no metrics, and sends nothing."""

from stratiform.sandbox.monitoring import uptime
from stratiform.sandbox.monitoring.alerts import SERVICE

__all__ = ["SERVICE", "uptime"]
