"""Disk types, which every zone has."""

from typing import NamedTuple

from stratiform.sandbox.compute.catalogue.places import ZONES, entry
from stratiform.sandbox.compute.links import last, url
from stratiform.sandbox.core import Json


class DiskType(NamedTuple):
    title: str
    default_gb: int
    least_gb: int = 10
    most_gb: int = 65536


DISK_TYPES = {
    "hyperdisk-balanced": DiskType("Hyperdisk Balanced", 100, 4),
    "hyperdisk-balanced-high-availability": DiskType("Hyperdisk Balanced High Availability", 100, 4),
    "hyperdisk-extreme": DiskType("Hyperdisk Extreme", 1000, 64),
    "hyperdisk-ml": DiskType("Hyperdisk ML", 100, 4),
    "hyperdisk-throughput": DiskType("Hyperdisk Throughput", 2048, 2048, 32768),
    "local-ssd": DiskType("Local SSD", 375, 375, 375),
    "pd-balanced": DiskType("Balanced Persistent Disk", 100),
    "pd-extreme": DiskType("Extreme Persistent Disk", 1000, 500),
    "pd-ssd": DiskType("SSD Persistent Disk", 100),
    "pd-standard": DiskType("Standard Persistent Disk", 500),
}


def disk_type(project: str, zone: str, reference: str) -> Json | None:
    name, scope = last(reference), f"projects/{project}/zones/{zone}"
    found = DISK_TYPES.get(name)
    if found is None or zone not in ZONES:
        return None
    return entry("diskType", scope, name, found.title) | {
        "zone": url(scope),
        "validDiskSize": f"{found.least_gb}GB-{found.most_gb}GB",
        "defaultDiskSizeGb": str(found.default_gb),
    }
