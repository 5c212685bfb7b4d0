"""The other ways in which hashicorp/google and google-beta write an API's version in a path."""

import re

_REWRITES = (
    # Older releases remove the version from an endpoint only if it starts with https, and their libraries then add
    # it again, as in /dataproc/v1/v1/.
    (re.compile(r"\A/(\w+)/(v\d)/(?=\2(beta\d)?/)"), r"/\1/"),
    # Cloud DNS's library adds dns/v1/ or dns/v1beta2/ to the endpoint, which may or may not have kept its own version.
    (re.compile(r"\A/cloud-dns/(v1/)?(dns/)?v1beta2/(dns/v1beta2/)?"), "/dns/v1beta2/"),
    (re.compile(r"\A/cloud-dns/(v1/)?(dns/v1/)?"), "/dns/v1/"),
)


def served_path(path: str) -> str:
    """The path with its API's version written once, and as the sandbox serves it."""
    for pattern, replacement in _REWRITES:
        path = pattern.sub(replacement, path)
    return path
