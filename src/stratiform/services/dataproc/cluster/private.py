"""What we remember about a cluster."""

from stratiform.engine import PrivateField

JUST_IMPORTED = PrivateField("just_imported", False)
"""It has been read only once since its import. A size or a lifetime that differs in that time is no edit."""
