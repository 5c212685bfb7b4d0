"""The rules for a record set's configuration."""

import re
from collections import Counter
from collections.abc import Iterator

from stratiform.services.dns.checks import doubt, known_values
from stratiform.services.dns.codecs import ADDRESSES, faults
from stratiform.services.dns.record_set import paths
from stratiform.values import UNKNOWN, Problem, State, as_list, as_strings, as_text, describe, first


def values_suit_the_type(config: State) -> Iterator[Problem]:
    for block, path in paths.value_lists(config):
        for fault in faults(as_text(config["type"]), as_list(block["rrdatas"])):
            yield Problem("Invalid value for rrdatas", f"`{describe(path)}` {fault}.", path)


def doubts(record: State) -> Iterator[Problem]:
    for dotted in paths.LOCATIONS:
        locations = [(as_text(location), path) for location, path in known_values(record, dotted)]
        counts = Counter(location for location, _ in locations)
        for location, path in dict(locations).items():
            if counts[location] > 1:
                yield doubt(path, f"repeats {location}. Put a region's values in one block")
            if not re.fullmatch(r"[a-z]+(-[a-z]+)+\d+", location):
                yield doubt(path, f'must be a region such as us-east1, not "{location[:80]}"')
    address = ADDRESSES.get(as_text(record["type"]))
    for dotted in paths.TARGETS if record["type"] is not UNKNOWN else ():
        for targets, path in known_values(record, dotted):
            if address is None:
                yield doubt(path, "is only for A and AAAA records")
            elif not all(map(address.passes, as_strings(first(targets)["external_endpoints"]))):
                yield doubt((*path, 0, "external_endpoints"), f"must hold only values that are {address.expects}")
