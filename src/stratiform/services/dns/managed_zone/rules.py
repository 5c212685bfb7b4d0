"""The rules for a zone's configuration."""

import re
from collections.abc import Iterator

from stratiform.services.dns.checks import doubt, known_values
from stratiform.services.dns.managed_zone import paths
from stratiform.values import Problem, State, as_blocks, as_text, known_blocks

KEY_TYPES = ("keySigning", "zoneSigning")
SIGNED = ("on", "transfer")


def one_spec_per_key_type(config: State) -> Iterator[Problem]:
    types = [spec["key_type"] for _, spec in known_blocks(config["default_key_specs"])]
    for key_type in KEY_TYPES:
        if types.count(key_type) > 1:
            detail = f"Give one `default_key_specs` block for {key_type}, not {types.count(key_type)}."
            yield Problem("Conflicting blocks", detail, ("default_key_specs",))


def doubts(zone: State) -> Iterator[Problem]:
    if zone["visibility"] == "public":
        for block in paths.PRIVATE_ONLY:
            if block.is_set(zone):
                yield doubt(block.path, 'is only for private zones. Set `visibility = "private"`')
    elif zone["visibility"] == "private":
        if paths.LOGGING.of(zone) is True:
            yield doubt(paths.LOGGING.path, "is only for public zones. A DNS server policy logs a network's queries")
        if paths.SIGNING.of(zone) in SIGNED:
            yield doubt(paths.SIGNING.path, "can sign only a public zone")
    if paths.FORWARDING.is_set(zone) and paths.SERVICE_DIRECTORY.is_set(zone):
        yield doubt(paths.SERVICE_DIRECTORY.path, "is not for a zone that has `forwarding_config`")
    for servers, path in known_values(zone, paths.NAME_SERVERS):
        if any(server["ipv4_address"] and server["ipv6_address"] for server in as_blocks(servers)):
            yield doubt(path, "takes `ipv4_address` or `ipv6_address`, not both. Give each address a block of its own")
    for name, path in known_values(zone, paths.GKE_CLUSTER):
        if not re.search(r"projects/[^/]+/locations/[^/]+/clusters/[^/]+$", as_text(name)):
            yield doubt(path, "must look like projects/PROJECT/locations/LOCATION/clusters/NAME")
