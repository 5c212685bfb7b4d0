"""Compute Engine. Other services use it through `api`."""

from stratiform.sandbox.compute import (
    access,
    autoscalers,
    catalogue_methods,
    global_addresses,
    group_methods,
    interface_methods,
    new_projects,
    operations,
    panels,
    partner_metadata,
    peering_methods,
    routers,
    shared_vpc,
)
from stratiform.sandbox.compute.service import SERVICE

# Importing a module adds its routes, and those of the modules that it builds on.
__all__ = [
    "SERVICE",
    "access",
    "autoscalers",
    "catalogue_methods",
    "global_addresses",
    "group_methods",
    "interface_methods",
    "new_projects",
    "operations",
    "panels",
    "partner_metadata",
    "peering_methods",
    "routers",
    "shared_vpc",
]
