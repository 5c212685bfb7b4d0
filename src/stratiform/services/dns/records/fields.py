"""The declaration of stratiform_dns_records."""

from stratiform.schema import REPLACE, Resource, deletion_policy, integer, mapping, project, text
from stratiform.services.dns.changes import CHANGE
from stratiform.services.dns.fields import BY_CHANGE, MANAGED_ZONE, OVERWRITE, TTL, TYPES
from stratiform.services.dns.records.rules import entries_are_valid

DEFAULT_TTL = 300

# fmt: off
RECORDS = Resource("stratiform_dns_records",
        "Records of one type for many names, which need not be known at plan. It owns only the names in its map. An "
        "import owns none at first: the next apply takes over each configured name that has the configured values "
        "already. An empty map deletes all the names; null leaves them as they are.", [
    MANAGED_ZONE,
    project(),
    text("type", "The kind of record.", api=None, required=True, update=REPLACE, choices=TYPES),
    integer("ttl", "How many seconds resolvers may keep an answer. State holds -1 while the live records disagree.",
            api=None, default=DEFAULT_TTL, check=TTL),
    mapping("records", "Each full DNS name, with its values.",
            api=None, required=True, element=["list", "string"]),
    OVERWRITE,
    deletion_policy(),
],
    service="dns",
    path="projects/{project}/managedZones/{managed_zone}/records/{type}",
    create=CHANGE,
    delete=CHANGE,
    listed_as="rrsets",
    listed_by="{name}/{type}",
    imports=("{project}/{managed_zone}/{type}", "{managed_zone}/{type}"),
    timeouts={"create": 20, "update": 20, "delete": 20},
    rules=(entries_are_valid,),
    update=BY_CHANGE,
)
# fmt: on
