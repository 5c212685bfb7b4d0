"""A VM's network interfaces. Unlike a template's, most of their arguments change in place."""

from stratiform.schema import REPLACE, STATUS_CHANGE, blocks, integer, text
from stratiform.schema.checks import IPV4, between
from stratiform.schema.codecs import IP_ADDRESS, UPPER_CASE
from stratiform.services.compute import interfaces
from stratiform.services.compute.instance import codecs, methods
from stratiform.services.compute.instance.methods import ACCESS, ALIAS_RANGES, INTERFACE_SETTINGS, IPV6_ACCESS, MOVE
from stratiform.services.compute.instance.rules import interface_rule

_MOVES = (".network", ".subnetwork", ".subnetwork_project")
_IPV6 = (*_MOVES, ".stack_type")

# fmt: off
_POLICY = text("security_policy", "The Cloud Armor policy that guards it. The interface's argument sets it.",
               output=True, unknown_when=("network_interface.security_policy",), not_in_upstream=True)

NETWORK_INTERFACE = blocks("network_interface", "Network interfaces, the first being `nic0`.",
        api="networkInterfaces", rules=(interface_rule, interfaces.settings_fit_the_interface), fields=[
    text("network", "The network, by name or link. A subnet implies it.",
         codec=codecs.NETWORK, update=MOVE, unknown_when=_MOVES),
    text("subnetwork", "The subnet, by name or link.",
         codec=codecs.SUBNETWORK, update=MOVE, unknown_when=(".network",)),
    text("subnetwork_project", "The project of a subnet that is given by name.",
         api="subnetwork", codec=codecs.SUBNETWORK_PROJECT, update=MOVE, unknown_when=(".network",)),
    text("network_ip", "A fixed internal IPv4 address. It changes in place only together with the subnet.",
         api="networkIP", check=interfaces.INTERNAL_ADDRESS, resolves=True, unknown_when=_MOVES),
    text("stack_type", "Which IP versions it uses.",
         choices=("IPV4_ONLY", "IPV4_IPV6", "IPV6_ONLY"), absent_means="IPV4_ONLY", update=INTERFACE_SETTINGS),
    text("ipv6_address", "A fixed internal IPv6 address.",
         codec=IP_ADDRESS, update=INTERFACE_SETTINGS, unknown_when=_IPV6),
    integer("internal_ipv6_prefix_length", "The prefix length of its internal IPv6 range.",
            check=between(0, 128), update=INTERFACE_SETTINGS, unknown_when=(*_IPV6, ".ipv6_address")),
    text("ipv6_access_type", "Whether its IPv6 addresses are internal or external.", output=True, unknown_when=_IPV6),
    text("igmp_query", "Whether it is asked which multicast groups it is in.",
         choices=("IGMP_QUERY_V2", "IGMP_QUERY_DISABLED"), update=INTERFACE_SETTINGS),
    *interfaces.FIXED,
    text("mac_address", "Its hardware address.", output=True, unknown_when=_MOVES, beta=True, not_in_upstream=True),
    text("security_policy", "The Cloud Armor policy that guards its external addresses, by name or link.",
         api=None, codec=interfaces.SECURITY_POLICY, update=methods.SECURITY_POLICY,
         unknown_when=(".access_config", ".ipv6_access_config", *_IPV6), not_in_upstream=True),
    blocks("access_config", "An external IPv4 address. Only an interface without this block has none.",
            api="accessConfigs", codec=interfaces.ACCESS_CONFIGS, update=ACCESS,
            rules=(interfaces.named_record_exists,), fields=[
        text("nat_ip", "A reserved address. By default it is ephemeral.",
             api="natIP", check=IPV4, unknown_when=(".network_tier", ".name", ".ip_collection", STATUS_CHANGE)),
        text("network_tier", "The network tier, such as PREMIUM or STANDARD.", codec=UPPER_CASE),
        text("public_ptr_domain_name", interfaces.PTR, unknown_when=(".set_public_ptr",)),
        interfaces.SET_PUBLIC_PTR._replace(unknown_when=(".public_ptr_domain_name",)),
        interfaces.ACCESS_NAME,
        interfaces.IP_COLLECTION,
        _POLICY,
    ]),
    blocks("ipv6_access_config", "An external IPv6 range.", api="ipv6AccessConfigs",
            codec=interfaces.IPV6_ACCESS_CONFIGS, update=IPV6_ACCESS, unknown_when=_IPV6, fields=[
        text("network_tier", "The network tier, such as PREMIUM.",
             required=True, codec=UPPER_CASE, upstream_ignores_edits=True),
        text("name", "Its name.", update=REPLACE),
        text("external_ipv6", "The first address of the range.", codec=IP_ADDRESS, update=REPLACE),
        text("external_ipv6_prefix_length", "The prefix length of the range.",
             codec=interfaces.LENGTH_AS_TEXT, check=interfaces.PREFIX_LENGTH, update=REPLACE),
        text("public_ptr_domain_name", interfaces.PTR, upstream_ignores_edits=True),
        interfaces.SET_IPV6_PUBLIC_PTR,
        interfaces.IP_COLLECTION._replace(update=REPLACE),
        _POLICY,
    ]),
    blocks("alias_ip_range", "Further internal addresses, as for containers.",
           api="aliasIpRanges", key="ip_cidr_range", update=ALIAS_RANGES, fields=interfaces.ALIAS_RANGE),
    interfaces.ALIAS_IPV6_RANGE._replace(update=methods.ALIAS_IPV6_RANGES),
])
# fmt: on
