"""The rules for a zone's configuration."""

import re
from collections.abc import Iterator

from stratiform.services.dns.checks import doubt, known_values
from stratiform.services.dns.managed_zone import paths
from stratiform.values import UNKNOWN, Problem, State

KEY_TYPES = ("keySigning", "zoneSigning")
SIGNED = ("on", "transfer")


def one_spec_per_key_type(config: State) -> Iterator[Problem]:
    specs = config["default_key_specs"]
    types = [] if specs is UNKNOWN else [spec["key_type"] for spec in specs if spec is not UNKNOWN]
    for key_type in KEY_TYPES:
        if types.count(key_type) > 1:
            detail = f"Give one `default_key_specs` block for {key_type}, not {types.count(key_type)}."
            yield Problem("Conflicting blocks", detail, ("default_key_specs",))


def doubts(zone: State) -> Iterator[Problem]:
    if zone["visibility"] == "public":
        for block in paths.PRIVATE_ONLY:
            if zone[block] and zone[block] is not UNKNOWN:
                yield doubt(block.path, 'is only for private zones. Set `visibility = "private"`')
    elif zone["visibility"] == "private":
        if paths.LOGGING.of(zone) is True:
            yield doubt(paths.LOGGING.path, "is only for public zones. A DNS server policy logs a network's queries")
        if paths.SIGNING.of(zone) in SIGNED:
            yield doubt(paths.SIGNING.path, "can sign only a public zone")
    if all(zone[block] and zone[block] is not UNKNOWN for block in (paths.FORWARDING, paths.SERVICE_DIRECTORY)):
        yield doubt(paths.SERVICE_DIRECTORY.path, "is not for a zone that has `forwarding_config`")
    for servers, path in known_values(zone, paths.NAME_SERVERS):
        if any(server["ipv4_address"] and server["ipv6_address"] for server in servers):
            yield doubt(path, "takes `ipv4_address` or `ipv6_address`, not both. Give each address a block of its own")
    for name, path in known_values(zone, paths.GKE_CLUSTER):
        if not re.search(r"projects/[^/]+/locations/[^/]+/clusters/[^/]+$", name):
            yield doubt(path, "must look like projects/PROJECT/locations/LOCATION/clusters/NAME")
