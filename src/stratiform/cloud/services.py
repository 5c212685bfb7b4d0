"""The APIs that we call, and their addresses."""

import re
from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import quote

from stratiform.values import Problem


class Service(NamedTuple):
    endpoint: str
    request_ids: bool = False
    """Whether a repeated write with the same `requestId` does its work once."""
    masks: bool = False
    """Whether a patch names its fields in `updateMask`."""
    snake_case_masks: bool = False
    blocking_polls: bool = False
    """Whether an operation has a `wait` method, which holds the call until the operation ends."""
    beta: str = ""
    """What its beta API has in the place of `v1`."""


SERVICES = {
    "composer": Service("https://composer.googleapis.com/v1/", masks=True, beta="v1beta1"),
    "compute": Service(
        "https://compute.googleapis.com/compute/v1/", request_ids=True, blocking_polls=True, beta="beta"
    ),
    "container": Service("https://container.googleapis.com/v1/"),
    "dataproc": Service("https://dataproc.googleapis.com/v1/", request_ids=True, masks=True, snake_case_masks=True),
    "dns": Service("https://dns.googleapis.com/dns/v1/", beta="v1beta2"),
    "iam_beta": Service("https://iam.googleapis.com/v1/"),
    "iam_credentials": Service("https://iamcredentials.googleapis.com/v1/"),
    "resource_manager": Service("https://cloudresourcemanager.googleapis.com/v1/"),
}


def base_url(service: str, custom: str | None, beta: bool = False) -> str:
    """A custom endpoint may lack its trailing slash or its version."""
    url = (custom or SERVICES[service].endpoint).rstrip("/")
    url = url if re.search(r"/(v\d\w*|beta|alpha)$", url) else f"{url}/v1"
    return (re.sub("/v1$", f"/{SERVICES[service].beta}", url) if beta else url) + "/"


def path_to(template: str, values: Mapping[str, object]) -> str:
    """Fill a REST path so that each value stays one segment."""

    def segment(placeholder: re.Match[str]) -> str:
        name = placeholder[1]
        value = str(values.get(name) or "")
        if not value.strip("."):
            raise Problem(f"No {name} is set", f"Set `{name}` on the resource or the provider.")
        return quote(value, safe=":@*")

    return re.sub(r"\{(\w+)\}", segment, template)
