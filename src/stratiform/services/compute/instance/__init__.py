"""google_compute_instance_from_template, and the google_compute_instance data source."""

from stratiform.services.compute.instance.handler import InstanceFromTemplate
from stratiform.services.compute.instance.lookup import InstanceLookup

__all__ = ["InstanceFromTemplate", "InstanceLookup"]
