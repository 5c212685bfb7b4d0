"""What a template's configuration must not combine."""

from collections.abc import Iterator

from stratiform.engine.encode import encode
from stratiform.schema.field import bind
from stratiform.schema.spelling import last_segment
from stratiform.services.compute.limits import termination_problems
from stratiform.services.compute.machine import SCHEDULING
from stratiform.values import UNKNOWN, Problem, State, as_text, first, is_set, known, known_blocks

_ONLY_FOR_NEW_DISKS = (
    "description",
    "disk_name",
    "disk_size_gb",
    "disk_type",
    "enable_confidential_compute",
    "labels",
    "on_update_action",
    "provisioned_iops",
    "provisioned_throughput",
    "replica_zones",
    "source_image",
    "source_snapshot",
)
_LOCAL_SSD, LOCAL_SSD_GB = "local-ssd", 375
_LARGE_LOCAL_SSD_GB = (3000, 3500, 7000, 14000)


def existing_or_new(config: State) -> Iterator[Problem]:
    if is_set(config["source"]):
        for name in _ONLY_FOR_NEW_DISKS:
            if config[name] and known(config[name]):
                detail = f"`source` attaches a disk that exists, and `{name}` describes a new one. Keep only one."
                yield Problem("Conflicting arguments", detail, (name,))


def scratch_is_local_ssd(config: State) -> Iterator[Problem]:
    kind, disk_type, size = config["type"], config["disk_type"], config["disk_size_gb"]
    if known([kind, disk_type]) and (kind == "SCRATCH") != (last_segment(as_text(disk_type)) == _LOCAL_SSD):
        detail = f"`type` SCRATCH and `disk_type` {_LOCAL_SSD} go together. Set both, or neither."
        yield Problem("Conflicting arguments", detail, ("disk_type",))
    if kind == "SCRATCH" and size not in (UNKNOWN, LOCAL_SSD_GB, *_LARGE_LOCAL_SSD_GB):
        detail = (
            f"A SCRATCH disk needs `disk_size_gb` {LOCAL_SSD_GB}, or one of {', '.join(map(str, _LARGE_LOCAL_SSD_GB))}."
        )
        yield Problem("Invalid value for disk_size_gb", detail, ("disk_size_gb",))
    if kind == "SCRATCH" and size in _LARGE_LOCAL_SSD_GB and config["interface"] not in (UNKNOWN, "NVME"):
        yield Problem("Invalid value for interface", f"A SCRATCH disk of {size} GB needs NVME.", ("interface",))


def first_disk_boots(config: State) -> Iterator[Problem]:
    for index, disk in known_blocks(config["disk"]):
        if disk["boot"] is (index > 0):
            detail = "The first `disk` block is the boot disk, and no other is. Reorder the blocks, or remove `boot`."
            yield Problem("Invalid value for boot", detail, ("disk", index, "boot"))


def termination_action_has_a_cause(config: State) -> Iterator[Problem]:
    if config["scheduling"] and known(config["scheduling"]):
        yield from termination_problems(encode(bind(SCHEDULING.fields, SCHEDULING), first(config["scheduling"]), {}))
