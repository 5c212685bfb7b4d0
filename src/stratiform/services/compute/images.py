"""The many ways to name a disk image."""

from urllib.parse import quote

from stratiform.cloud import Client
from stratiform.schema.spelling import last_segment, relative
from stratiform.values import Path, Problem

_PUBLISHERS = {
    "centos-": "centos-cloud",
    "coreos-": "coreos-cloud",
    "cos-": "cos-cloud",
    "debian-": "debian-cloud",
    "fedora-coreos-": "fedora-coreos-cloud",
    "opensuse-": "opensuse-cloud",
    "rhel-": "rhel-cloud",
    "rocky-linux-": "rocky-linux-cloud",
    "sles-": "suse-cloud",
    "sql-": "windows-sql-cloud",
    "ubuntu-": "ubuntu-os-cloud",
    "windows-": "windows-cloud",
}
"""The public project in which a name with this prefix is looked up, when the user's own project does not have it."""


def image_paths(image: str, project: str) -> list[str]:
    """Every `projects/...` path that a spelling may mean, in the order in which they are tried."""
    image = relative(image)
    publishers = [owner for prefix, owner in _PUBLISHERS.items() if last_segment(image).startswith(prefix)]
    match image.split("/"):
        case ["projects", _, _, *_]:
            return [image]
        case ["global", "images", _, *_]:
            return [f"projects/{project}/{image}"]
        case ["family", name]:
            owners, kinds = [project, *publishers], ["family/"]
        case [owner, "family", name]:
            owners, kinds = [owner], ["family/"]
        case [owner, name]:
            owners, kinds = [owner], ["", "family/"]
        case [name]:
            owners, kinds = [project, *publishers], ["", "family/"]
        case _:
            return []
    return [f"projects/{owner}/global/images/{kind}{name}" for kind in kinds for owner in owners]


def resolve_image(compute: Client, project: str, image: str, path: Path = ()) -> str:
    """What to send for an image. A family stays a family, and a whole path or URL costs no call."""
    if relative(image).startswith("projects/"):
        return image.strip()
    paths = image_paths(image, project)
    if len(paths) == 1:
        return paths[0]
    for candidate in paths:
        if compute.find(quote(candidate, safe="/:")) is not None:
            return candidate
    detail = f'No image or family matches "{image}". Write it as PROJECT/IMAGE or PROJECT/FAMILY.'
    raise Problem("Image not found", detail + (f" Tried: {', '.join(paths)}." if paths else ""), path)


def may_be_same_image(one: str, other: str, project: str) -> bool:
    """Whether two spellings can stand for one image, or for one family."""
    return not set(image_paths(one, project)).isdisjoint(image_paths(other, project))
