"""google_compute_subnetwork."""

from collections.abc import Iterator
from ipaddress import ip_network
from itertools import combinations

from stratiform.cloud.writes import Progress
from stratiform.engine import Call, Handler, Plan, Update
from stratiform.schema import (
    LOCAL,
    SERVER,
    Change,
    Codec,
    FromProvider,
    Patch,
    Resource,
    block,
    blocks,
    deletion_policy,
    flag,
    integer,
    number,
    project,
    string_set,
    text,
)
from stratiform.schema.checks import CIDR, between, resource_name
from stratiform.schema.codecs import IP_ADDRESS, LINK, SHORT_NAME, by, link
from stratiform.services.compute.common import PARAMS, SELF_LINK
from stratiform.services.compute.machine import UPPER_CASE
from stratiform.values import UNKNOWN, Json, Path, Problem, State, known

_PROXY_ONLY = ("REGIONAL_MANAGED_PROXY", "GLOBAL_MANAGED_PROXY", "INTERNAL_HTTPS_LOAD_BALANCER")
_IPV6 = ("stack_type", "ipv6_access_type", "ip_collection")


def _send(update: Update, body: Json | None = None) -> None:
    update.request((body or update.body()) | {"fingerprint": update.live().get("fingerprint")})


def _send_stack(update: Update) -> None:
    """These settings depend on each other, so those that stay go along too."""
    keys = {field.api for field in update.call.resource.fields if field.update is update.patch}
    _send(update, {key: value for key, value in update.call.encode().items() if key in keys} | update.body())


def _send_logging(update: Update) -> None:
    # A merge patch would keep the fields that were taken out.
    logging = update.body()["logConfig"]
    _send(update, {"logConfig": {"metadataFields": []} | logging if logging else {"enable": False}})


def _send_ranges(update: Update) -> None:
    """Google refuses to add and remove ranges in one request, and an edit is both."""
    call, change = update.call, update.changes[0]
    old, new = change.old or [], change.new or []
    wanted = update.body()["secondaryIpRanges"] or []
    kept = [sent for item, sent in zip(new, wanted, strict=True) if item in old]
    if len(kept) < len(old) and len(kept) < len(new):

        def removed() -> Progress:
            return Progress.DONE if len(update.live().get("secondaryIpRanges", ())) == len(kept) else Progress.NOT_SEEN

        body = {"secondaryIpRanges": kept, "fingerprint": update.live().get("fingerprint")}
        call.write("PATCH", call.path, body, witness=removed)
    _send(update, {"secondaryIpRanges": wanted})


def _shrinks_or_moves(change: Change, _: State) -> bool:
    if change.new is UNKNOWN or not change.old:
        return False
    old, new = ip_network(change.old), ip_network(change.new)
    return old.network_address not in new or old.prefixlen < new.prefixlen


def _ranges_are_distinct(config: State) -> Iterator[Problem]:
    ranges: list[tuple[Path, State]] = [((), config | {"range_name": None})]
    if config["secondary_ip_range"] is not UNKNOWN:
        secondary = enumerate(config["secondary_ip_range"])
        ranges += [(("secondary_ip_range", index), item) for index, item in secondary if item is not UNKNOWN]
    for (_, one), (path, other) in combinations(ranges, 2):
        name, cidrs = other["range_name"], [one["ip_cidr_range"], other["ip_cidr_range"]]
        if name is not UNKNOWN and name == one["range_name"]:
            yield Problem(
                "Two ranges have one name", f"Give each a name of its own, not {name}.", (*path, "range_name")
            )
        elif all(cidrs) and known(cidrs) and ip_network(cidrs[0]).overlaps(ip_network(cidrs[1])):
            detail = f"{cidrs[1]} overlaps {cidrs[0]}. A subnet's ranges must share no address."
            yield Problem("Overlapping ranges", detail, (*path, "ip_cidr_range"))


_EXPAND = Patch(order=-2, method="POST", suffix="/expandIpCidrRange")
_GOOGLE_ACCESS = Patch(order=-1, method="POST", suffix="/setPrivateIpGoogleAccess")
_STACK = Patch(send=_send_stack)
# PRIVATE_RFC_1918 is an older name of PRIVATE.
_PURPOSE = UPPER_CASE._replace(same=by(lambda purpose: purpose.upper().removesuffix("_RFC_1918")))
_ENABLED = Codec(encode=lambda logging, _: {"enable": True} | logging)

