"""GPU models, and the zones that have each. A plausible selection, not Google's stock of the day."""

from typing import NamedTuple

from stratiform.sandbox.compute.catalogue.places import entry
from stratiform.sandbox.compute.links import last, url
from stratiform.sandbox.core import Json


class Gpu(NamedTuple):
    title: str
    maximum_cards: int
    series: str
    """The machine series that takes it."""
    zones: frozenset[str]


def _zones(regions: str) -> frozenset[str]:
    """Expands `us-east1:cd` to us-east1-c and us-east1-d."""
    pairs = (item.split(":") for item in regions.split())
    return frozenset(f"{region}-{letter}" for region, letters in pairs for letter in letters)


_T4 = _zones(
    "asia-east1:ac asia-northeast1:ac asia-south1:ab asia-southeast1:abc australia-southeast1:ac europe-west1:bcd "
    "europe-west2:ab europe-west3:b europe-west4:abc northamerica-northeast1:c southamerica-east1:ac "
    "us-central1:abcf us-east1:cd us-east4:abc us-west1:ab us-west2:bc us-west4:ab"
)
_L4 = _zones(
    "asia-east1:abc asia-northeast1:ac asia-south1:abc asia-southeast1:abc europe-west1:bc europe-west2:ab "
    "europe-west3:b europe-west4:abc us-central1:abc us-east1:bcd us-east4:ac us-west1:abc us-west4:ac"
)
_P4 = _zones("asia-southeast1:bc australia-southeast1:ab europe-west4:bc us-central1:ac us-east4:abc us-west2:bc")
_P100 = _zones("asia-east1:ac europe-west1:bd europe-west4:a us-central1:cf us-east1:bc us-west1:ab")
_V100 = _zones("asia-east1:c europe-west4:abc us-central1:abcf us-east1:c us-west1:ab")
_A100 = _zones("asia-northeast1:ac asia-southeast1:bc europe-west4:ab us-central1:abcf us-east1:b us-west1:b")
_A100_80GB = _zones("asia-southeast1:c europe-west4:a us-central1:ac us-east4:c us-east5:b")
_H100 = _zones("asia-southeast1:bc europe-west1:b us-central1:abc us-east4:abc us-east5:a us-west1:ab")

GPUS = {
    "nvidia-a100-80gb": Gpu("NVIDIA A100 80GB", 8, "a2", _A100_80GB),
    "nvidia-b200": Gpu("NVIDIA B200 180GB", 8, "a4", _zones("us-central1:b us-east1:b")),
    "nvidia-h100-80gb": Gpu("NVIDIA H100 80GB", 8, "a3", _H100),
    "nvidia-h200-141gb": Gpu("NVIDIA H200 141GB", 8, "a3", _zones("europe-west1:b us-central1:b us-east4:b")),
    "nvidia-l4": Gpu("NVIDIA L4", 8, "g2", _L4),
    "nvidia-rtx-pro-6000": Gpu("NVIDIA RTX PRO 6000", 8, "g4", _zones("europe-west4:a us-central1:bf")),
    "nvidia-tesla-a100": Gpu("NVIDIA A100 40GB", 16, "a2", _A100),
    "nvidia-tesla-p100": Gpu("NVIDIA Tesla P100", 4, "n1", _P100),
    "nvidia-tesla-p4": Gpu("NVIDIA Tesla P4", 4, "n1", _P4),
    "nvidia-tesla-t4": Gpu("NVIDIA T4", 4, "n1", _T4),
    "nvidia-tesla-v100": Gpu("NVIDIA V100", 8, "n1", _V100),
}


def accelerator_type(project: str, zone: str, reference: str) -> Json | None:
    name, scope = last(reference), f"projects/{project}/zones/{zone}"
    gpu = GPUS.get(name)
    if gpu is None or zone not in gpu.zones:
        return None
    return entry("acceleratorType", scope, name, gpu.title) | {
        "zone": url(scope),
        "maximumCardsPerInstance": gpu.maximum_cards,
    }
