"""A template's disks."""

from collections.abc import Iterator

from stratiform.engine import Call, Plan
from stratiform.engine.diff import diff
from stratiform.engine.merge import merge
from stratiform.schema import SERVER, Change, Codec, Field, Read, block, blocks, flag, integer, mapping, strings, text
from stratiform.schema.checks import LABEL, at_least
from stratiform.schema.codecs import INT64, LINK, by, each, link
from stratiform.schema.spelling import last_segment, relative
from stratiform.services.compute.images import may_be_same_image, resolve_image
from stratiform.services.compute.machine import BARE_NAME, UPPER_CASE
from stratiform.values import UNKNOWN, Json, Problem, State, Value, clone, dig, known

_ONLY_FOR_NEW_DISKS = (
    "disk_name",
    "disk_size_gb",
    "disk_type",
    "labels",
    "provisioned_iops",
    "provisioned_throughput",
    "source_image",
    "source_snapshot",
)
_LOCAL_SSD, _LOCAL_SSD_GB, _LARGE_LOCAL_SSD_GB = "local-ssd", 375, 3000
_IDENTIFIED_BY = {
    "device_name": "deviceName",
    "source": "source",
    "disk_name": "initializeParams.diskName",
}
_POOL = link("zones/{zone}/storagePools", url=True)._replace(decode=last_segment, same=by(last_segment))
_FEATURE = Codec(
    clean=str.upper, encode=lambda name, _: {"type": name}, decode=lambda item: item.get("type", ""), same=by(str.upper)
)


def _existing_or_new(config: State) -> Iterator[Problem]:
    if config["source"] and known(config["source"]):
        for name in _ONLY_FOR_NEW_DISKS:
            if config[name] and known(config[name]):
                detail = f"`source` attaches a disk that exists, and `{name}` describes a new one. Keep only one."
                yield Problem("Conflicting arguments", detail, (name,))


def _scratch_is_local_ssd(config: State) -> Iterator[Problem]:
    kind, disk_type, size = config["type"], config["disk_type"], config["disk_size_gb"]
    if known([kind, disk_type]) and (kind == "SCRATCH") != (last_segment(disk_type or "") == _LOCAL_SSD):
        detail = f"`type` SCRATCH and `disk_type` {_LOCAL_SSD} go together. Set both, or neither."
        yield Problem("Conflicting arguments", detail, ("disk_type",))
    if kind == "SCRATCH" and size not in (UNKNOWN, _LOCAL_SSD_GB, _LARGE_LOCAL_SSD_GB):
        detail = f"A SCRATCH disk needs `disk_size_gb` {_LOCAL_SSD_GB} or {_LARGE_LOCAL_SSD_GB}."
        yield Problem("Invalid value for disk_size_gb", detail, ("disk_size_gb",))
    if kind == "SCRATCH" and size == _LARGE_LOCAL_SSD_GB and config["interface"] not in (UNKNOWN, "NVME"):
        yield Problem("Invalid value for interface", f"A SCRATCH disk of {size} GB needs NVME.", ("interface",))


def first_disk_boots(config: State) -> Iterator[Problem]:
    for index, disk in enumerate(config["disk"] if config["disk"] is not UNKNOWN else ()):
        if disk is not UNKNOWN and disk["boot"] is (index > 0):
            detail = "The first `disk` block is the boot disk, and no other is. Reorder the blocks, or remove `boot`."
            yield Problem("Invalid value for boot", detail, ("disk", index, "boot"))


def _names_that_image(change: Change, prior: State) -> bool:
    given = change.new and change.old and known(change.new)
    return bool(given) and may_be_same_image(change.new, change.old, prior["project"])


# fmt: off
def _source_key(source: str) -> Field:
    return block(f"source_{source}_encryption_key", f"The key that the source {source} is encrypted with.", api=f"initializeParams.source{source.title()}EncryptionKey", fields=[
        text("kms_key_self_link", "A Cloud KMS key.", api="kmsKeyName", codec=LINK, read=Read.IF_PRESENT),
        text("kms_key_service_account", "The account that uses that key.", read=Read.IF_PRESENT),
        text("raw_key", "A 256-bit key of your own, in base64. Deprecated by Google: use a Cloud KMS key.", sensitive=True, read=Read.NEVER),
        text("rsa_encrypted_key", "The same, wrapped with Google's RSA certificate. Deprecated by Google: use a Cloud KMS key.", sensitive=True, read=Read.NEVER),
    ])


