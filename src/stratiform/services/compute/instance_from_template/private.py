"""What we remember about a VM's template, so that neither a refresh nor an update needs to read it."""

from typing import TypedDict

from stratiform.engine import PrivateField
from stratiform.values import Value


class Inherited(TypedDict):
    labels: dict[str, str]
    metadata: dict[str, str]
    tags: list[str]


class Keys(TypedDict):
    metadata: list[str]
    tags: list[str]


TEMPLATE = PrivateField[list[str | None] | None]("template", None)
"""The project, scope, name and id of the template that state names."""
DIGESTS = PrivateField[dict[str, str] | None]("digests", None)
"""A hash of each property of the template that the VM was made from."""
OVERRIDDEN = PrivateField[list[str] | None]("overridden", None)
"""From a plan that names another template to its apply: the properties that the VM does not inherit."""
OUTDATED = PrivateField[list[str]]("outdated", [])
"""The properties in which the template that state names differs from the one that the VM was made from."""

# The rest are kept only with `merge_with_template`.
OVERRIDES = PrivateField[dict[str, Value]]("overrides", {})
"""From the plan of a create to its first read: the configured values of the arguments that are planned as unknown."""
INHERITED = PrivateField[Inherited | None]("inherited", None)
"""What the VM has where the configuration does not override it."""
INHERITED_LINKS = PrivateField[list[dict[str, str]]]("inherited_links", [])
"""By interface and argument, the template's network and subnet. A short name in a block may mean these."""
OWNED = PrivateField[Keys | None]("owned", None)
"""The metadata keys and tags that the configuration has set."""
CLAIMED = PrivateField[Keys | None]("claimed", None)
"""From a plan to its apply: what OWNED becomes if the update succeeds."""
WAIVED = PrivateField[dict[str, Value]]("waived", {})
"""By path, the interface overrides that would have replaced the VM when merging was turned on."""
