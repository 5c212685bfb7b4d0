"""What we remember about an environment."""

from stratiform.engine import PrivateField

PUBLIC = PrivateField("public", False)
"""It is a Composer 1 or 2 environment with public addresses, which no attribute shows."""
