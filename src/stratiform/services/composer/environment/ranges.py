"""An environment's address ranges, and what they may collide with."""

import ipaddress
from collections.abc import Iterator
from itertools import combinations

from stratiform.schema import Attribute
from stratiform.schema.checks import CIDR
from stratiform.services.composer.environment import paths
from stratiform.services.composer.environment.codecs import is_private
from stratiform.values import Diagnostics, Json, State, dig

Range = ipaddress.IPv4Network | ipaddress.IPv6Network

_ONE_PER_GENERATION = (paths.WEB_SERVER_RANGE, paths.COMPOSER_RANGE)
_ARGUMENTS = (*paths.CLUSTER_RANGES, paths.MASTER_RANGE, paths.DATABASE_RANGE, *_ONE_PER_GENERATION)
_CLUSTER_RANGES = {"Pods": "clusterIpv4", "Services": "servicesIpv4"}
_PRIVATE_RANGES = {
    "control plane": "privateClusterConfig.masterIpv4",
    "database": "cloudSqlIpv4",
    "web server": "webServerIpv4",
    "Composer network": "cloudComposerNetworkIpv4",
}


def _parse(cidr: str | None) -> Range | None:
    return ipaddress.ip_network(cidr) if cidr and CIDR.passes(cidr) else None


def configured(config: State) -> dict[Attribute, Range]:
    return {name: found for name in _ARGUMENTS if (found := _parse(name.text(config)))}


def _short(argument: str) -> str:
    return argument.rpartition(".")[2]


def check_each_other(config: State, diagnostics: Diagnostics) -> None:
    for (one, first), (other, second) in combinations(configured(config).items(), 2):
        # Each generation uses only one of these two, and they have the same default.
        if first.overlaps(second) and (one, other) != _ONE_PER_GENERATION:
            detail = f"`{_short(other)}`, {second}, overlaps `{_short(one)}`, {first}. Give each a range of its own."
            diagnostics.error("Address ranges overlap", detail, other.path)


def check_against(config: State, taken: str | None, holder: str, diagnostics: Diagnostics) -> None:
    """Warn of each configured range that overlaps a taken one. It is no error, since this apply may free that one."""
    theirs = _parse(taken)
    for argument, ours in configured(config).items():
        if theirs and ours.overlaps(theirs):
            detail = (
                f"`{_short(argument)}`, {ours}, overlaps {theirs}, which is {holder}. "
                "The create may fail late unless that is freed first. Choose a range that the network does not use."
            )
            diagnostics.warn("An address range is in use", detail, argument.path)


def held_by(neighbour: Json) -> Iterator[tuple[str, str | None]]:
    """What each range is for, and the range. A public environment reports private ranges that it does not use."""
    for use, key in _CLUSTER_RANGES.items():
        yield use, dig(neighbour, f"config.nodeConfig.ipAllocationPolicy.{key}CidrBlock")
    settings = dig(neighbour, "config.privateEnvironmentConfig")
    for use, key in _PRIVATE_RANGES.items() if is_private(neighbour) else ():
        yield use, dig(settings, f"{key}ReservedRange") or dig(settings, f"{key}CidrBlock")
