"""The declaration of google_dns_record_set."""

from stratiform.schema import REPLACE, Codec, Field, Resource, deletion_policy, project
from stratiform.schema.checks import Check, at_least, between
from stratiform.schema.codecs import LINK, link
from stratiform.schema.constructors import block, blocks, flag, integer, number, strings, text
from stratiform.schema.rules import conflicts, exactly_one
from stratiform.services.dns.changes import CHANGE
from stratiform.services.dns.codecs import DNS_NAME, NAME, as_sent
from stratiform.services.dns.fields import BY_CHANGE, MANAGED_ZONE, OVERWRITE, TTL, TYPES
from stratiform.services.dns.record_set import paths
from stratiform.services.dns.record_set.rules import doubts, values_suit_the_type
from stratiform.values import as_text

_VALUES = Codec(encode=lambda values, scope: as_sent(as_text(scope.root["type"]), values))
_BALANCER_TYPE = Codec(decode=lambda value: "" if value == "none" else value)
_PORT = Check("a port from 1 to 65535", lambda port: port.isdecimal() and len(port) < 6 and 0 < int(port) < 65536)
_POLICY_RULES = (
    exactly_one("wrr", "geo", "primary_backup"),
    conflicts("wrr", "enable_geo_fencing"),
    conflicts("primary_backup", "enable_geo_fencing"),
)


# fmt: off
def _targets(name: str, doc: str, *, api: str = "healthCheckedTargets", required: bool = False) -> Field:
    one_kind = exactly_one("internal_load_balancers", "external_endpoints")
    return block(name, doc, api=api, required=required, rules=(one_kind,), fields=[
        strings("external_endpoints", "Internet addresses, probed by the policy's `health_check`."),
        blocks("internal_load_balancers", "An internal load balancer, whose own health counts.", [
            text("load_balancer_type", "Its kind.",
                 codec=_BALANCER_TYPE, choices=("regionalL4ilb", "regionalL7ilb", "globalL7ilb")),
            text("ip_address", "Its front end's address.", required=True),
            text("port", "Its front end's port.", required=True, check=_PORT),
            text("ip_protocol", "Its front end's protocol.", required=True, choices=("tcp", "udp")),
            text("network_url", "The name, id or URL of its network.",
                 required=True, codec=link("global/networks", url=True)),
            text("project", "Its project.", required=True),
            text("region", "Its region, unless it is global."),
        ]),
    ])


_RESPONSE = [
    strings("rrdatas", "The values to answer with.", codec=_VALUES),
    _targets("health_checked_targets", "Addresses to answer with while they are healthy."),
]
_BY_LOCATION = [text("location", "The Google Cloud region that this answer is for.", required=True), *_RESPONSE]

RECORD_SET = Resource("google_dns_record_set", "The records of one name and type in a Cloud DNS zone.", [
    MANAGED_ZONE,
    project(),
    text("name", "The full DNS name.", required=True, update=REPLACE, codec=NAME, check=DNS_NAME),
    text("type", "The kind of record.", required=True, choices=TYPES),
    integer("ttl", "How many seconds resolvers may keep the answer.", check=TTL),
    strings("rrdatas",
            "The values, in any order. Text with spaces needs quotes of its own, and a string in it holds at most "
            "255 bytes.", codec=_VALUES),
    block("routing_policy", "Answers that depend on weight, location or health, instead of `rrdatas`.",
            rules=_POLICY_RULES, fields=[
        blocks("wrr", "An answer for a share of the queries.", api="wrr.items", fields=[
            number("weight", "Its share, against the other weights.", required=True, check=at_least(0)),
            *_RESPONSE,
        ]),
        blocks("geo", "An answer for the clients nearest to a region.", _BY_LOCATION, api="geo.items"),
        flag("enable_geo_fencing", "Keep clients on the nearest region's answer even when it is unhealthy.",
             api="geo.enableFencing"),
        block("primary_backup", "One answer while it is healthy, and others when it is not.", [
            _targets("primary", "The usual answer.", api="primaryTargets", required=True),
            blocks("backup_geo", "A fallback for the clients nearest to a region.",
                   _BY_LOCATION, api="backupGeoTargets.items", min_items=1),
            flag("enable_geo_fencing_for_backups", "Keep clients on the nearest fallback even when it is unhealthy.",
                 api="backupGeoTargets.enableFencing"),
            number("trickle_ratio", "The share of queries that get a fallback anyway.",
                   api="trickleTraffic", check=between(0, 1)),
        ]),
        text("health_check", "The health check that probes `external_endpoints`.", update=REPLACE, codec=LINK),
    ]),
    OVERWRITE,
    deletion_policy(),
],
    service="dns",
    path="projects/{project}/managedZones/{managed_zone}/rrsets/{name}/{type}",
    with_slashes=("name",),
    create=CHANGE,
    delete=CHANGE,
    listed_as="rrsets",
    listed_by="{name}/{type}",
    imports=("{project}/{managed_zone}/{name}/{type}", "{managed_zone}/{name}/{type}"),
    identity=("project", "managed_zone", "name", "type"),
    identity_variable="STRATIFORM_RECORD_SET_IDENTITY",
    rules=(exactly_one("rrdatas", "routing_policy"), values_suit_the_type, doubts),
    update=BY_CHANGE,
    attributes=paths.ALL,
)
# fmt: on