# fmt: off
SUBNETWORK = Resource("google_compute_subnetwork", "A range of addresses in one region of a VPC network.", [
    text("name", "Its name.", required=True, check=resource_name()),
    project(),
    text("region", "Its region. Defaults to the provider's.", default=FromProvider("region"), codec=SHORT_NAME),
    text("network", "Its network, by name or link.", required=True, codec=link("global/networks")),
    text("description", "A note for people."),
    text("ip_cidr_range", "Its primary IPv4 range. It can grow in place; any other change replaces the subnet.", default=SERVER, update=_EXPAND, replace_if=_shrinks_or_moves, check=CIDR),
    text("reserved_internal_range", "An internal range to take the primary range from.", codec=LINK),
    blocks("secondary_ip_range", "Further ranges, for alias addresses. Omitting them all keeps those that it has.", api="secondaryIpRanges", default=SERVER, unordered=True, update=Patch(order=1, send=_send_ranges), fields=[
        text("range_name", "The range's name.", required=True, check=resource_name()),
        text("ip_cidr_range", "Its addresses.", default=SERVER, check=CIDR),
        text("reserved_internal_range", "An internal range to take them from.", codec=LINK),
    ]),
    flag("send_secondary_ip_range_if_empty", "Make omitting every `secondary_ip_range` remove them all.", update=LOCAL),
    flag("private_ip_google_access", "Let VMs with no external address reach Google's APIs.", default=SERVER, update=_GOOGLE_ACCESS, send_zero=True),
    text("private_ipv6_google_access", "The same for IPv6, such as ENABLE_OUTBOUND_VM_ACCESS_TO_GOOGLE.", default=SERVER, update=_STACK, codec=UPPER_CASE),
    text("stack_type", "Which IP versions it has.", default=SERVER, update=_STACK, choices=("IPV4_ONLY", "IPV4_IPV6", "IPV6_ONLY")),
    text("ipv6_access_type", "Whether its IPv6 range is reachable from the internet.", update=_STACK, choices=("EXTERNAL", "INTERNAL")),
    text("ip_collection", "The public delegated prefix to take its IPv6 range from.", update=_STACK, codec=LINK),
    text("external_ipv6_prefix", "Its external IPv6 range.", default=SERVER, codec=IP_ADDRESS, unknown_when=_IPV6),
    text("internal_ipv6_prefix", "Its internal IPv6 range.", default=SERVER, codec=IP_ADDRESS, check=CIDR, unknown_when=_IPV6),
    flag("allow_subnet_cidr_routes_overlap", "Let its ranges overlap routes that are learned by BGP.", default=SERVER, update=_STACK, send_zero=True),
    text("purpose", "What it is for, such as PRIVATE or REGIONAL_MANAGED_PROXY.", default=SERVER, update=Patch(send=_send), codec=_PURPOSE),
    text("role", "Whether a proxy-only subnet is in use or standing by.", update=Patch(send=_send), choices=("ACTIVE", "BACKUP")),
    text("resolve_subnet_mask", "Which addresses answer ARP, so that VMs can be given the subnet's real mask.", choices=("ARP_ALL_RANGES", "ARP_PRIMARY_RANGE", "ARP_BROADCAST_PRIMARY_RANGE", "ARP_BROADCAST_PRIMARY_RANGE_WITH_LEARNING")),
    block("log_config", "Flow logs, which are on only with this block.", update=Patch(send=_send_logging), codec=_ENABLED, fields=[
        text("aggregation_interval", "How long each entry covers.", default="INTERVAL_5_SEC", choices=("INTERVAL_5_SEC", "INTERVAL_30_SEC", "INTERVAL_1_MIN", "INTERVAL_5_MIN", "INTERVAL_10_MIN", "INTERVAL_15_MIN")),
        number("flow_sampling", "The share of entries to keep.", default=0.5, send_zero=True, check=between(0, 1)),
        text("filter_expr", "A CEL expression that chooses which entries to keep.", default="true"),
        text("metadata", "Which annotations an entry has.", default="INCLUDE_ALL_METADATA", choices=("EXCLUDE_ALL_METADATA", "INCLUDE_ALL_METADATA", "CUSTOM_METADATA")),
        string_set("metadata_fields", "The annotations for CUSTOM_METADATA."),
    ]),
    PARAMS,
    deletion_policy(),
    text("gateway_address", "Its default gateway.", output=True),
    text("ipv6_cidr_range", "Its IPv6 range.", output=True, unknown_when=_IPV6),
    text("ipv6_gce_endpoint", "What its IPv6 addresses may be given to.", output=True, unknown_when=_IPV6),
    text("state", "READY, or DRAINING for a proxy-only subnet that is going out of use.", output=True, unknown_when=("role", "purpose")),
    text("creation_timestamp", "When it was made.", output=True),
    integer("subnetwork_id", "Google's number for it.", api="id", output=True),
    text("fingerprint", "Never set.", api=None, output=True, deprecated=True),
    SELF_LINK,
],
    service="compute",
    path="projects/{project}/regions/{region}/subnetworks/{name}",
    imports=("{project}/{region}/{name}", "{region}/{name}", "{name}"),
    identity=("project", "region", "name"),
    timeouts={"create": 20, "update": 20, "delete": 20},
    listed_as="items",
    rules=(_ranges_are_distinct,),
)
# fmt: on


class Subnetwork(Handler):
    resource = SUBNETWORK

    def adjust(self, plan: Plan) -> None:
        clears = plan.config["send_secondary_ip_range_if_empty"]
        if clears and not plan.config["secondary_ip_range"]:
            plan.planned["secondary_ip_range"] = UNKNOWN if clears is UNKNOWN else []

    def observe(self, call: Call, state: State, before: State | None, live: Json) -> None:
        # Google keeps the settings of logs that were turned off.
        if not (live.get("logConfig") or {}).get("enable"):
            state["log_config"] = []

    def create(self, call: Call) -> None:
        body = call.encode()
        # The path names it.
        del body["region"]
        if body.get("purpose") not in _PROXY_ONLY:
            body.setdefault("logConfig", {"enable": False})
        self.insert(call, body)
