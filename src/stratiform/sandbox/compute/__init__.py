"""Compute Engine. Other services use it through `api`."""

from stratiform.sandbox.compute import groups, interface_methods, new_projects, operations, panels, routers
from stratiform.sandbox.compute.catalogue import routes
from stratiform.sandbox.compute.service import SERVICE

# Importing a module adds its routes, and those of the modules that it builds on.
__all__ = ["SERVICE", "groups", "interface_methods", "new_projects", "operations", "panels", "routers", "routes"]
