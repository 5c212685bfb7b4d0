"""What a network's configuration must not combine."""

from collections.abc import Iterator
from ipaddress import ip_network

from stratiform.values import Doubt, Problem, State, as_text

_UNIQUE_LOCAL, _IPV6_PREFIX_LENGTH = ip_network("fd20::/20"), 48


def med_can_be_set(config: State) -> Iterator[Problem]:
    if config["bgp_always_compare_med"] is not True:
        return
    if config["delete_bgp_always_compare_med"] is True:
        detail = "`delete_bgp_always_compare_med` clears `bgp_always_compare_med`, so only one can be true."
        yield Problem("Conflicting arguments", detail, ("delete_bgp_always_compare_med",))
    elif config["bgp_best_path_selection_mode"] == "LEGACY":
        detail = "Google takes `bgp_always_compare_med` only in STANDARD mode. Remove it, or use that mode."
        yield Problem("Conflicting arguments", detail, ("bgp_always_compare_med",))


def documented_limits(config: State) -> Iterator[Doubt]:
    """What the descriptions in Google's discovery document rule out."""
    if chosen := as_text(config["internal_ipv6_range"]):
        block, path = ip_network(chosen), ("internal_ipv6_range",)
        if block.prefixlen != _IPV6_PREFIX_LENGTH or block.network_address not in _UNIQUE_LOCAL:
            detail = f"`internal_ipv6_range` must be a /{_IPV6_PREFIX_LENGTH} within {_UNIQUE_LOCAL}, not {chosen}."
            yield Doubt("Google may refuse this internal_ipv6_range", detail, path)
        if not config["enable_ula_internal_ipv6"]:
            detail = "`internal_ipv6_range` needs `enable_ula_internal_ipv6 = true`."
            yield Doubt("Google may refuse this internal_ipv6_range", detail, path)
    if config["bgp_inter_region_cost"] == "ADD_COST_TO_MED" and config["bgp_best_path_selection_mode"] == "LEGACY":
        detail = "`bgp_inter_region_cost` applies only when `bgp_best_path_selection_mode` is STANDARD."
        yield Doubt("Google may refuse this bgp_inter_region_cost", detail, ("bgp_inter_region_cost",))
    if (profile := as_text(config["network_profile"])) and "/" not in profile:
        detail = (
            f"`network_profile` must be a URL or a path, such as projects/PROJECT/global/networkProfiles/{profile}."
        )
        yield Doubt("Google may refuse this network_profile", detail, ("network_profile",))
