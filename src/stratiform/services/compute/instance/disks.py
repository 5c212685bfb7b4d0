"""A VM's disks. The API has them in one list, and the boot disk's details on the disk itself."""

from collections.abc import Iterable, Iterator

from stratiform.engine import Call, Plan
from stratiform.engine.decode import decode
from stratiform.engine.merge import merge
from stratiform.schema import REPLACE, Change, Codec, Field, Read, block, blocks, flag, integer, mapping, strings, text
from stratiform.schema.checks import LABEL, at_least
from stratiform.schema.codecs import INT64, SHORT_NAME, by, each, expand_link, link, same_link
from stratiform.schema.rules import conflicts
from stratiform.schema.spelling import last_segment, relative
from stratiform.services.compute.instance.boot_image import remember_image
from stratiform.services.compute.instance.disk_updates import (
    AUTO_DELETE,
    REATTACH,
    RELABEL,
    RESIZE,
    data_disks,
    disk_path,
    key_name,
)
from stratiform.services.compute.instance.inheriting import bound, inheriting
from stratiform.values import UNKNOWN, Json, Problem, State, Value, first

KMS_KEY = Codec(decode=key_name, same=by(lambda key: relative(key_name(key))))
_DISK = link("zones/{zone}/disks")
_DISK_TYPE = SHORT_NAME._replace(encode=lambda name, scope: expand_link(name, "zones/{zone}/diskTypes", scope.place))
_POOL = link("zones/{zone}/storagePools", url=True)._replace(decode=last_segment, same=by(last_segment))
_FEATURES = Codec(
    clean=lambda names: [name.upper() for name in names],
    encode=lambda names, _: [{"type": name} for name in names],
    decode=lambda features: [feature["type"] for feature in features if "type" in feature],
    # The image adds features of its own.
    same=lambda wanted, stored: set(wanted) <= set(stored),
)
_BOOT = Codec(
    encode=lambda disk, _: [{"boot": True} | disk],
    decode=lambda disks: next((disk for disk in disks if disk.get("boot")), None),
)
_SCRATCH = Codec(
    encode=lambda disks, _: [{"type": "SCRATCH", "autoDelete": True} | disk for disk in disks],
    decode=lambda disks: [disk for disk in disks if disk.get("type") == "SCRATCH"],
)
_MODES, _BUSES = ("READ_WRITE", "READ_ONLY"), ("SCSI", "NVME")


def _spelled_out(_: str, parameters: list[State]) -> bool:
    """Generated configuration has both the disk and all that it was made with."""
    return all(parameters[0][name] for name in ("size", "type"))


def _only_regional_disks_are_forced(disk: State) -> Iterator[Problem]:
    if (
        disk["force_attach"] is True
        and isinstance(disk["source"], str)
        and disk["source"]
        and "regions/" not in disk["source"]
    ):
        detail = f"{disk['source']} is a zonal disk. Remove `force_attach`, or give the path of a regional disk."
        yield Problem("Only a regional disk can be force-attached", detail, ("force_attach",))


# fmt: off
_ONE_KEY = tuple(conflicts(*pair) for pair in (
    ("disk_encryption_key_raw", "disk_encryption_key_rsa"), ("disk_encryption_key_raw", "kms_key_self_link"), ("disk_encryption_key_rsa", "kms_key_self_link"),
))
_ATTACHMENT = (
    text("device_name", "Its name under `/dev/disk/by-id/`, after `google-`."),
    text("mode", "Whether the VM may write to it.", choices=_MODES),
    flag("force_attach", "Take a regional disk even from another VM.", read=Read.NEVER, update=REPLACE),
    text("disk_encryption_key_raw", "Your own 256-bit key for the disk, in base64. Deprecated by Google: use a Cloud KMS key.", api="diskEncryptionKey.rawKey", read=Read.NEVER, sensitive=True),
    text("disk_encryption_key_rsa", "Your own key, wrapped with Google's RSA certificate. Deprecated by Google: use a Cloud KMS key.", api="diskEncryptionKey.rsaEncryptedKey", read=Read.NEVER, sensitive=True),
    text("disk_encryption_key_sha256", "The hash of your own key.", api="diskEncryptionKey.sha256", output=True),
    text("kms_key_self_link", "The Cloud KMS key for the disk.", api="diskEncryptionKey.kmsKeyName", codec=KMS_KEY),
    text("disk_encryption_service_account", "The account that uses the Cloud KMS key.", api="diskEncryptionKey.kmsKeyServiceAccount", read=Read.NEVER),
)


