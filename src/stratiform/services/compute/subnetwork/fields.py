"""The declaration of google_compute_subnetwork."""

from stratiform.schema import LOCAL, SERVER, Codec, FromProvider, Resource, deletion_policy, project
from stratiform.schema.checks import CIDR, between, resource_name
from stratiform.schema.codecs import IP_ADDRESS, LINK, SHORT_NAME, UPPER_CASE, by, link
from stratiform.schema.constructors import block, blocks, flag, integer, number, string_set, text
from stratiform.schema.spelling import relative
from stratiform.services.compute.common import DELETE, INSERT, PARAMS, SELF_LINK
from stratiform.services.compute.subnetwork import rules
from stratiform.services.compute.subnetwork.methods import EXPAND, GOOGLE_ACCESS, LOGGING, PURPOSE, RANGES, ROLE, STACK

_IPV6 = ("stack_type", "ipv6_access_type", "ip_collection")
# PRIVATE_RFC_1918 is an older name of PRIVATE.
_PURPOSES = UPPER_CASE._replace(same=by(lambda purpose: purpose.upper().removesuffix("_RFC_1918")))
_INTERNAL_RANGE = LINK._replace(decode=lambda link: link and f"networkconnectivity.googleapis.com/{relative(link)}")
_ENABLED = Codec(encode=lambda logging, _: {"enable": True} | logging)

# fmt: off
SUBNETWORK = Resource("google_compute_subnetwork", "A range of addresses in one region of a VPC network.", [
    text("name", "Its name.", required=True, check=resource_name()),
    project(),
    text("region", "Its region. Defaults to the provider's.", default=FromProvider("region"), codec=SHORT_NAME),
    text("network", "Its network, by name or link.", required=True, codec=link("global/networks")),
    text("description", "A description."),
    text("ip_cidr_range", "Its primary IPv4 range. It can grow in place; any other change replaces the subnet.",
         default=SERVER, update=EXPAND, replace_if=rules.shrinks_or_moves, check=CIDR),
    text("reserved_internal_range", "An internal range to take the primary range from.", codec=_INTERNAL_RANGE),
    blocks("secondary_ip_range", "Further ranges, for alias addresses. Omitting them all keeps those that it has.",
            api="secondaryIpRanges", default=SERVER, key="range_name", update=RANGES,
            rules=(rules.secondary_ipv6_limits,), fields=[
        text("range_name", "The range's name.", required=True, check=resource_name()),
        text("ip_cidr_range", "Its addresses.", default=SERVER, codec=IP_ADDRESS, check=CIDR),
        text("reserved_internal_range", "An internal range to take them from.", codec=_INTERNAL_RANGE),
        text("ip_version", "The version of its addresses. Google picks an IPv6 range unless `ip_collection` is set.",
             default=SERVER, choices=("IPV4", "IPV6"), absent_means="IPV4", not_in_upstream=True),
        text("ip_collection", "The public delegated prefix to take an IPv6 range from, by name or link.",
             default=SERVER, upstream_computed=False, codec=link("regions/{region}/publicDelegatedPrefixes"),
             not_in_upstream=True),
    ]),
    flag("send_secondary_ip_range_if_empty", "Make omitting every `secondary_ip_range` remove them all.", update=LOCAL),
    flag("private_ip_google_access", "Let VMs with no external address reach Google's APIs.",
         default=SERVER, update=GOOGLE_ACCESS, send_zero=True),
    text("private_ipv6_google_access", "Private Google Access for IPv6, such as ENABLE_OUTBOUND_VM_ACCESS_TO_GOOGLE.",
         default=SERVER, update=STACK, codec=UPPER_CASE),
    text("stack_type", "Which IP versions it has.",
         default=SERVER, update=STACK, choices=("IPV4_ONLY", "IPV4_IPV6", "IPV6_ONLY")),
    text("ipv6_access_type", "Whether its IPv6 range is reachable from the internet.",
         update=STACK, choices=("EXTERNAL", "INTERNAL")),
    text("ip_collection", "The public delegated prefix to take its IPv6 range from.", update=STACK, codec=LINK),
    text("external_ipv6_prefix", "Its external IPv6 range.", default=SERVER, codec=IP_ADDRESS, unknown_when=_IPV6),
    text("internal_ipv6_prefix", "Its internal IPv6 range.",
         default=SERVER, codec=IP_ADDRESS, check=CIDR, unknown_when=_IPV6),
    flag("allow_subnet_cidr_routes_overlap", "Let its ranges overlap routes that are learned by BGP.",
         default=SERVER, update=STACK, send_zero=True),
    text("purpose", "What it is for, such as PRIVATE or REGIONAL_MANAGED_PROXY.",
         default=SERVER, update=PURPOSE, codec=_PURPOSES),
    text("role", "Whether a proxy-only subnet is in use or standing by.", update=ROLE, choices=("ACTIVE", "BACKUP")),
    text("resolve_subnet_mask", "Which addresses answer ARP, so that VMs can be given the subnet's real mask.",
         choices=("ARP_ALL_RANGES", "ARP_PRIMARY_RANGE", "ARP_BROADCAST_PRIMARY_RANGE",
                  "ARP_BROADCAST_PRIMARY_RANGE_WITH_LEARNING")),
    block("log_config", "Flow logs, which are on only with this block.",
            update=LOGGING, codec=_ENABLED, rules=(rules.metadata_fields_are_custom,), fields=[
        text("aggregation_interval", "How long each entry covers.",
             default="INTERVAL_5_SEC",
             choices=("INTERVAL_5_SEC", "INTERVAL_30_SEC", "INTERVAL_1_MIN", "INTERVAL_5_MIN", "INTERVAL_10_MIN",
                      "INTERVAL_15_MIN")),
        number("flow_sampling", "The share of entries to keep.", default=0.5, send_zero=True, check=between(0, 1)),
        text("filter_expr", "A CEL expression that chooses which entries to keep.", default="true"),
        text("metadata", "Which annotations an entry has.",
             default="INCLUDE_ALL_METADATA",
             choices=("EXCLUDE_ALL_METADATA", "INCLUDE_ALL_METADATA", "CUSTOM_METADATA")),
        string_set("metadata_fields", "The annotations for CUSTOM_METADATA."),
    ]),
    PARAMS,
    deletion_policy(),
    text("gateway_address", "Its default gateway.", output=True),
    text("ipv6_cidr_range", "Its IPv6 range.", output=True, unknown_when=_IPV6),
    text("ipv6_gce_endpoint", "What its IPv6 addresses may be given to.", output=True, unknown_when=_IPV6),
    text("state", "READY, or DRAINING for a proxy-only subnet that is going out of use.",
         output=True, unknown_when=("role", "purpose")),
    text("creation_timestamp", "When it was made.", output=True),
    integer("subnetwork_id", "Its numeric id.", api="id", output=True),
    text("fingerprint", "Never set.", api=None, output=True, deprecated=True),
    SELF_LINK,
],
    service="compute",
    path="projects/{project}/regions/{region}/subnetworks/{name}",
    create=INSERT,
    delete=DELETE,
    imports=("{project}/{region}/{name}", "{region}/{name}", "{name}"),
    identity=("project", "region", "name"),
    timeouts={"create": 20, "update": 20, "delete": 20},
    listed_as="items",
    rules=(rules.ranges_are_distinct, rules.documented_limits),
)
# fmt: on
