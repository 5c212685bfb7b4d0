"""IAM policies, on every kind for which Compute has them."""

from stratiform.sandbox.compute.backend_services import BACKEND_SERVICES, REGIONAL_BACKEND_SERVICES
from stratiform.sandbox.compute.disks import DISKS, REGIONAL_DISKS
from stratiform.sandbox.compute.images import IMAGES
from stratiform.sandbox.compute.instances import INSTANCES
from stratiform.sandbox.compute.network_attachments import NETWORK_ATTACHMENTS
from stratiform.sandbox.compute.reservations import RESERVATIONS
from stratiform.sandbox.compute.resource_policies import RESOURCE_POLICIES
from stratiform.sandbox.compute.sole_tenancy import NODE_GROUPS, NODE_TEMPLATES
from stratiform.sandbox.compute.storage_pools import STORAGE_POOLS
from stratiform.sandbox.compute.subnetworks import SUBNETWORKS
from stratiform.sandbox.compute.templates import TEMPLATES
from stratiform.sandbox.iam.policies import serve_policies

for kind in (
    BACKEND_SERVICES,
    DISKS,
    IMAGES,
    INSTANCES,
    NETWORK_ATTACHMENTS,
    NODE_GROUPS,
    NODE_TEMPLATES,
    REGIONAL_BACKEND_SERVICES,
    REGIONAL_DISKS,
    RESERVATIONS,
    RESOURCE_POLICIES,
    STORAGE_POOLS,
    SUBNETWORKS,
    TEMPLATES,
):
    serve_policies(kind, separator="/")
