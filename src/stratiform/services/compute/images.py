"""The many ways to name a disk image."""

from urllib.parse import quote

from stratiform.cloud import Client
from stratiform.schema.spelling import last_segment, relative, segment_after
from stratiform.values import Path, Problem

_PUBLISHERS = {
    "windows-sql": "windows-sql-cloud",
    "centos": "centos-cloud",
    "coreos": "coreos-cloud",
    "debian": "debian-cloud",
    "opensuse": "opensuse-cloud",
    "rhel": "rhel-cloud",
    "rocky-linux": "rocky-linux-cloud",
    "sles": "suse-cloud",
    "ubuntu": "ubuntu-os-cloud",
    "windows": "windows-cloud",
    "cos-": "cos-cloud",
}
_ABBREVIATIONS = {"win": "windows", "std": "standard", "ent": "enterprise", "exp": "express"}
_VARIANTS = {"core", "minimal", "pro", "containers", "optimized"}


def image_paths(image: str, project: str) -> list[str]:
    """Every `projects/...` path that a spelling may mean, in the order in which they are tried."""
    image = relative(image)
    publishers = [owner for word, owner in _PUBLISHERS.items() if word in image][:1]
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


def same_image(wanted: str, stored: str) -> bool:
    """Whether a disk's image is the one named, or by its name belongs to the family named."""
    stored = relative(stored)
    owner = segment_after(stored, "projects") or ""
    paths = image_paths(wanted, owner)
    families = f"projects/{owner}/global/images/family/"
    return stored in (relative(wanted), *paths) or (
        not stored.startswith(families)
        and any(path.startswith(families) and _in_family(last_segment(stored), last_segment(path)) for path in paths)
    )


def may_be_of_family(wanted: str, stored: str) -> bool:
    """Whether only a lookup could tell: unlike a vendor's, a project's own images need not be named after their family."""
    owner = segment_after(relative(stored), "projects") or ""
    families = f"projects/{owner}/global/images/family/"
    paths = image_paths(wanted, owner)
    own_family = bool(paths) and paths[0].startswith(families) and owner not in _PUBLISHERS.values()
    return own_family and not same_image(wanted, stored)


def _in_family(image: str, family: str) -> bool:
    image_words = set(image.split("-"))
    family_words = {_ABBREVIATIONS.get(word, word) for word in family.split("-")} - {"lts"}
    if ("arm64" in image_words) != ("arm64" in family_words):
        return False
    # Vendors put a release's code name among its family's words, and reorder them.
    return family in image or (family_words <= image_words and not _VARIANTS & (image_words - family_words))
