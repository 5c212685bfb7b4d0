"""The fields of a cluster's four kinds of node group."""

from stratiform.schema import SERVER, Field, Read, block, blocks, integer, strings, text
from stratiform.schema.checks import Check, at_least, between, liftable
from stratiform.schema.codecs import ANY_CASE, INT64, LINK, SHORT_NAME, each
from stratiform.services.dataproc.cluster import codecs, rules
from stratiform.services.dataproc.cluster.codecs import PREEMPTIBILITIES, PREEMPTIBILITY
from stratiform.services.dataproc.cluster.methods import RESIZE

_RESIZED = (".num_instances",)

# fmt: off
_MACHINE_TYPE = text("machine_type", "The VMs' machine type.", api="machineTypeUri", default=SERVER, codec=SHORT_NAME)
_CPU = text("min_cpu_platform", "The oldest CPU generation to run on.", default=SERVER, codec=ANY_CASE)
_IMAGE = text("image_uri", "A custom image for the VMs, or an image family.", default=SERVER, codec=LINK, resolves=True)

_DISK = block("disk_config", "Each VM's disks.", default=SERVER, read=Read.IF_PRESENT, fields=[
    integer("boot_disk_size_gb", "The boot disk's size.", default=SERVER, check=at_least(10)),
    text("boot_disk_type", "The boot disk's type, such as pd-ssd.", default="pd-standard", codec=SHORT_NAME),
    integer("boot_disk_provisioned_iops", "Operations per second, for a Hyperdisk.", codec=INT64, check=at_least(0)),
    integer("boot_disk_provisioned_throughput", "MB per second, for a Hyperdisk.", codec=INT64, check=at_least(0)),
    integer("num_local_ssds", "How many local SSDs.", default=SERVER, check=at_least(0)),
    text("local_ssd_interface", "How local SSDs are attached: scsi or nvme.",
         absent_means="scsi", codec=ANY_CASE._replace(clean=str.lower)),
])

_ACCELERATORS = blocks("accelerators", "GPUs on each VM, in any order.", as_set=True, fields=[
    text("accelerator_type", "The GPU model, such as nvidia-tesla-t4.",
         api="acceleratorTypeUri", required=True, codec=SHORT_NAME),
    integer("accelerator_count", "GPUs per VM.", required=True, check=at_least(1)),
])

_MEMBERS = [
    strings("instance_names", "The VMs' names.", output=True, unknown_when=_RESIZED),
    strings("internal_ips", "Each VM's internal address, in the order of `instance_names`; null if it is not known.",
            api=None, output=True, not_in_upstream=True, unknown_when=_RESIZED),
    strings("external_ips", "Each VM's external address, in the order of `instance_names`; null if it has none.",
            api=None, output=True, not_in_upstream=True, unknown_when=(*_RESIZED, "desired_state")),
]


def _flexibility(group: str, *more: Field) -> Field:
    return block("instance_flexibility_policy", "Several machine types to choose from, by capacity.",
            default=SERVER, read=Read.IF_PRESENT, fields=[
        blocks("instance_selection_list", "One choice.", default=SERVER, fields=[
            strings("machine_types", "Machine types of equal preference.", default=SERVER, codec=each(SHORT_NAME)),
            integer("rank", "The preference; lower is tried first.", default=SERVER, check=at_least(0)),
        ]),
        blocks("instance_selection_results", "What was chosen.",
                output=True, unknown_when=(f"cluster_config.{group}.num_instances",), fields=[
            text("machine_type", "A machine type."),
            integer("vm_count", "How many VMs have it."),
        ]),
        *more,
    ])


def _unreported_without_workers(field: Field) -> Field:
    fields = tuple(map(_unreported_without_workers, field.fields))
    return field._replace(no_change_if=codecs.is_for_no_workers, fields=fields)


MASTERS = block("master_config", "The masters.", default=SERVER, read=Read.IF_PRESENT, fields=[
    integer("num_instances", "1, or 3 for high availability.",
            default=SERVER, check=liftable(Check("1 or 3", lambda count: count in (1, 3)), at_least(1))),
    _MACHINE_TYPE, _CPU, _IMAGE, _DISK, _ACCELERATORS, _flexibility("master_config"), *_MEMBERS,
])

WORKERS = block("worker_config", "The primary workers, which also hold HDFS.",
        default=SERVER, read=Read.IF_PRESENT, fields=[
    integer("num_instances", "How many VMs. Under an autoscaling policy, only your own edits show as a change.",
            default=SERVER, update=RESIZE,
            check=Check("at least 2, or 0 where `cluster_type` allows it", lambda count: count == 0 or count >= 2)),
    integer("min_num_instances", "The fewest workers with which the create counts as a success.",
            default=SERVER, upstream_ignores_edits=True, check=at_least(0)),
    *map(_unreported_without_workers,
         (_MACHINE_TYPE, _CPU, _IMAGE, _DISK, _ACCELERATORS, _flexibility("worker_config"))),
    *_MEMBERS,
])

SECONDARY_WORKERS = block("preemptible_worker_config", "The secondary workers, which only compute.",
        api="secondaryWorkerConfig", alias="secondary_worker_config", default=SERVER, read=Read.IF_PRESENT,
        rules=(rules.one_way_to_name_machines,), fields=[
    integer("num_instances", "How many VMs. Under an autoscaling policy, only your own edits show as a change.",
            default=SERVER, update=RESIZE, check=at_least(0)),
    text("preemptibility", "Whether Google may take the VMs back.",
         default="PREEMPTIBLE", choices=PREEMPTIBILITIES, codec=PREEMPTIBILITY),
    text("machine_type", "The VMs' machine type, sent as a flexibility list of one. Defaults to the primary workers'.",
         api="machineTypeUri", default=SERVER, not_in_upstream=True, codec=SHORT_NAME._replace(encode=lambda *_: None),
         no_change_if=codecs.is_the_workers_machine_type),
    _DISK,
    _ACCELERATORS._replace(not_in_upstream=True),
    _flexibility("preemptible_worker_config", block("provisioning_model_mix", "A mix of standard and Spot VMs.", [
        integer("standard_capacity_base", "How many VMs are always standard.", send_zero=True, check=at_least(0)),
        integer("standard_capacity_percent_above_base", "The percentage of the rest that are standard.",
                send_zero=True, check=between(0, 100)),
    ])),
    *_MEMBERS,
])

DRIVERS = blocks("auxiliary_node_groups", "Groups of VMs that run job drivers.", default=SERVER, fields=[
    text("node_group_id", "The group's name.", default=SERVER),
    block("node_group", "The group.", required=True, max_items=0, fields=[
        text("name", "The group's full path.", output=True),
        strings("roles", "What the group does.", required=True, choices=("ROLE_UNSPECIFIED", "DRIVER")),
        block("node_group_config", "The group's VMs.", default=SERVER, fields=[
            integer("num_instances", "How many VMs.", default=SERVER, check=at_least(0)),
            _MACHINE_TYPE, _CPU, _DISK, _ACCELERATORS, *_MEMBERS,
        ]),
    ]),
])
# fmt: on
