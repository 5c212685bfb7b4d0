"""Machine types, predefined and custom."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from stratiform.sandbox.compute.catalogue.accelerators import GPUS, accelerator_type
from stratiform.sandbox.compute.catalogue.places import ZONES, entry, region_of, zones_of
from stratiform.sandbox.compute.links import last
from stratiform.sandbox.core import Json


class Series(NamedTuple):
    platform: str
    cpus: tuple[int, ...] = ()
    gb_per_cpu: tuple[tuple[str, float], ...] = ()
    regions: frozenset[str] | None = None
    """None means everywhere."""
    disk_type: str = "pd-standard"
    custom_gb_per_cpu: tuple[float, float] | None = None
    architecture: str = "X86_64"


class Shape(NamedTuple):
    cpus: int
    memory_mb: int
    gpu: str = ""
    cards: int = 0
    shared: bool = False


_USUAL = (("standard", 4), ("highmem", 8), ("highcpu", 1))
_NEWER = (("standard", 4), ("highmem", 8), ("highcpu", 2))
_FEW_REGIONS = frozenset({"asia-southeast1", "europe-west4", "us-central1"})
_LARGE_REGIONS = _FEW_REGIONS | {"asia-northeast1", "europe-west1", "europe-west3", "us-east1", "us-east4", "us-west1"}
_HYPERDISK = "hyperdisk-balanced"

# fmt: off
SERIES = {
    "e2": Series("Intel Broadwell", (2, 4, 8, 16, 32), _USUAL, custom_gb_per_cpu=(0.5, 8)),
    "n1": Series("Intel Haswell", (1, 2, 4, 8, 16, 32, 64, 96),
                 (("standard", 3.75), ("highmem", 6.5), ("highcpu", 0.9)), custom_gb_per_cpu=(0.9, 6.5)),
    "n2": Series("Intel Cascade Lake", (2, 4, 8, 16, 32, 48, 64, 80, 96, 128), _USUAL, custom_gb_per_cpu=(0.5, 8)),
    "n2d": Series("AMD Milan", (2, 4, 8, 16, 32, 48, 64, 80, 96, 128, 224), _USUAL, custom_gb_per_cpu=(0.5, 8)),
    "n4": Series("Intel Emerald Rapids", (2, 4, 8, 16, 32, 48, 64, 80), _NEWER, None, _HYPERDISK, (2, 8)),
    "c2": Series("Intel Cascade Lake", (4, 8, 16, 30, 60), (("standard", 4),)),
    "c2d": Series("AMD Milan", (2, 4, 8, 16, 32, 56, 112), _NEWER, _LARGE_REGIONS),
    "c3": Series("Intel Sapphire Rapids", (4, 8, 22, 44, 88, 176), _NEWER, _LARGE_REGIONS, "pd-balanced"),
    "c3d": Series("AMD Genoa", (4, 8, 16, 30, 60, 90, 180, 360), _NEWER, _LARGE_REGIONS, "pd-balanced"),
    "c4": Series("Intel Emerald Rapids", (2, 4, 8, 16, 32, 48, 96, 192),
                 (("standard", 3.75), ("highmem", 7.75), ("highcpu", 2)), None, _HYPERDISK),
    "c4a": Series("Google Axion", (1, 2, 4, 8, 16, 32, 48, 64, 72), _NEWER, _LARGE_REGIONS, _HYPERDISK, None, "ARM64"),
    "t2d": Series("AMD Milan", (1, 2, 4, 8, 16, 32, 48, 60), (("standard", 4),)),
    "t2a": Series("Ampere Altra", (1, 2, 4, 8, 16, 32, 48), (("standard", 4),), _FEW_REGIONS, architecture="ARM64"),
    "m1": Series("Intel Broadwell", (40, 80, 160), (("ultramem", 24.025),), _LARGE_REGIONS),
    "f1": Series("Intel Haswell"),
    "g1": Series("Intel Haswell"),
    "a2": Series("Intel Cascade Lake"),
    "a3": Series("Intel Sapphire Rapids", disk_type=_HYPERDISK),
    "a4": Series("Intel Emerald Rapids", disk_type=_HYPERDISK),
    "g2": Series("Intel Cascade Lake", disk_type="pd-balanced"),
    "g4": Series("AMD Turin", disk_type=_HYPERDISK),
}
# fmt: on

_NEVER_SOLD = {"e2-highmem-32", "n1-highmem-1", "n1-highcpu-1", "n2-highcpu-128", "n2d-highmem-128", "n2d-highmem-224"}
_CUSTOM = re.compile(r"(?:([a-z0-9]+)-)?custom-([0-9]{1,3})-([0-9]{1,7})(-ext)?")


def _shapes() -> Iterator[tuple[str, Shape]]:
    for name, series in SERIES.items():
        for style, gb in series.gb_per_cpu:
            yield from ((f"{name}-{style}-{cpus}", Shape(cpus, round(cpus * gb * 1024))) for cpus in series.cpus)
    for name, cpus, memory in [("e2-micro", 2, 1024), ("e2-small", 2, 2048), ("e2-medium", 2, 4096)]:
        yield name, Shape(cpus, memory, shared=True)
    yield "f1-micro", Shape(1, 614, shared=True)
    yield "g1-small", Shape(1, 1740, shared=True)
    for cards in (1, 2, 4, 8):
        yield f"a2-highgpu-{cards}g", Shape(12 * cards, 85 * 1024 * cards, "nvidia-tesla-a100", cards)
        yield f"a2-ultragpu-{cards}g", Shape(12 * cards, 170 * 1024 * cards, "nvidia-a100-80gb", cards)
        yield f"a3-highgpu-{cards}g", Shape(26 * cards, 234 * 1024 * cards, "nvidia-h100-80gb", cards)
        yield f"g4-standard-{48 * cards}", Shape(48 * cards, 180 * 1024 * cards, "nvidia-rtx-pro-6000", cards)
    yield "a2-megagpu-16g", Shape(96, 1360 * 1024, "nvidia-tesla-a100", 16)
    yield "a3-ultragpu-8g", Shape(224, 2952 * 1024, "nvidia-h200-141gb", 8)
    yield "a4-highgpu-8g", Shape(224, 3968 * 1024, "nvidia-b200", 8)
    for cpus, cards in [(4, 1), (8, 1), (12, 1), (16, 1), (24, 2), (32, 1), (48, 4), (96, 8)]:
        yield f"g2-standard-{cpus}", Shape(cpus, 4096 * cpus, "nvidia-l4", cards)


SHAPES = {name: shape for name, shape in sorted(_shapes()) if name not in _NEVER_SOLD}


def series_name(reference: str) -> str:
    prefix = last(reference).partition("-")[0]
    return "n1" if prefix == "custom" else prefix


def series_of(reference: str) -> Series:
    return SERIES[series_name(reference)]


def _custom_shape(name: str) -> Shape | None:
    match, series = _CUSTOM.fullmatch(name), SERIES.get(series_name(name))
    if not match or not series or not series.custom_gb_per_cpu:
        return None
    cpus, memory, extended = int(match[2]), int(match[3]), bool(match[4])
    least, most = (cpus * gb * 1024 for gb in series.custom_gb_per_cpu)
    cpus_fit = series.cpus[0] <= cpus <= series.cpus[-1] and (cpus == 1 or cpus % 2 == 0)
    memory_fits = memory % 256 == 0 and least <= memory and (extended or memory <= most)
    return Shape(cpus, memory) if cpus_fit and memory_fits else None


def shape_of(reference: str) -> Shape | None:
    name = last(reference)
    return SHAPES.get(name) or _custom_shape(name)


def machine_type(project: str, zone: str, reference: str) -> Json | None:
    name, shape = last(reference), shape_of(reference)
    if shape is None or zone not in ZONES or (shape.gpu and zone not in GPUS[shape.gpu].zones):
        return None
    series = series_of(name)
    if series.regions is not None and region_of(zone) not in series.regions:
        return None
    description = f"{shape.cpus} vCPU{'s' * (shape.cpus > 1)}, {shape.memory_mb / 1024:g} GB RAM"
    document = entry("machineType", f"projects/{project}/zones/{zone}", name, description) | {
        "zone": zone,
        "guestCpus": shape.cpus,
        "memoryMb": shape.memory_mb,
        "imageSpaceGb": 0,
        "maximumPersistentDisks": 16 if shape.shared else 128,
        "maximumPersistentDisksSizeGb": "3072" if shape.shared else "263168",
        "isSharedCpu": shape.shared,
        "architecture": series.architecture,
    }
    if shape.gpu:
        document["accelerators"] = [{"guestAcceleratorType": shape.gpu, "guestAcceleratorCount": shape.cards}]
    return document


def zones_offering(region: str, machine_types: Iterable[str], accelerators: Iterable[str] = ()) -> list[str]:
    wanted = [(machine_type, name) for name in machine_types] + [(accelerator_type, name) for name in accelerators]
    return [zone for zone in zones_of(region) if all(find("-", zone, name) for find, name in wanted)]
