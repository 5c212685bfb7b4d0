"""Compute's ways of naming an object: a URL, a path from `projects/`, a partial path, or a bare name."""

import re

from stratiform.sandbox.compute.refusals import bad_field
from stratiform.sandbox.core.stamps import number_from

ROOT = "https://www.googleapis.com/compute/v1/"
_PATH = re.compile(r"(?:^|/)(projects/[^/]+/(?:global|regions|zones)/.+)")


def url(path: str) -> str:
    return ROOT + path


def last(reference: str) -> str:
    return reference.rpartition("/")[2]


def path_of(reference: str) -> str:
    """The part from `projects/` on, or the reference itself if it has none."""
    match = _PATH.search(reference)
    return match[1] if match else reference


def project_of(reference: str) -> str:
    return path_of(reference).split("/")[1]


def scope_of(reference: str) -> str:
    """`projects/P/global`, `projects/P/regions/R` or `projects/P/zones/Z`."""
    return path_of(reference).rsplit("/", 2)[0]


def expand(reference: str, scope: str, collection: str) -> str:
    """The full path of a reference, taking whatever it leaves out from `scope`."""
    path = path_of(reference).lstrip("/")
    if path.startswith("projects/"):
        return path
    if "/" not in path:
        return f"{scope}/{collection}/{path}"
    return f"projects/{project_of(scope)}/{path}"


def resolve(reference: str, scope: str, collection: str, field: str) -> str:
    """As `expand`, for the fields in which Google refuses a bare name."""
    path = expand(reference, scope, collection)
    if "/" not in reference or not re.fullmatch(
        rf"projects/[^/]+/(global|(regions|zones)/[^/]+)/{collection}/.+", path
    ):
        raise bad_field(field, reference, "The URL is malformed.")
    return path


def global_scope(reference: str) -> str:
    return f"projects/{project_of(reference)}/global"


def region_scope(reference: str) -> str:
    """The region of a regional or zonal object."""
    place = path_of(reference).split("/")[2:4]
    region = place[1].rpartition("-")[0] if place[0] == "zones" else place[-1]
    return f"projects/{project_of(reference)}/regions/{region}"


def stable_id(name: str) -> str:
    """The numeric id of something that is never stored, the same on every run."""
    return number_from(name, digits=19)
