"""The services that describe a project itself."""

from stratiform.sandbox.projects import billing, lifecycle, resource_manager, service_usage, tags

SERVICES = [resource_manager.SERVICE, tags.SERVICE, billing.SERVICE, service_usage.SERVICE]

__all__ = ["SERVICES", "lifecycle"]
