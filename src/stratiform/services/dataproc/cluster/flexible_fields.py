"""The fields of a High Obtainability cluster, whose groups name no machine type, so that Dataproc can pick any."""

from stratiform.schema import SERVER, Field, Read, block, integer, text
from stratiform.schema.checks import Check, at_least, liftable
from stratiform.services.dataproc.cluster.methods import RESIZE

_COUNT = "How many VMs. Under an autoscaling policy, only your own edits show as a change."

# fmt: off
_HARDWARE = [
    integer("core_count", "Each VM's vCPUs.", default=SERVER, read=Read.IF_PRESENT,
            check=liftable(Check("2, 4, 8, 16 or 32", lambda count: count in (2, 4, 8, 16, 32)), at_least(1))),
    text("hardware_class", "STANDARD has about 4 GB of memory for each vCPU, and PERFORMANCE about 8 GB.",
         default=SERVER, read=Read.IF_PRESENT, choices=("HARDWARE_CLASS_UNSPECIFIED", "STANDARD", "PERFORMANCE")),
    integer("boot_disk_size_gb", "The boot disk's size.", default=SERVER, read=Read.IF_PRESENT, check=at_least(10)),
]


def _group(name: str, doc: str, count: Field) -> Field:
    return block(name, doc, [count, *_HARDWARE], default=SERVER, not_in_upstream=True)


GROUPS = [
    _group("master_flexible_config",
           "The master, on any hardware that is free. With it, give every group by its flexible block.",
        integer("num_instances", "How many VMs.",
                default=1, read=Read.IF_PRESENT, check=liftable(Check("1", lambda count: count == 1), at_least(1)))),
    _group("worker_flexible_config", "The primary workers, in place of `worker_config`.",
        integer("num_instances", _COUNT, default=SERVER, update=RESIZE, check=at_least(2))),
    _group("secondary_worker_flexible_config", "The secondary workers, in place of `preemptible_worker_config`.",
        integer("num_instances", _COUNT, default=SERVER, update=RESIZE, check=at_least(0))),
]
# fmt: on
