"""A template's network interfaces, and the parts of them that a VM's have too."""

import ipaddress
from collections.abc import Iterator, Mapping

from stratiform.engine import Proposal
from stratiform.schema import SERVER, Codec, Scope, blocks, flag, integer, text
from stratiform.schema.checks import CIDR_OR_SIZE, IPV4, IPV6, Check, at_least, between, matches
from stratiform.schema.codecs import IP_ADDRESS, UPPER_CASE, expand_link, link, same_link
from stratiform.schema.rules import at_least_one
from stratiform.schema.spelling import relative, segment_after
from stratiform.values import Doubt, Json, Problem, State, as_blocks, as_text, is_set


def _encode_subnetwork(subnetwork: str, scope: Scope) -> str:
    """The `projects/...` path of an interface's subnet."""
    host = as_text(scope.siblings["subnetwork_project"])
    where = {**scope.place, "project": host} if host else scope.place
    return expand_link(subnetwork, "regions/{region}/subnetworks", where)


def _place_of_subnetwork(scope: Scope) -> Mapping[str, str]:
    """Where a subnet that is given by name is. While `subnetwork_project` is unknown, it may be in any project."""
    host = scope.siblings["subnetwork_project"] or scope.place.get("project")
    return {part: name for part, name in {**scope.place, "project": host}.items() if isinstance(name, str)}


def keep_idle_subnetwork_project(state: State, proposal: Proposal) -> None:
    """Plan the stored `subnetwork_project` where there is no subnet's name for it to complete."""
    if proposal.prior is None:
        return
    sides = [as_blocks(side["network_interface"]) for side in (proposal.config, state, proposal.prior)]
    for wanted, planned, stored in zip(*sides, strict=False):
        subnetwork = wanted["subnetwork"]
        if not subnetwork or segment_after(as_text(subnetwork), "projects"):
            planned["subnetwork_project"] = stored["subnetwork_project"]


def _is_alias_range(value: str) -> bool:
    try:
        return bool(CIDR_OR_SIZE.passes(value) or ipaddress.ip_address(value))
    except ValueError:
        return False


def same_alias_range(wanted: str, stored: str) -> bool:
    """A size such as /24 accepts any range of that size, and an address is its /32."""
    if wanted.startswith("/"):
        return stored.endswith(wanted)
    return wanted.removesuffix("/32") == stored.removesuffix("/32")


def _is_ipv6_alias_range(value: str) -> bool:
    try:
        return bool(ipaddress.IPv6Network(f"::{value}" if value.startswith("/") else value))
    except ValueError:
        return False


def _same_ipv6_alias_range(wanted: str, stored: str) -> bool:
    if wanted.startswith("/"):
        return stored.endswith(wanted)
    return bool(IP_ADDRESS.same and IP_ADDRESS.same(wanted, stored))


def _access_configs(configs: list[Json], _: Scope) -> list[Json]:
    """Google takes a name for the reverse DNS record only together with the flag that asks for the record."""
    return [
        Json({"type": "ONE_TO_ONE_NAT"} | config | ({"setPublicPtr": True} if "publicPtrDomainName" in config else {}))
        for config in configs
    ]


def named_record_exists(config: State) -> Iterator[Problem]:
    if is_set(config["public_ptr_domain_name"]) and config["set_public_ptr"] is False:
        detail = "`public_ptr_domain_name` names a record that `set_public_ptr = false` turns off. Keep only one."
        yield Problem("Conflicting arguments", detail, ("set_public_ptr",))


def settings_fit_the_interface(config: State) -> Iterator[Doubt]:
    """What the descriptions in Google's discovery document rule out."""
    in_a_subnet = is_set(config["network"]) or is_set(config["subnetwork"])
    for name in ("enable_vpc_scoped_dns", "service_class_id"):
        if is_set(config[name]) and in_a_subnet and not config["network_attachment"]:
            yield Doubt(f"Google may refuse this {name}", f"`{name}` needs a `network_attachment`.", (name,))


SUBNETWORK = Codec(encode=_encode_subnetwork, same=same_link, place=_place_of_subnetwork)
PROJECT_OF_LINK = Codec(encode=lambda *_: None, decode=lambda value: segment_after(value, "projects"))
"""For `subnetwork_project`, which the API has only as a part of the subnet's link."""
ACCESS_CONFIGS = Codec(encode=_access_configs)
IPV6_ACCESS_CONFIGS = Codec(encode=lambda configs, _: [{"type": "DIRECT_IPV6"} | config for config in configs])
SECURITY_POLICY = link("regions/{region}/securityPolicies")
DELEGATED_PREFIX = link("regions/{region}/publicDelegatedPrefixes")
PREFIX_LENGTH = matches("[0-9]{1,3}", "a prefix length such as 96")
LENGTH_AS_TEXT = Codec(encode=lambda length, _: int(length))
PTR = "The name in its reverse DNS record."
_ATTACHMENT = link("regions/{region}/networkAttachments")._replace(decode=relative)
_ALIAS_RANGE = Check("a CIDR range, one address, or only a size such as /24", _is_alias_range)
_IPV6_ALIAS_RANGE = Check("an IPv6 range, or only a size such as /96", _is_ipv6_alias_range)
INTERNAL_ADDRESS = Check(
    f"{IPV4.expects}, or a reserved address", lambda value: value[0].isalpha() or IPV4.passes(value)
)

