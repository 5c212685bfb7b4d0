"""google_compute_network."""

import json
from collections.abc import Iterator

from stratiform.cloud import path_to
from stratiform.cloud.writes import Progress
from stratiform.engine import Call, Handler, Plan, Update
from stratiform.schema import LOCAL, SERVER, Patch, Read, Resource, deletion_policy, flag, integer, project, text
from stratiform.schema.checks import CIDR, between, resource_name
from stratiform.schema.codecs import IP_ADDRESS, LINK
from stratiform.schema.spelling import COMPUTE_URL, relative
from stratiform.services.compute.common import PARAMS, SELF_LINK
from stratiform.values import UNKNOWN, Problem, State

_ANYWHERE = "0.0.0.0/0"


def _send_routing(update: Update) -> None:
    state, whole = update.call.state, update.call.encode()
    routing = whole.get("routingConfig", {})
    # The legacy selection mode takes no value at all for it, not even false.
    if state["delete_bgp_always_compare_med"]:
        routing["bgpAlwaysCompareMed"] = None
    elif any(change.field.name == "bgp_always_compare_med" for change in update.changes):
        routing["bgpAlwaysCompareMed"] = state["bgp_always_compare_med"]
    order = "networkFirewallPolicyEnforcementOrder"
    update.request({"routingConfig": routing, order: whole[order]})


def _send_ula(update: Update) -> None:
    update.request({"enableUlaInternalIpv6": bool(update.call.state["enable_ula_internal_ipv6"])})


def _med_is_set_or_deleted(config: State) -> Iterator[Problem]:
    if config["delete_bgp_always_compare_med"] is True and config["bgp_always_compare_med"] is True:
        detail = "`delete_bgp_always_compare_med` clears `bgp_always_compare_med`, so only one can be true."
        yield Problem("Conflicting arguments", detail, ("delete_bgp_always_compare_med",))


_ROUTING = Patch(send=_send_routing)

# fmt: off
NETWORK = Resource("google_compute_network", "A VPC network.", [
    text("name", "Its name.", required=True, check=resource_name()),
    project(),
    text("description", "A note for people."),
    flag("auto_create_subnetworks", "Whether Google gives it a subnet in every region.", default=True, send_zero=True),
    flag("delete_default_routes_on_create", "Delete its route to the internet as soon as it is made.", default=False, update=LOCAL),
    integer("mtu", "The largest packet, in bytes. Google's default is 1460.", default=SERVER, update=Patch(), check=between(1300, 8896)),
    flag("enable_ula_internal_ipv6", "Give it an internal IPv6 range.", update=Patch(send=_send_ula)),
    text("internal_ipv6_range", "That range, a /48 within fd20::/20. Google picks one by default.", default=SERVER, codec=IP_ADDRESS, check=CIDR, unknown_when=("enable_ula_internal_ipv6",)),
    text("routing_mode", "Whether its Cloud Routers share routes within their region or everywhere.", api="routingConfig.routingMode", default=SERVER, update=_ROUTING, choices=("REGIONAL", "GLOBAL")),
    text("bgp_best_path_selection_mode", "How it chooses among BGP routes.", api="routingConfig.bgpBestPathSelectionMode", default=SERVER, update=_ROUTING, choices=("LEGACY", "STANDARD")),
    flag("bgp_always_compare_med", "In STANDARD mode, compare MED across different neighbouring systems.", api="routingConfig.bgpAlwaysCompareMed", default=SERVER, update=_ROUTING),
    flag("delete_bgp_always_compare_med", "Clear that setting, as a return to LEGACY mode needs.", api=None, default=False, update=_ROUTING, read=Read.NEVER),
    text("bgp_inter_region_cost", "In STANDARD mode, whether the cost between regions is added to MED.", api="routingConfig.bgpInterRegionCost", default=SERVER, update=_ROUTING, choices=("DEFAULT", "ADD_COST_TO_MED")),
    text("network_firewall_policy_enforcement_order", "Whether firewall policies apply before or after its own firewall rules.", default="AFTER_CLASSIC_FIREWALL", update=_ROUTING, choices=("BEFORE_CLASSIC_FIREWALL", "AFTER_CLASSIC_FIREWALL")),
    text("network_profile", "The path or URL of a profile, such as one for RDMA.", codec=LINK),
    PARAMS,
    deletion_policy(),
    text("gateway_ipv4", "The gateway of a legacy network.", api="gatewayIPv4", output=True),
    text("network_id", "Google's number for it.", api="id", output=True),
    text("numeric_id", "The same as `network_id`.", api="id", output=True, deprecated=True),
    SELF_LINK,
],
    service="compute",
    path="projects/{project}/global/networks/{name}",
    imports=("{project}/{name}", "{name}"),
    identity=("project", "name"),
    timeouts={"create": 20, "update": 20, "delete": 20},
    listed_as="items",
    rules=(_med_is_set_or_deleted,),
)
# fmt: on


class Network(Handler):
    resource = NETWORK

    def adjust(self, plan: Plan) -> None:
        clears = plan.planned["delete_bgp_always_compare_med"]
        if clears and plan.planned["bgp_always_compare_med"] is True:
            plan.planned["bgp_always_compare_med"] = UNKNOWN if clears is UNKNOWN else False

    def create(self, call: Call) -> None:
        super().create(call)
        if call.state["delete_default_routes_on_create"]:
            _delete_default_routes(call)


def _delete_default_routes(call: Call) -> None:
    network = call.resource.path.format_map(call.state)
    wanted = f'(network={json.dumps(COMPUTE_URL + network)}) AND (destRange="{_ANYWHERE}")'
    for route in call.api.items(path_to("projects/{project}/global/routes", call.state), query={"filter": wanted}):
        # Checked again, since the price of a filter that Google reads differently is another network's route.
        if relative(route.get("network", "")) == network and route.get("destRange") == _ANYWHERE:
            _delete_route(call, route["name"])


def _delete_route(call: Call, name: str) -> None:
    path = path_to("projects/{project}/global/routes/{name}", call.state | {"name": name})
    call.write("DELETE", path, witness=lambda: Progress.NOT_SEEN if call.api.find(path) else Progress.DONE)
