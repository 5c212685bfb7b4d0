"""A template's network interfaces, and the parts of them that a VM's have too."""

import ipaddress
from collections.abc import Mapping

from stratiform.engine import Proposal
from stratiform.schema import SERVER, Codec, Scope, blocks, integer, text
from stratiform.schema.checks import CIDR_OR_SIZE, IPV4, Check, at_least, between
from stratiform.schema.codecs import IP_ADDRESS, UPPER_CASE, expand_link, link, same_link
from stratiform.schema.rules import at_least_one
from stratiform.schema.spelling import relative, segment_after
from stratiform.values import UNKNOWN, State


def subnetwork_path(interface: State, place: Mapping[str, str]) -> str:
    """The `projects/...` path of an interface's subnet."""
    host = interface["subnetwork_project"]
    where = {**place, "project": host} if host and host is not UNKNOWN else place
    return expand_link(interface["subnetwork"], "regions/{region}/subnetworks", where)


def _encode_subnetwork(_: str, scope: Scope) -> str:
    return subnetwork_path(scope.siblings, scope.place)


def _place_of_subnetwork(scope: Scope) -> Mapping[str, str]:
    """Where a subnet that is given by name is. While `subnetwork_project` is unknown, it may be in any project."""
    host = scope.siblings["subnetwork_project"] or scope.place.get("project")
    return {part: name for part, name in {**scope.place, "project": host}.items() if isinstance(name, str)}


def keep_idle_subnetwork_project(state: State, proposal: Proposal) -> None:
    """Plan the stored `subnetwork_project` where there is no subnet's name for it to complete."""
    sides = [side["network_interface"] for side in (proposal.config, state, proposal.prior) if side]
    if proposal.prior is None or UNKNOWN in sides:
        return
    for wanted, planned, stored in zip(*sides, strict=False):
        subnetwork = wanted["subnetwork"]
        if not subnetwork or (subnetwork is not UNKNOWN and segment_after(subnetwork, "projects")):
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


def typed_as(kind: str) -> Codec:
    """A codec that gives each access config the type that the API requires."""
    return Codec(encode=lambda configs, _: [{"type": kind} | config for config in configs])


SUBNETWORK = Codec(encode=_encode_subnetwork, same=same_link, place=_place_of_subnetwork)
PROJECT_OF_LINK = Codec(encode=lambda *_: None, decode=lambda value: segment_after(value, "projects"))
"""For `subnetwork_project`, which the API has only as a part of the subnet's link."""
_ATTACHMENT = link("regions/{region}/networkAttachments")._replace(decode=relative)
_ALIAS_RANGE = Check("a CIDR range, one address, or only a size such as /24", _is_alias_range)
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
    text("parent_nic_name", "The interface that carries a dynamic one.", output=True),
)
"""The fields that cannot change on a VM either, and so are the same in both."""
ALIAS_RANGE = (
    text("ip_cidr_range", "A range, one address, or only a size such as `/24`.",
         required=True, codec=Codec(same=same_alias_range), check=_ALIAS_RANGE),
    text("subnetwork_range_name", "The subnet's secondary range to take them from. Defaults to its primary range."),
)

NETWORK_INTERFACE = blocks("network_interface", "Network interfaces, the first being `nic0`.", api="networkInterfaces",
                           rules=(at_least_one("network", "subnetwork", "network_attachment"),), fields=[
    *FIXED,
    text("network", "The network, by name or link. A subnet implies it.",
         default=SERVER, codec=link("global/networks")),
    text("subnetwork", "The subnet, by name or link.", default=SERVER, codec=SUBNETWORK),
    text("subnetwork_project", "The project of a subnet that is given by name.",
         api="subnetwork", default=SERVER, codec=PROJECT_OF_LINK),
    text("network_ip", "A fixed internal IPv4 address.", api="networkIP", check=INTERNAL_ADDRESS),
    text("stack_type", "Which IP versions it speaks.",
         default=SERVER, choices=("IPV4_ONLY", "IPV4_IPV6", "IPV6_ONLY"), absent_means="IPV4_ONLY"),
    text("ipv6_address", "A fixed internal IPv6 address.", default=SERVER, codec=IP_ADDRESS),
    integer("internal_ipv6_prefix_length", "The prefix length of its internal IPv6 range.",
            default=SERVER, check=between(0, 128)),
    text("ipv6_access_type", "Whether its IPv6 addresses are internal or external.", output=True),
    text("igmp_query", "Whether it is asked which multicast groups it is in.",
         default=SERVER, choices=("IGMP_QUERY_V2", "IGMP_QUERY_DISABLED"), upstream_ignores_edits=True),
    blocks("access_config", "An external IPv4 address. Only an interface without this block has none.",
            api="accessConfigs", codec=typed_as("ONE_TO_ONE_NAT"), fields=[
        text("nat_ip", "A reserved address. Without it, Google lends one.", api="natIP", default=SERVER, check=IPV4),
        text("network_tier", "The network tier, such as PREMIUM or STANDARD.", default=SERVER, codec=UPPER_CASE),
        text("public_ptr_domain_name", "The name in its reverse DNS record.", output=True),
    ]),
    blocks("ipv6_access_config", "An external IPv6 range.",
            api="ipv6AccessConfigs", codec=typed_as("DIRECT_IPV6"), fields=[
        text("network_tier", "The network tier, such as PREMIUM.", required=True, codec=UPPER_CASE),
        text("name", "Its name.", output=True),
        text("external_ipv6", "The first address of the range.", output=True),
        text("external_ipv6_prefix_length", "The prefix length of the range.", output=True),
        text("public_ptr_domain_name", "The name in its reverse DNS record.", output=True),
    ]),
    blocks("alias_ip_range", "Further internal addresses, as for containers.", ALIAS_RANGE, api="aliasIpRanges"),
])
# fmt: on
