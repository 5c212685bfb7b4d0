"""A VM's disks."""

from stratiform.schema import Codec, Field, Read, block, blocks, flag, integer, mapping, strings, text
from stratiform.schema.checks import LABEL, at_least
from stratiform.schema.codecs import INT64, each, link
from stratiform.schema.spelling import in_v1
from stratiform.services.compute import disks
from stratiform.services.compute.instance import codecs
from stratiform.services.compute.instance.methods import ATTACHED_DISKS, AUTO_DELETE, DISK_LABELS, DISK_SIZE
from stratiform.services.compute.instance.rules import BOOT_DISK_RULES, DISK_RULES

_DISK = link("zones/{zone}/disks")
_BUSES = ("SCSI", "NVME")
_DEVICE_NAME = "Its name under `/dev/disk/by-id/`, after `google-`."
_DEPRECATED = "Deprecated by Google: use a Cloud KMS key."
_WRAPPED_KEY = f"Your own key, wrapped with Google's RSA certificate. {_DEPRECATED}"

# fmt: off
_ATTACHMENT = (
    text("device_name", _DEVICE_NAME),
    text("mode", "Whether the VM may write to it.", choices=("READ_WRITE", "READ_ONLY")),
    flag("force_attach", "Take a regional disk even from another VM. A change replaces the VM.", read=Read.NEVER),
    text("disk_encryption_key_raw", f"Your own 256-bit key for the disk, in base64. {_DEPRECATED}",
         api="diskEncryptionKey.rawKey", read=Read.NEVER, sensitive=True),
    text("disk_encryption_key_rsa", _WRAPPED_KEY,
         api="diskEncryptionKey.rsaEncryptedKey", read=Read.NEVER, sensitive=True),
    text("disk_encryption_key_sha256", "The hash of your own key.", api="diskEncryptionKey.sha256", output=True),
    text("kms_key_self_link", "The Cloud KMS key for the disk.",
         api="diskEncryptionKey.kmsKeyName", codec=codecs.KMS_KEY),
    text("disk_encryption_service_account", "The account that uses the Cloud KMS key.",
         api="diskEncryptionKey.kmsKeyServiceAccount", read=Read.NEVER),
)


def _source_key(name: str, doc: str) -> Field:
    return block(name, doc, read=Read.NEVER, fields=[
        text("raw_key", f"Your own 256-bit key, in base64. {_DEPRECATED}", sensitive=True),
        text("rsa_encrypted_key", _WRAPPED_KEY, sensitive=True),
        text("sha256", "The hash of your own key.", output=True),
        text("kms_key_self_link", "The Cloud KMS key.", api="kmsKeyName", codec=codecs.KMS_KEY),
        text("kms_key_service_account", "The account that uses the Cloud KMS key."),
    ])


BOOT_DISK = block("boot_disk", "The boot disk.", api="disks", codec=codecs.BOOT_DISK, rules=BOOT_DISK_RULES, fields=[
    text("source", "An existing disk, by name or link.", codec=_DISK),
    flag("auto_delete", "Delete the disk with the VM.", update=AUTO_DELETE),
    text("interface", "The disk interface. Disks in `attached_disk` use it too.",
         choices=_BUSES, upstream_ignores_edits=True),
    strings("guest_os_features", "Features of its operating system, such as GVNIC.", codec=codecs.OS_FEATURES),
    *_ATTACHMENT,
    # Google reports these on the disk, not on the VM.
    block("initialize_params", "How a new disk is made.", api=None, fields=[
        text("image", "An image or a family, by name or link.",
             api="sourceImage", codec=Codec(decode=in_v1), resolves=True),
        text("snapshot", "A snapshot, by name or link.",
             api="sourceSnapshot", codec=link("global/snapshots")._replace(keeps_spelling=True), read=Read.IF_PRESENT),
        integer("size", "The size in GB. A disk can only grow.",
                api="diskSizeGb", codec=INT64, check=at_least(1), update=DISK_SIZE),
        text("type", "The kind of disk, such as `pd-balanced`.", api="diskType", codec=codecs.zonal("diskTypes")),
        mapping("labels", "All of the disk's labels.", update=DISK_LABELS, check=LABEL),
        text("architecture", "The processor family that it boots on.",
             choices=("X86_64", "ARM64"), read=Read.IF_PRESENT),
        disks.CONFIDENTIAL,
        disks.DESCRIPTION,
        disks.ON_UPDATE_ACTION._replace(read=Read.NEVER),
        integer("provisioned_iops", "The disk's IOPS.", codec=INT64, check=at_least(0)),
        integer("provisioned_throughput", "The disk's throughput, in MB/s.", codec=INT64, check=at_least(0)),
        disks.REPLICA_ZONES,
        strings("resource_policies", "A snapshot schedule.",
                max_items=1, codec=each(link("regions/{region}/resourcePolicies"))),
        mapping("resource_manager_tags", "Resource Manager tags to bind to it.", read=Read.NEVER),
        text("storage_pool", "The storage pool that holds it.",
             codec=disks.held_by_name("zones/{zone}/storagePools", url=True)),
        _source_key("source_image_encryption_key", "The key of an encrypted image."),
        _source_key("source_snapshot_encryption_key", "The key of an encrypted snapshot."),
    ]),
])

ATTACHED_DISK = blocks("attached_disk", "Data disks.",
        api="disks", codec=codecs.DATA_DISKS, key="source", update=ATTACHED_DISKS, rules=DISK_RULES, fields=[
    text("source", "The disk, by name or link.", required=True, codec=_DISK),
    *_ATTACHMENT,
])

SCRATCH_DISK = blocks("scratch_disk", "Local SSDs.", api="disks", codec=codecs.SCRATCH_DISKS, fields=[
    text("interface", "The disk interface.", required=True, choices=_BUSES, upstream_ignores_edits=True),
    text("device_name", _DEVICE_NAME, upstream_ignores_edits=True),
    integer("size", "Gigabytes: 375, or from 3000 to 14000 on some machine types.",
            api="diskSizeGb", codec=INT64, check=at_least(375)),
])
# fmt: on
