"""Fields that networks and subnets both have."""

from stratiform.schema import REPLACE, Read, block, mapping, text

SELF_LINK = text("self_link", "Its URL.", output=True)
PARAMS = block("params", "Settings that Google takes at create and never reports.", update=REPLACE, read=Read.NEVER, fields=[
    mapping("resource_manager_tags", "Tags to bind to it, as `tagKeys/ID` to `tagValues/ID`."),
])  # fmt: skip