def _source_key(name: str, doc: str) -> Field:
    return block(name, doc, read=Read.NEVER, fields=[
        text("raw_key", "Your own 256-bit key, in base64. Deprecated by Google: use a Cloud KMS key.", sensitive=True),
        text("rsa_encrypted_key", "Your own key, wrapped with Google's RSA certificate. Deprecated by Google: use a Cloud KMS key.", sensitive=True),
        text("sha256", "The hash of your own key.", output=True),
        text("kms_key_self_link", "The Cloud KMS key.", api="kmsKeyName", codec=KMS_KEY),
        text("kms_key_service_account", "The account that uses the Cloud KMS key."),
    ])


BOOT_DISK = inheriting(block("boot_disk", "The boot disk. It replaces the template's, or with `merge_with_template` overrides what it sets.", api="disks", codec=_BOOT,
                             rules=(*_ONE_KEY, _only_regional_disks_are_forced, conflicts("source", "initialize_params", unless=_spelled_out)), fields=[
    text("source", "An existing disk, by name or link.", codec=_DISK),
    flag("auto_delete", "Delete the disk with the VM.", update=AUTO_DELETE),
    text("interface", "The bus that it is on. Disks in `attached_disk` use it too.", choices=_BUSES, swallowed=True),
    strings("guest_os_features", "Features of its operating system, such as GVNIC.", codec=_FEATURES),
    *_ATTACHMENT,
    block("initialize_params", "How a new disk is made.", api=None, fields=[
        text("image", "An image or a family, by name or link.", api="sourceImage"),
        text("snapshot", "A snapshot, by name or link.", api="sourceSnapshot", codec=link("global/snapshots")._replace(keeps_spelling=True), read=Read.IF_PRESENT),
        integer("size", "Gigabytes. A disk can only grow.", api="diskSizeGb", codec=INT64, check=at_least(1), update=RESIZE),
        text("type", "The kind of disk, such as `pd-balanced`.", api="diskType", codec=_DISK_TYPE),
        mapping("labels", "All of the disk's labels.", update=RELABEL, check=LABEL),
        text("architecture", "The processor family that it boots on.", choices=("X86_64", "ARM64"), read=Read.IF_PRESENT),
        flag("enable_confidential_compute", "Make it a confidential disk."),
        integer("provisioned_iops", "Operations a second.", codec=INT64, check=at_least(0)),
        integer("provisioned_throughput", "Megabytes a second.", codec=INT64, check=at_least(0)),
        strings("replica_zones", "The two zones of a regional disk.", codec=each(link("zones")._replace(decode=last_segment, same=by(last_segment)), unordered=True)),
        strings("resource_policies", "A snapshot schedule.", max_items=1, codec=each(link("regions/{region}/resourcePolicies"))),
        mapping("resource_manager_tags", "Resource Manager tags to bind to it.", read=Read.NEVER),
        text("storage_pool", "The storage pool that holds it.", codec=_POOL),
        _source_key("source_image_encryption_key", "The key of an encrypted image."),
        _source_key("source_snapshot_encryption_key", "The key of an encrypted snapshot."),
    ]),
]))

ATTACHED_DISK = inheriting(blocks("attached_disk", "Existing disks, in place of the template's data disks.", api="disks", codec=Codec(decode=data_disks), update=REATTACH, rules=(*_ONE_KEY, _only_regional_disks_are_forced), fields=[
    text("source", "The disk, by name or link.", required=True, codec=_DISK),
    *_ATTACHMENT,
]))

