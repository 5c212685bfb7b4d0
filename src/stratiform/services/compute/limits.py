"""Limits of Compute Engine that hold for both a template and a VM.

Most come from the descriptions in Google's discovery document. A description can be stale, so those only warn.
"""

import re
from collections.abc import Iterator
from urllib.parse import quote

from stratiform.cloud import ApiError
from stratiform.engine import Lookup
from stratiform.schema import Attribute
from stratiform.schema.spelling import last_segment
from stratiform.services.compute.images import image_paths
from stratiform.values import (
    Json,
    Path,
    Problem,
    State,
    Value,
    as_integer,
    as_map,
    as_strings,
    as_text,
    describe,
    dig,
    is_set,
    known,
    known_blocks,
)

_METADATA_KEY = re.compile(r"[a-zA-Z0-9_-]{1,128}")
_METADATA_VALUE_BYTES, _METADATA_BYTES = 256 * 1024, 512 * 1024
_HOUR, _LONGEST_RECOVERY_HOURS = 3600, 168
_SMALLEST_DISK_GB = 10
_OWN_KEYS = ("raw_key", "rsa_encrypted_key", "disk_encryption_key_raw", "disk_encryption_key_rsa")
_TERMINATION_ACTION = Attribute("scheduling.instance_termination_action")
_Findings = Iterator[tuple[Path, str]]


def termination_problems(scheduling: Json) -> Iterator[Problem]:
    """Refuse a termination action on a VM that nothing would terminate. `scheduling` is as the API spells it."""
    can_end = scheduling.get("preemptible") or scheduling.keys() & {"maxRunDuration", "terminationTime"}
    standard = scheduling.get("provisioningModel", "STANDARD") == "STANDARD"
    if scheduling.get("instanceTerminationAction") and standard and not can_end:
        detail = (
            "Google refuses `instance_termination_action` on a STANDARD VM with no time limit. Remove it, or set "
            '`provisioning_model = "SPOT"`, `max_run_duration` or `termination_time`.'
        )
        yield Problem("Nothing would terminate this VM", detail, _TERMINATION_ACTION.path)


def warn_of_missing_image(lookup: Lookup, image: Value, path: Path) -> None:
    """Warn before a replacement whose create would not find its image. This apply may yet make the image."""
    image, project = as_text(image), as_text(lookup.state["project"])
    if not image or not project:
        return
    for candidate in image_paths(image, project):
        try:
            lookup.api.look_up(quote(candidate, safe="/:"))
            return
        except ApiError as error:
            if not error.not_found:
                return
    detail = f'No image or family matches "{image}". Unless this apply makes it, the create of the replacement fails.'
    lookup.diagnostics.warn("Image not found", detail, path)


def warn_of_limits(lookup: Lookup, config: State) -> None:
    zone = lookup.place.get("zone")
    for path, rule in (*_metadata(config), *_machine(config), *_interfaces(config), *_disks(config, zone)):
        lookup.diagnostics.warn(f"Google may refuse {describe(path)}", f"Its API reference says that {rule}.", path)


def _blocks(parent: State, name: str, path: Path = ()) -> Iterator[tuple[Path, State]]:
    """The known blocks of one name, each with its path."""
    return (((*path, name, index), block) for index, block in known_blocks(parent.get(name)))


def _metadata(config: State) -> _Findings:
    given = as_map(config["metadata"])
    values = given | {"startup-script": config["metadata_startup_script"] or given.get("startup-script")}
    sizes = {key: len(as_text(value).encode()) for key, value in values.items()}
    for key, size in sizes.items():
        if not _METADATA_KEY.fullmatch(key):
            yield ("metadata",), f'a key has up to 128 letters, digits, - and _, unlike "{key[:140]}"'
        if size > _METADATA_VALUE_BYTES:
            yield ("metadata",), f"a value holds at most 256 KiB, and {key} has {size} bytes"
    if sum(sizes.values()) + sum(map(len, given)) >= _METADATA_BYTES:
        yield ("metadata",), "all keys and values together must be under 512 KB"


def _machine(config: State) -> _Findings:
    custom = re.search(r"custom-(\d+)-(\d+)", as_text(config["machine_type"]))
    if custom and ((int(custom[1]) > 1 and int(custom[1]) % 2) or int(custom[2]) % 256):
        yield ("machine_type",), "a custom type has 1 or an even number of vCPUs, and a multiple of 256 MB of memory"
    for path, scheduling in _blocks(config, "scheduling"):
        for here, timeout in _blocks(scheduling, "local_ssd_recovery_timeout", path):
            hours, rest = divmod(as_integer(timeout["seconds"]), _HOUR)
            if rest or hours > _LONGEST_RECOVERY_HOURS:
                yield here, f"the timeout is a whole number of hours, up to {_LONGEST_RECOVERY_HOURS}"
        affinities = scheduling["node_affinities"]
        if affinities and known(affinities) and dig(config, "reservation_affinity.type") == "SPECIFIC_RESERVATION":
            yield ("reservation_affinity",), "node affinities override a reservation"


def _interfaces(config: State) -> _Findings:
    for path, interface in _blocks(config, "network_interface"):
        for name in ("ipv6_access_config", "ipv6_address", "alias_ipv6_range"):
            if interface.get(name) and known(interface[name]) and interface["stack_type"] == "IPV4_ONLY":
                yield (*path, name), "an IPV4_ONLY interface has no IPv6 address"


def _disks(config: State, zone: str | None) -> _Findings:
    boot = list(_blocks(config, "boot_disk"))
    new = [found for path, disk in boot for found in _blocks(disk, "initialize_params", path)]
    templated = list(_blocks(config, "disk"))
    for path, disk in templated:
        yield from _new_disk(path, disk, "disk_size_gb", "disk_type", ("source_image", "source_snapshot"))
        if path[1] == 0 and not any(disk[name] for name in ("source", "source_image", "source_snapshot")):
            yield path, "a boot disk needs `source_image`, `source_snapshot` or `source`"
    for path, disk in new:
        yield from _new_disk(path, disk, "size", "type", ("image", "snapshot"))
    has_zone = "zone" in config and known(config["zone"])
    for path, disk in (*templated, *new):
        zones = set(map(last_segment, as_strings(disk.get("replica_zones"))))
        if zones and known(disk["replica_zones"]) and (len(zones) != 2 or (has_zone and zone not in zones)):
            yield (*path, "replica_zones"), "a regional disk has two zones, one of which is the VM's"
    sources = ("source_image_encryption_key", "source_snapshot_encryption_key")
    keys = [found for path, disk in (*templated, *new) for name in sources for found in _blocks(disk, name, path)]
    for path, block in (*boot, *_blocks(config, "attached_disk"), *keys):
        for name in filter(block.get, _OWN_KEYS):
            yield (*path, name), "customer-supplied keys are deprecated and no longer supported. Use a Cloud KMS key"


def _new_disk(path: Path, disk: State, size: str, kind: str, sources: tuple[str, str]) -> _Findings:
    if all(is_set(disk[name]) for name in sources):
        yield (*path, sources[1]), "a disk is made from an image or from a snapshot, not both"
    # Hyperdisks can be smaller.
    if 0 < as_integer(disk[size]) < _SMALLEST_DISK_GB and known(disk[kind]) and "hyperdisk" not in as_text(disk[kind]):
        yield (*path, size), f"a disk has at least {_SMALLEST_DISK_GB} GB"