# fmt: off
FIXED = (
    text("name", "Its name, such as `nic0`.", output=True),
    text("network_attachment", "The Private Service Connect attachment to join instead of a subnet.",
         default=SERVER, codec=_ATTACHMENT),
    text("nic_type", "The kind of virtual network card.", choices=("GVNIC", "VIRTIO_NET", "MRDMA", "IRDMA", "IDPF")),
    integer("queue_count", "How many receive and transmit queues it has.", check=at_least(0)),
    integer("vlan", "The VLAN tag that makes it a dynamic interface.", check=between(2, 255)),
    text("parent_nic_name", "The interface that carries a dynamic one, such as `nic0`.",
         default=SERVER, check=matches(r"nic\d{1,2}", "an interface's name such as nic0"),
         not_in_upstream=True, output_in_upstream=True),
    flag("enable_vpc_scoped_dns", "Resolve DNS names through the network behind its `network_attachment`.",
         default=SERVER, not_in_upstream=True),
    text("service_class_id", "The producer's service class, for a `network_attachment`.",
         default=SERVER, not_in_upstream=True),
)
"""The fields that cannot change on a VM either, and so are the same in both."""
ALIAS_RANGE = (
    text("ip_cidr_range", "A range, one address, or only a size such as `/24`.",
         required=True, codec=Codec(same=same_alias_range), check=_ALIAS_RANGE),
    text("subnetwork_range_name", "The subnet's secondary range to take them from. Defaults to its primary range."),
)
ALIAS_IPV6_RANGE = blocks("alias_ipv6_range", "Further IPv6 ranges, as for containers.",
        api="aliasIpv6Ranges", key="ip_cidr_range", not_in_upstream=True, fields=[
    text("ip_cidr_range", "A range, or only a size such as `/96`.",
         required=True, codec=Codec(same=_same_ipv6_alias_range), check=_IPV6_ALIAS_RANGE),
    ALIAS_RANGE[1],
])
ACCESS_NAME = text("name", "Its name.", default=SERVER, not_in_upstream=True)
SET_PUBLIC_PTR = flag("set_public_ptr", "Give it a reverse DNS record. `public_ptr_domain_name` implies that.",
        default=SERVER, not_in_upstream=True)
SET_IPV6_PUBLIC_PTR = SET_PUBLIC_PTR._replace(doc="Google stores this, and makes a reverse DNS record either way.")
IP_COLLECTION = text("ip_collection", "The public delegated prefix to take the address from, by name or link.",
        default=SERVER, codec=DELEGATED_PREFIX, not_in_beta=True, not_in_upstream=True)
_ANY_ACCESS = (
    IP_COLLECTION,
    text("public_ptr_domain_name", PTR, default=SERVER, not_in_upstream=True, output_in_upstream=True),
    text("security_policy", "The Cloud Armor policy that guards it, by name or link.",
         default=SERVER, codec=SECURITY_POLICY, not_in_upstream=True),
)

NETWORK_INTERFACE = blocks("network_interface", "Network interfaces, the first being `nic0`.", api="networkInterfaces",
        rules=(at_least_one("network", "subnetwork", "network_attachment"), settings_fit_the_interface), fields=[
    *FIXED,
    text("network", "The network, by name or link. A subnet implies it.",
         default=SERVER, codec=link("global/networks")),
    text("subnetwork", "The subnet, by name or link.", default=SERVER, codec=SUBNETWORK),
    text("subnetwork_project", "The project of a subnet that is given by name.",
         api="subnetwork", default=SERVER, codec=PROJECT_OF_LINK),
    text("network_ip", "A fixed internal IPv4 address.", api="networkIP", check=INTERNAL_ADDRESS),
    text("stack_type", "Which IP versions it uses.",
         default=SERVER, choices=("IPV4_ONLY", "IPV4_IPV6", "IPV6_ONLY"), absent_means="IPV4_ONLY"),
    text("ipv6_address", "A fixed internal IPv6 address.", default=SERVER, codec=IP_ADDRESS),
    integer("internal_ipv6_prefix_length", "The prefix length of its internal IPv6 range.",
            default=SERVER, check=between(0, 128)),
    text("ipv6_access_type", "Whether its IPv6 addresses are internal or external.", output=True),
    text("igmp_query", "Whether it is asked which multicast groups it is in.",
         default=SERVER, choices=("IGMP_QUERY_V2", "IGMP_QUERY_DISABLED"), upstream_ignores_edits=True),
    blocks("access_config", "An external IPv4 address. Only an interface without this block has none.",
            api="accessConfigs", codec=ACCESS_CONFIGS, rules=(named_record_exists,), fields=[
        text("nat_ip", "A reserved address. By default it is ephemeral.", api="natIP", default=SERVER, check=IPV4),
        text("network_tier", "The network tier, such as PREMIUM or STANDARD.", default=SERVER, codec=UPPER_CASE),
        ACCESS_NAME,
        SET_PUBLIC_PTR,
        *_ANY_ACCESS,
    ]),
    blocks("ipv6_access_config", "An external IPv6 range.",
            api="ipv6AccessConfigs", codec=IPV6_ACCESS_CONFIGS, fields=[
        text("network_tier", "The network tier, such as PREMIUM.", required=True, codec=UPPER_CASE),
        text("external_ipv6", "The first address of the range.",
             default=SERVER, codec=IP_ADDRESS, check=IPV6, not_in_upstream=True, output_in_upstream=True),
        text("external_ipv6_prefix_length", "The prefix length of the range.",
             default=SERVER, codec=LENGTH_AS_TEXT, check=PREFIX_LENGTH, not_in_upstream=True, output_in_upstream=True),
        ACCESS_NAME._replace(output_in_upstream=True),
        SET_IPV6_PUBLIC_PTR,
        *_ANY_ACCESS,
    ]),
    blocks("alias_ip_range", "Further internal addresses, as for containers.", ALIAS_RANGE, api="aliasIpRanges"),
    ALIAS_IPV6_RANGE,
])
# fmt: on
