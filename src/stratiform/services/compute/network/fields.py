"""The declaration of google_compute_network."""

from stratiform.schema import LOCAL, SERVER, Read, Resource, deletion_policy, flag, integer, project, text
from stratiform.schema.checks import CIDR, at_least, between, liftable, resource_name
from stratiform.schema.codecs import IP_ADDRESS, LINK
from stratiform.services.compute.common import DELETE, INSERT, PARAMS, SELF_LINK
from stratiform.services.compute.network.methods import IPV6, MTU, ROUTING
from stratiform.services.compute.network.rules import documented_limits, med_can_be_set

# fmt: off
NETWORK = Resource("google_compute_network", "A VPC network.", [
    text("name", "Its name.", required=True, check=resource_name()),
    project(),
    text("description", "A description."),
    flag("auto_create_subnetworks", "Whether Google gives it a subnet in every region.", default=True, send_zero=True),
    flag("delete_default_routes_on_create", "Delete its route to the internet as soon as it is made.",
         default=False, update=LOCAL),
    integer("mtu", "The largest packet, in bytes. Google's default is 1460.",
            default=SERVER, update=MTU, check=liftable(between(1300, 8896), at_least(1))),
    flag("enable_ula_internal_ipv6", "Give it an internal IPv6 range.", update=IPV6),
    text("internal_ipv6_range", "That range, a /48 within fd20::/20. Google picks one by default.",
         default=SERVER, codec=IP_ADDRESS, check=CIDR, unknown_when=("enable_ula_internal_ipv6",)),
    text("routing_mode", "Whether its Cloud Routers share routes within their region or everywhere.",
         api="routingConfig.routingMode", default=SERVER, update=ROUTING, choices=("REGIONAL", "GLOBAL")),
    text("bgp_best_path_selection_mode", "How it chooses among BGP routes.",
         api="routingConfig.bgpBestPathSelectionMode", default=SERVER, update=ROUTING, choices=("LEGACY", "STANDARD")),
    flag("bgp_always_compare_med", "In STANDARD mode, compare MED across different neighbouring systems.",
         api="routingConfig.bgpAlwaysCompareMed", default=SERVER, update=ROUTING),
    flag("delete_bgp_always_compare_med", "Clear that setting. A return to LEGACY mode clears it too.",
         api=None, default=False, update=ROUTING, read=Read.NEVER),
    text("bgp_inter_region_cost", "In STANDARD mode, whether the cost between regions is added to MED.",
         api="routingConfig.bgpInterRegionCost", default=SERVER, update=ROUTING,
         choices=("DEFAULT", "ADD_COST_TO_MED")),
    text("network_firewall_policy_enforcement_order",
         "Whether firewall policies apply before or after its own firewall rules.", default="AFTER_CLASSIC_FIREWALL",
         update=ROUTING, choices=("BEFORE_CLASSIC_FIREWALL", "AFTER_CLASSIC_FIREWALL")),
    text("network_profile", "The path or URL of a profile, such as one for RDMA.", codec=LINK),
    PARAMS,
    deletion_policy(),
    text("gateway_ipv4", "The gateway of a legacy network.", api="gatewayIPv4", output=True),
    text("network_id", "Its numeric id.", api="id", output=True),
    text("numeric_id", "The same as `network_id`.", api="id", output=True, deprecated=True),
    SELF_LINK,
],
    service="compute",
    path="projects/{project}/global/networks/{name}",
    create=INSERT,
    delete=DELETE,
    imports=("{project}/{name}", "{name}"),
    identity=("project", "name"),
    timeouts={"create": 20, "update": 20, "delete": 20},
    listed_as="items",
    rules=(med_can_be_set, documented_limits),
)
# fmt: on
