"""What we remember about a template."""

from stratiform.engine import PrivateField

DISKS_IN_ORDER = PrivateField("disks_in_order", False)
"""We created it, so state has its disks in the configuration's order, and another order is an edit."""
