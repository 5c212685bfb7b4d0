"""The declaration of a template's disks."""

from stratiform.schema import SERVER, Change, Codec, Field, Read, block, blocks, flag, integer, mapping, strings, text
from stratiform.schema.checks import LABEL, at_least
from stratiform.schema.codecs import INT64, LINK, UPPER_CASE, by, each, link
from stratiform.schema.spelling import last_segment, relative
from stratiform.services.compute import disks
from stratiform.services.compute.images import may_be_same_image
from stratiform.services.compute.instance_template.rules import existing_or_new, scratch_is_local_ssd
from stratiform.services.compute.machine import BARE_NAME
from stratiform.values import State, as_text

_POOL = link("zones/{zone}/storagePools", url=True)._replace(decode=last_segment, same=by(last_segment))
_FEATURE = Codec(
    clean=str.upper, encode=lambda name, _: {"type": name}, decode=lambda item: item.get("type", ""), same=by(str.upper)
)


def _names_that_image(change: Change, prior: State) -> bool:
    new, old = as_text(change.new), as_text(change.old)
    return bool(new and old) and may_be_same_image(new, old, as_text(prior["project"]))


# fmt: off
def _source_key(source: str) -> Field:
    return block(f"source_{source}_encryption_key", f"The key that the source {source} is encrypted with.",
            api=f"initializeParams.source{source.title()}EncryptionKey", fields=[
        text("kms_key_self_link", "A Cloud KMS key.", api="kmsKeyName", codec=LINK, read=Read.IF_PRESENT),
        text("kms_key_service_account", "The account that uses that key.", read=Read.IF_PRESENT),
        text("raw_key", "A 256-bit key of your own, in base64. Deprecated by Google: use a Cloud KMS key.",
             sensitive=True, read=Read.NEVER),
        text("rsa_encrypted_key",
             "The same, wrapped with Google's RSA certificate. Deprecated by Google: use a Cloud KMS key.",
             sensitive=True, read=Read.NEVER),
    ])


DISK = blocks("disk", "Disks. The first is the boot disk.",
        api="properties.disks", required=True,
        rules=(existing_or_new, scratch_is_local_ssd, disks.only_regional_disks_are_forced), fields=[
    flag("boot", "Whether the VM boots from it.", default=SERVER),
    flag("auto_delete", "Delete it along with the VM.", default=True),
    text("type", "SCRATCH for a local SSD.", default=SERVER, choices=("PERSISTENT", "SCRATCH")),
    text("mode", "Whether the VM may write to it.", default=SERVER, choices=("READ_WRITE", "READ_ONLY")),
    text("interface", "How it is attached.", default=SERVER, choices=("SCSI", "NVME")),
    text("device_name", "Its name in the guest, under /dev/disk/by-id.", default=SERVER),
    text("architecture", "The processors that it is for, such as X86_64 or ARM64.", default=SERVER, codec=UPPER_CASE),
    strings("guest_os_features", "What its operating system supports, such as GVNIC.",
            codec=each(_FEATURE, unordered=True)),
    text("source", "The name of an existing disk to attach, instead of a new one.", codec=LINK),
    flag("force_attach", "Take that disk, if it is regional, even from another VM.",
         read=Read.NEVER, not_in_upstream=True),
    text("source_image", "The image or family to make it from: a link, PROJECT/NAME or a name.",
         api="initializeParams.sourceImage", default=SERVER, codec=Codec(decode=relative),
         no_change_if=_names_that_image),
    text("source_snapshot", "The snapshot to make it from.", api="initializeParams.sourceSnapshot", codec=LINK),
    text("disk_name", "The new disk's name. A boot disk is named after its VM by default.",
         api="initializeParams.diskName"),
    integer("disk_size_gb", "Its size. Defaults to its image's.",
            api="initializeParams.diskSizeGb", default=SERVER, codec=INT64, check=at_least(0)),
    text("disk_type", "Its kind, such as `pd-balanced`. Defaults to `pd-standard`.",
         api="initializeParams.diskType", default=SERVER, codec=BARE_NAME),
    integer("provisioned_iops", "Operations a second, for kinds that let you choose.",
            api="initializeParams.provisionedIops", default=SERVER, codec=INT64, check=at_least(0)),
    integer("provisioned_throughput", "MiB a second, for kinds that let you choose.",
            api="initializeParams.provisionedThroughput", default=SERVER, codec=INT64, check=at_least(0)),
    text("storage_pool", "The storage pool to make it in.", api="initializeParams.storagePool", codec=_POOL),
    mapping("labels", "The new disk's labels.", api="initializeParams.labels", check=LABEL),
    mapping("resource_manager_tags", "Tags to bind to it, as `tagKeys/ID` to `tagValues/ID`.",
            api="initializeParams.resourceManagerTags", read=Read.IF_PRESENT),
    strings("resource_policies", "A snapshot schedule.",
            api="initializeParams.resourcePolicies", max_items=1, codec=each(BARE_NAME)),
    *(field._replace(api=f"initializeParams.{field.api}", default=SERVER, not_in_upstream=True)
      for field in (disks.DESCRIPTION, disks.CONFIDENTIAL, disks.ON_UPDATE_ACTION, disks.REPLICA_ZONES)),
    block("disk_encryption_key", "The key to encrypt it with.", [
        text("kms_key_self_link", "A Cloud KMS key.", api="kmsKeyName", codec=LINK),
        text("kms_key_service_account", "The account that uses that key."),
    ]),
    _source_key("image"),
    _source_key("snapshot"),
])
# fmt: on
