"""The common public image families. Each has a current image, and any other date in its pattern is an older one."""

import re
from typing import NamedTuple

from stratiform.sandbox.compute.links import stable_id, url
from stratiform.sandbox.core import Json, fingerprint

RELEASE = "20260915"
DATAPROC_PROJECT = "cloud-dataproc"
_FEATURES = ("UEFI_COMPATIBLE", "VIRTIO_SCSI_MULTIQUEUE", "GVNIC", "SEV_CAPABLE")


class Family(NamedTuple):
    stem: str
    """An image's name, up to the `-v` and date."""
    size_gb: int = 10


def _named_alike(*families: str, size_gb: int) -> dict[str, Family]:
    return {family: Family(family, size_gb) for family in families}


FAMILIES = {
    "centos-cloud": _named_alike("centos-stream-9", "centos-stream-10", size_gb=20),
    "cos-cloud": {
        "cos-stable": Family("cos-stable-121-18867-199"),
        "cos-117-lts": Family("cos-117-18613-339"),
        "cos-121-lts": Family("cos-121-18867-199"),
    },
    "debian-cloud": {
        "debian-11": Family("debian-11-bullseye"),
        "debian-12": Family("debian-12-bookworm"),
        "debian-12-arm64": Family("debian-12-bookworm-arm64"),
        "debian-13": Family("debian-13-trixie"),
        "debian-13-arm64": Family("debian-13-trixie-arm64"),
    },
    "fedora-coreos-cloud": _named_alike("fedora-coreos-stable", size_gb=10),
    "rhel-cloud": _named_alike("rhel-8", "rhel-9", "rhel-10", size_gb=20),
    "rocky-linux-cloud": _named_alike(
        "rocky-linux-8", "rocky-linux-9", "rocky-linux-9-optimized-gcp", "rocky-linux-10", size_gb=20
    ),
    "suse-cloud": {"sles-15": Family("sles-15-sp7")},
    "ubuntu-os-cloud": {
        "ubuntu-2004-lts": Family("ubuntu-2004-focal"),
        "ubuntu-2204-lts": Family("ubuntu-2204-jammy"),
        "ubuntu-2204-lts-arm64": Family("ubuntu-2204-jammy-arm64"),
        "ubuntu-2404-lts-amd64": Family("ubuntu-2404-noble-amd64"),
        "ubuntu-2404-lts-arm64": Family("ubuntu-2404-noble-arm64"),
        "ubuntu-minimal-2204-lts": Family("ubuntu-minimal-2204-jammy"),
        "ubuntu-minimal-2404-lts-amd64": Family("ubuntu-minimal-2404-noble-amd64"),
    },
    "windows-cloud": {
        "windows-2019": Family("windows-server-2019-dc", 50),
        "windows-2022": Family("windows-server-2022-dc", 50),
        "windows-2025": Family("windows-server-2025-dc", 50),
    },
}


def _document(project: str, name: str, license_name: str, size_gb: int, date: str = RELEASE) -> Json:
    return {
        "kind": "compute#image",
        "id": stable_id(name),
        "creationTimestamp": f"{date[:4]}-{date[4:6]}-{date[6:]}T09:00:00.000-07:00",
        "name": name,
        "description": f"Public image {name}",
        "selfLink": url(f"projects/{project}/global/images/{name}"),
        "status": "READY",
        "sourceType": "RAW",
        "architecture": "ARM64" if "arm64" in name else "X86_64",
        "archiveSizeBytes": str(size_gb * 2**27),
        "diskSizeGb": str(size_gb),
        "licenses": [url(f"projects/{project}/global/licenses/{license_name}")],
        "guestOsFeatures": [{"type": feature} for feature in _FEATURES],
        "labelFingerprint": fingerprint({}),
        "storageLocations": ["asia", "eu", "us"],
    }


def from_family(project: str, family: str, date: str = RELEASE) -> Json | None:
    found = FAMILIES.get(project, {}).get(family)
    if found is None:
        return None
    return _document(project, f"{found.stem}-v{date}", family, found.size_gb, date) | {"family": family}


def public_image(project: str, name: str) -> Json | None:
    if project == DATAPROC_PROJECT and name.startswith("dataproc-"):
        return _document(project, name, "dataproc", 30)
    match = re.fullmatch(r"(.+)-v(20[0-9]{6})", name)
    for family, found in FAMILIES.get(project, {}).items():
        if match and match[1] == found.stem:
            return from_family(project, family, match[2])
    return None


def public_images(project: str) -> list[Json]:
    return [image for family in FAMILIES.get(project, {}) if (image := from_family(project, family))]
