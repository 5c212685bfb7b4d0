"""Regions and zones."""

from typing import NamedTuple

from stratiform.sandbox.compute.links import stable_id, url
from stratiform.sandbox.core import Json

EPOCH = "1969-12-31T16:00:00.000-08:00"
CPU_PLATFORMS = (
    "Intel Broadwell",
    "Intel Cascade Lake",
    "Intel Emerald Rapids",
    "AMD Genoa",
    "Intel Haswell",
    "Intel Ice Lake",
    "Intel Ivy Bridge",
    "AMD Milan",
    "AMD Rome",
    "Intel Sandy Bridge",
    "Intel Sapphire Rapids",
    "Intel Skylake",
)


class Region(NamedTuple):
    automatic_range: str
    """What an auto-mode network gives its subnet here."""
    zone_letters: str = "abc"


REGIONS = {
    "africa-south1": Region("10.218.0.0/20"),
    "asia-east1": Region("10.140.0.0/20"),
    "asia-east2": Region("10.170.0.0/20"),
    "asia-northeast1": Region("10.146.0.0/20"),
    "asia-northeast2": Region("10.174.0.0/20"),
    "asia-northeast3": Region("10.178.0.0/20"),
    "asia-south1": Region("10.160.0.0/20"),
    "asia-south2": Region("10.190.0.0/20"),
    "asia-southeast1": Region("10.148.0.0/20"),
    "asia-southeast2": Region("10.184.0.0/20"),
    "australia-southeast1": Region("10.152.0.0/20"),
    "australia-southeast2": Region("10.192.0.0/20"),
    "europe-central2": Region("10.186.0.0/20"),
    "europe-north1": Region("10.166.0.0/20"),
    "europe-north2": Region("10.226.0.0/20"),
    "europe-southwest1": Region("10.204.0.0/20"),
    "europe-west1": Region("10.132.0.0/20", "bcd"),
    "europe-west10": Region("10.214.0.0/20"),
    "europe-west12": Region("10.210.0.0/20"),
    "europe-west2": Region("10.154.0.0/20"),
    "europe-west3": Region("10.156.0.0/20"),
    "europe-west4": Region("10.164.0.0/20"),
    "europe-west6": Region("10.172.0.0/20"),
    "europe-west8": Region("10.198.0.0/20"),
    "europe-west9": Region("10.200.0.0/20"),
    "me-central1": Region("10.212.0.0/20"),
    "me-central2": Region("10.216.0.0/20"),
    "me-west1": Region("10.208.0.0/20"),
    "northamerica-northeast1": Region("10.162.0.0/20"),
    "northamerica-northeast2": Region("10.188.0.0/20"),
    "northamerica-south1": Region("10.224.0.0/20"),
    "southamerica-east1": Region("10.158.0.0/20"),
    "southamerica-west1": Region("10.194.0.0/20"),
    "us-central1": Region("10.128.0.0/20", "abcf"),
    "us-east1": Region("10.142.0.0/20", "bcd"),
    "us-east4": Region("10.150.0.0/20"),
    "us-east5": Region("10.202.0.0/20"),
    "us-south1": Region("10.206.0.0/20"),
    "us-west1": Region("10.138.0.0/20"),
    "us-west2": Region("10.168.0.0/20"),
    "us-west3": Region("10.180.0.0/20"),
    "us-west4": Region("10.182.0.0/20"),
}


def zones_of(region: str) -> list[str]:
    return [f"{region}-{letter}" for letter in REGIONS[region].zone_letters] if region in REGIONS else []


def region_of(zone: str) -> str:
    return zone.rpartition("-")[0]


ZONES = dict.fromkeys(zone for region in REGIONS for zone in zones_of(region)).keys()


def entry(kind: str, parent: str, name: str, description: str) -> Json:
    """The fields that every catalogue entry has."""
    return {
        "kind": f"compute#{kind}",
        "id": stable_id(name)[:6],
        "creationTimestamp": EPOCH,
        "name": name,
        "description": description,
        "selfLink": url(f"{parent}/{kind}s/{name}"),
    }


def region(project: str, name: str) -> Json | None:
    if name not in REGIONS:
        return None
    zones = [url(f"projects/{project}/zones/{zone}") for zone in zones_of(name)]
    return entry("region", f"projects/{project}", name, name) | {"status": "UP", "zones": zones, "supportsPzs": False}


def zone(project: str, name: str) -> Json | None:
    if name not in ZONES:
        return None
    return entry("zone", f"projects/{project}", name, name) | {
        "status": "UP",
        "region": url(f"projects/{project}/regions/{region_of(name)}"),
        "availableCpuPlatforms": list(CPU_PLATFORMS),
        "supportsPzs": False,
    }
