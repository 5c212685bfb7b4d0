"""The services that describe a project itself."""

from stratiform.sandbox.projects import billing, resource_manager, service_usage

SERVICES = [resource_manager.SERVICE, billing.SERVICE, service_usage.SERVICE]
