"""The fields of a node's disks."""

from stratiform.schema import SERVER, Field, Read, block, blocks, integer, text
from stratiform.schema.checks import at_least
from stratiform.schema.codecs import ANY_CASE, INT64, SHORT_NAME
from stratiform.schema.rules import conflicts
from stratiform.services.dataproc.cluster import codecs

_HYPERDISKS = ("BALANCED", "EXTREME", "ML", "THROUGHPUT")


def _kept(field: Field) -> Field:
    """It has no default, and upstream does not compute it, but its live value stays while it is omitted."""
    return field._replace(default=SERVER, upstream_computed=False)


# fmt: off
_ATTACHED = _kept(blocks("attached_disk_config", "A Hyperdisk beside the boot disk.",
        api="attachedDiskConfigs", not_in_upstream=True,
        rules=(conflicts("disk_type", "type", unless=codecs.same_disk_type),), fields=map(_kept, [
    integer("disk_size_gb", "The disk's size.", check=at_least(1)),
    text("disk_type", "The disk's type. Google now prefers `type`, which means the same.",
         choices=tuple(f"HYPERDISK_{name}" for name in _HYPERDISKS), codec=codecs.DISK_TYPE_ENUM,
         no_change_if=codecs.is_live_disk_type),
    text("type", "The disk's type, as Compute Engine names it.",
         choices=tuple(f"hyperdisk-{name.lower()}" for name in _HYPERDISKS), codec=SHORT_NAME,
         no_change_if=codecs.is_live_disk_type),
    integer("provisioned_iops", "Operations per second.", codec=INT64, check=at_least(0)),
    integer("provisioned_throughput", "MB per second.", codec=INT64, check=at_least(0)),
])))

DISKS = block("disk_config", "Each VM's disks.", default=SERVER, read=Read.IF_PRESENT, fields=[
    integer("boot_disk_size_gb", "The boot disk's size.", default=SERVER, check=at_least(10)),
    text("boot_disk_type", "The boot disk's type, such as pd-ssd.", default="pd-standard", codec=SHORT_NAME),
    integer("boot_disk_provisioned_iops", "Operations per second, for a Hyperdisk.", codec=INT64, check=at_least(0)),
    integer("boot_disk_provisioned_throughput", "MB per second, for a Hyperdisk.", codec=INT64, check=at_least(0)),
    integer("num_local_ssds", "How many local SSDs.", default=SERVER, check=at_least(0)),
    text("local_ssd_interface", "How local SSDs are attached: scsi or nvme.",
         absent_means="scsi", codec=ANY_CASE._replace(clean=str.lower)),
    _ATTACHED,
])

DISKS_OF_A_SELECTION = _kept(block("disk_config",
        "The disks of the VMs of this choice, in place of the group's. Give it to every choice or to none.",
        not_in_upstream=True, fields=map(_kept, DISKS.fields)))
# fmt: on