SCRATCH_DISK = inheriting(blocks("scratch_disk", "Local SSDs, in place of the template's.", api="disks", codec=_SCRATCH, fields=[
    text("interface", "The bus that it is on.", required=True, choices=_BUSES, swallowed=True),
    text("device_name", "Its name under `/dev/disk/by-id/`, after `google-`.", swallowed=True),
    integer("size", "Gigabytes: 375, or 3000 on some machine types.", api="diskSizeGb", codec=INT64, check=at_least(375)),
]))
# fmt: on
PARAMETERS = bound(BOOT_DISK).fields[-1].fields
_ATTACHED = bound(ATTACHED_DISK).fields


def _position(source: Value, blocks: list[State]) -> int | None:
    matches = (
        index
        for index, each in enumerate(blocks)
        if UNKNOWN not in (source, each["source"]) and same_link(each["source"], source)
    )
    return next(matches, None)


def plan_attached_disks(plan: Plan, prior: State) -> None:
    """Stored values follow their disk, not its position, so that removing one disk leaves the others attached."""
    wanted, stored = plan.config["attached_disk"], prior["attached_disk"]
    if not wanted or plan.planned["attached_disk"] is UNKNOWN:
        return
    partners = [_position(block["source"], stored) for block in wanted]
    planned = [
        merge(_ATTACHED, block, None if at is None else stored[at]) for block, at in zip(wanted, partners, strict=True)
    ]
    for index, (given, disk) in enumerate(zip(wanted, planned, strict=True)):
        takes_its_place = partners[index] is None and index < len(stored) and index not in partners
        for name in ("device_name", "mode") if takes_its_place else ():
            disk[name] = given[name] or stored[index][name]
    only_reordered = len(planned) == len(stored) and all(disk in stored for disk in planned)
    plan.planned["attached_disk"] = stored if only_reordered else planned


def refuse_impossible_boot_disk(plan: Plan) -> None:
    path = ("boot_disk", 0, "initialize_params")
    disk = first(plan.config["boot_disk"])
    both = [disk.get("source"), disk.get("initialize_params")]
    if plan.prior is None and all(both) and UNKNOWN not in both:
        detail = "A new VM boots from the disk in `source` or from one made by `initialize_params`. Keep only one."
        plan.diagnostics.error("Conflicting arguments", detail, path)


def shrinking(changes: Iterable[Change]) -> Problem | None:
    """Only an apply may fail with this: an error at plan would block a destroy and `-replace` too."""
    for change in changes:
        if change.field.update is RESIZE and change.new is not UNKNOWN and change.new < (change.old or 0):
            detail = f"It has {change.old} GB. Set `size` to at least that, or replace the VM with `-replace`."
            return Problem("A disk cannot shrink", detail, change.path)
    return None


def order_attached_disks(state: State, before: State | None, live: Json) -> None:
    """Google lists disks as they were attached; state lists them as they were configured."""
    stored = before["attached_disk"] if before else None
    if not stored or stored is UNKNOWN:
        return
    found = [(_position(disk.get("source", ""), stored), disk) for disk in data_disks(live.get("disks"))]
    found.sort(key=lambda pair: len(stored) if pair[0] is None else pair[0])
    state["attached_disk"] = [decode(_ATTACHED, disk, None if at is None else stored[at]) for at, disk in found]


def borrow_boot_disk(call: Call, state: State) -> None:
    boot = first(state["boot_disk"])
    if not boot.get("source"):
        return
    with call.borrowing("the boot disk's details", "compute.disks.get"):
        if disk := call.find(disk_path(boot["source"]), "items"):
            boot["initialize_params"] = [boot_parameters(disk, first(boot["initialize_params"]) or None)]
            if call.verb != "look up":
                remember_image(call, disk.get("sourceImage", ""))


def boot_parameters(disk: Json, before: State | None) -> State:
    return decode(PARAMETERS, disk | {"diskType": disk.get("type"), "diskSizeGb": disk.get("sizeGb")}, before)