DISK = blocks("disk", "Disks. The first is the boot disk.", api="properties.disks", required=True, rules=(_existing_or_new, _scratch_is_local_ssd), fields=[
    flag("boot", "Whether the VM boots from it.", default=SERVER),
    flag("auto_delete", "Delete it along with the VM.", default=True),
    text("type", "SCRATCH for a local SSD.", default=SERVER, choices=("PERSISTENT", "SCRATCH")),
    text("mode", "Whether the VM may write to it.", default=SERVER, choices=("READ_WRITE", "READ_ONLY")),
    text("interface", "How it is attached.", default=SERVER, choices=("SCSI", "NVME")),
    text("device_name", "Its name in the guest, under /dev/disk/by-id.", default=SERVER),
    text("architecture", "The processors that it is for, such as X86_64 or ARM64.", default=SERVER, codec=UPPER_CASE),
    strings("guest_os_features", "What its operating system supports, such as GVNIC.", codec=each(_FEATURE, unordered=True)),
    text("source", "The name of an existing disk to attach, instead of a new one.", codec=LINK),
    text("source_image", "The image or family to make it from: a link, PROJECT/NAME or a name.", api="initializeParams.sourceImage", default=SERVER, codec=Codec(decode=relative), already_so=_names_that_image),
    text("source_snapshot", "The snapshot to make it from.", api="initializeParams.sourceSnapshot", codec=LINK),
    text("disk_name", "The new disk's name. A boot disk is named after its VM by default.", api="initializeParams.diskName"),
    integer("disk_size_gb", "Its size. Defaults to its image's.", api="initializeParams.diskSizeGb", default=SERVER, codec=INT64, check=at_least(0)),
    text("disk_type", "Its kind, such as `pd-balanced`. Defaults to `pd-standard`.", api="initializeParams.diskType", default=SERVER, codec=BARE_NAME),
    integer("provisioned_iops", "Operations a second, for kinds that let you choose.", api="initializeParams.provisionedIops", default=SERVER, codec=INT64, check=at_least(0)),
    integer("provisioned_throughput", "MiB a second, for kinds that let you choose.", api="initializeParams.provisionedThroughput", default=SERVER, codec=INT64, check=at_least(0)),
    text("storage_pool", "The storage pool to make it in.", api="initializeParams.storagePool", codec=_POOL),
    mapping("labels", "The new disk's labels.", api="initializeParams.labels", check=LABEL),
    mapping("resource_manager_tags", "Tags to bind to it, as `tagKeys/ID` to `tagValues/ID`.", api="initializeParams.resourceManagerTags", read=Read.IF_PRESENT),
    strings("resource_policies", "A snapshot schedule.", api="initializeParams.resourcePolicies", max_items=1, codec=each(BARE_NAME)),
    block("disk_encryption_key", "The key to encrypt it with.", [
        text("kms_key_self_link", "A Cloud KMS key.", api="kmsKeyName", codec=LINK),
        text("kms_key_service_account", "The account that uses that key."),
    ]),
    _source_key("image"),
    _source_key("snapshot"),
])
# fmt: on


def complete_disks(call: Call, disks: list[Json]) -> None:
    """Add what the API has no default for, and resolve short image names."""
    for index, disk in enumerate(disks):
        if index == 0:
            disk["boot"] = True
        if "source" in disk:
            continue
        new = disk.setdefault("initializeParams", {})
        new.setdefault("diskType", "pd-standard")
        if "diskSizeGb" in new:
            disk["diskSizeGb"] = new["diskSizeGb"]
        if "sourceImage" in new:
            path = ("disk", index, "source_image")
            new["sourceImage"] = resolve_image(call.api, call.state["project"], new["sourceImage"], path)


def spell_out(disk: Json, project: str) -> None:
    """Google answers with a disk as it was sent, so add the image's project and a local SSD's usual size."""
    new = disk.get("initializeParams") or {}
    if new.get("sourceImage", "").startswith("global/"):
        new["sourceImage"] = f"projects/{project}/{new['sourceImage']}"
    if disk.get("type") == "SCRATCH":
        disk["initializeParams"] = {"diskSizeGb": disk.get("diskSizeGb") or str(_LOCAL_SSD_GB)} | new


def keep_stored_order(fields: tuple[Field, ...], plan: Plan, prior: State) -> None:
    """For a template that we did not make: its state has the disks in Google's order, not the configuration's."""
    wanted, stored = plan.config["disk"], prior["disk"]
    if not known(wanted) or len(wanted) != len(stored) or not _describes(fields, wanted[0], stored[0], prior):
        return
    free = set(range(1, len(stored)))
    candidates = [{index for index in free if _describes(fields, disk, stored[index], prior)} for disk in wanted[1:]]
    # The block that says most chooses first.
    for indexes in sorted(candidates, key=len):
        free -= set(sorted(indexes & free)[:1])
    if not free:
        plan.planned["disk"] = clone(stored)


def _describes(fields: tuple[Field, ...], wanted: State, stored: State, prior: State) -> bool:
    changes = diff(fields, stored, merge(fields, wanted, stored))
    return all(change.field.already_so and change.field.already_so(change, prior) for change in changes)


def in_stored_order(live: list[Json], stored: Value) -> list[Json]:
    """Google may list the disks in an order of its own. Those that nothing identifies keep theirs."""
    free = sorted(live, key=lambda disk: not disk.get("boot"))
    if len(free) != len(stored or ()) or not free:
        return free
    placed = {0: free.pop(0)}
    for name, api in _IDENTIFIED_BY.items():
        for index, disk in enumerate(stored):
            wanted = disk[name] if known(disk[name]) else None
            match = next((item for item in free if wanted and dig(item, api) == wanted), None)
            if match and index not in placed:
                placed[index] = free.pop(free.index(match))
    for index, disk in enumerate(stored):
        if index not in placed:
            alike = (item for item in free if (item.get("type") == "SCRATCH") == (disk["type"] == "SCRATCH"))
            placed[index] = free.pop(free.index(next(alike, free[0])))
    return [placed[index] for index in range(len(stored))]
