"""The fields of a cluster's four kinds of node group."""

from stratiform.schema import SERVER, Change, Field, Read, block, blocks, integer, mapping, number, strings, text
from stratiform.schema.checks import LABEL, Check, at_least, between, liftable
from stratiform.schema.codecs import ANY_CASE, LINK, SHORT_NAME, each
from stratiform.services.dataproc.cluster import codecs, paths, rules
from stratiform.services.dataproc.cluster.codecs import PREEMPTIBILITIES, PREEMPTIBILITY
from stratiform.services.dataproc.cluster.disk_fields import DISKS, DISKS_OF_A_SELECTION
from stratiform.services.dataproc.cluster.methods import RESIZE, STARTUP
from stratiform.values import State

_DRIVER_COUNT = "cluster_config.auxiliary_node_groups.node_group.node_group_config.num_instances"

# fmt: off
_MACHINE_TYPE = text("machine_type", "The VMs' machine type.", api="machineTypeUri", default=SERVER, codec=SHORT_NAME)
_CPU = text("min_cpu_platform", "The oldest CPU generation to run on.", default=SERVER, codec=ANY_CASE)
_IMAGE = text("image_uri", "A custom image for the VMs, or an image family.", default=SERVER, codec=LINK, resolves=True)

_ACCELERATORS = blocks("accelerators", "GPUs on each VM, in any order.", as_set=True, fields=[
    text("accelerator_type", "The GPU model, such as nvidia-tesla-t4.",
         api="acceleratorTypeUri", required=True, codec=SHORT_NAME),
    integer("accelerator_count", "GPUs per VM.", required=True, check=at_least(1)),
])

_MIX = block("provisioning_model_mix", "A mix of standard and Spot VMs.", [
    integer("standard_capacity_base", "How many VMs are always standard.", send_zero=True, check=at_least(0)),
    integer("standard_capacity_percent_above_base", "The percentage of the rest that are standard.",
            send_zero=True, check=between(0, 100)),
])
_STANDARD_MIX = _MIX._replace(doc=f"{_MIX.doc} Google documents Spot VMs only for secondary workers.",
                              default=SERVER, not_in_upstream=True)


def _members(*counts: str) -> list[Field]:
    """The outputs about a group's VMs. `counts` are the arguments that resize it."""
    return [
        strings("instance_names", "The VMs' names.", output=True, unknown_when=counts),
        strings("internal_ips",
                "Each VM's internal address, in the order of `instance_names`; null if it is not known.",
                api=None, output=True, not_in_upstream=True, unknown_when=counts),
        strings("external_ips", "Each VM's external address, in the order of `instance_names`; null if it has none.",
                api=None, output=True, not_in_upstream=True, unknown_when=(*counts, "desired_state")),
    ]


def _flexibility(mix: Field, *counts: str) -> Field:
    return block("instance_flexibility_policy", "Several machine types to choose from, by capacity.",
            default=SERVER, read=Read.IF_PRESENT, rules=(rules.disks_for_every_choice,), fields=[
        blocks("instance_selection_list", "Machine types that Dataproc may use.", default=SERVER, fields=[
            strings("machine_types", "Machine types of equal preference.", default=SERVER, codec=each(SHORT_NAME)),
            integer("rank", "The preference; lower is tried first.", default=SERVER, check=at_least(0)),
            DISKS_OF_A_SELECTION,
        ]),
        blocks("instance_selection_results", "Dataproc's choices.", output=True, unknown_when=counts, fields=[
            text("machine_type", "A machine type."),
            integer("vm_count", "How many VMs have it."),
        ]),
        mix,
    ])


def _unreported_without_workers(field: Field) -> Field:
    def no_change_if(change: Change, prior: State) -> bool:
        return codecs.is_for_no_workers(change, prior) or bool(field.no_change_if and field.no_change_if(change, prior))

    return field._replace(no_change_if=no_change_if, fields=tuple(map(_unreported_without_workers, field.fields)))


MASTERS = block("master_config", "The masters.",
        default=SERVER, read=Read.IF_PRESENT, rules=(rules.no_spot_vms,), fields=[
    integer("num_instances", "1, or 3 for high availability.",
            default=SERVER, check=liftable(Check("1 or 3", lambda count: count in (1, 3)), at_least(1))),
    _MACHINE_TYPE, _CPU, _IMAGE, DISKS, _ACCELERATORS,
    _flexibility(_STANDARD_MIX, "cluster_config.master_config.num_instances"), *_members(".num_instances"),
])

WORKERS = block("worker_config", "The primary workers, which also hold HDFS.",
        default=SERVER, read=Read.IF_PRESENT, rules=(rules.no_spot_vms,), fields=[
    integer("num_instances", "How many VMs. Under an autoscaling policy, only your own edits show as a change.",
            default=SERVER, update=RESIZE, unknown_when=(paths.FLEXIBLE_WORKER_COUNT,),
            check=Check("at least 2, or 0 where `cluster_type` allows it", lambda count: count == 0 or count >= 2)),
    integer("min_num_instances", "The fewest workers with which the create counts as a success.",
            default=SERVER, upstream_ignores_edits=True, check=at_least(0)),
    *map(_unreported_without_workers,
         (_MACHINE_TYPE, _CPU, _IMAGE, DISKS, _ACCELERATORS, _flexibility(_STANDARD_MIX, *paths.WORKER_COUNTS))),
    *_members(*paths.WORKER_COUNTS),
])

SECONDARY_WORKERS = block("preemptible_worker_config", "The secondary workers, which only compute.",
        api="secondaryWorkerConfig", alias="secondary_worker_config", default=SERVER, read=Read.IF_PRESENT,
        rules=(rules.one_way_to_name_machines,), fields=[
    integer("num_instances", "How many VMs. Under an autoscaling policy, only your own edits show as a change.",
            default=SERVER, update=RESIZE, unknown_when=(paths.FLEXIBLE_SECONDARY_COUNT,), check=at_least(0)),
    text("preemptibility", "Whether Google may preempt them.",
         default="PREEMPTIBLE", choices=PREEMPTIBILITIES, codec=PREEMPTIBILITY),
    text("machine_type", "The VMs' machine type. Defaults to that of the primary workers.",
         api="machineTypeUri", default=SERVER, not_in_upstream=True, codec=SHORT_NAME._replace(encode=lambda *_: None),
         no_change_if=codecs.is_the_workers_machine_type),
    _CPU._replace(not_in_upstream=True),
    _IMAGE._replace(not_in_upstream=True),
    DISKS,
    _ACCELERATORS._replace(not_in_upstream=True),
    _flexibility(_MIX, *paths.SECONDARY_COUNTS),
    block("startup_config", "When a create or a resize counts as done.", default=SERVER, not_in_upstream=True, fields=[
        number("required_registration_fraction",
               "The share of the secondary workers that must come up. With fewer, the operation fails.",
               default=SERVER, update=STARTUP, read=Read.IF_PRESENT, send_zero=True, check=between(0, 1)),
    ]),
    *_members(*paths.SECONDARY_COUNTS),
])

DRIVERS = blocks("auxiliary_node_groups", "Groups of VMs that run job drivers.", default=SERVER, fields=[
    text("node_group_id", "The group's name.", default=SERVER),
    block("node_group", "The group.", required=True, max_items=0, fields=[
        text("name", "The group's full path.", output=True),
        strings("roles", "What the group does.", required=True, choices=("ROLE_UNSPECIFIED", "DRIVER")),
        mapping("labels", "The group's labels. Those that others add are left alone.",
                default=SERVER, read=Read.IF_PRESENT, shared=True, not_in_upstream=True, check=LABEL),
        block("node_group_config", "The group's VMs.", default=SERVER, rules=(rules.no_spot_vms,), fields=[
            integer("num_instances", "How many VMs.", default=SERVER, check=at_least(0)),
            text("preemptibility", "Whether Google may preempt them.",
                 default=SERVER, not_in_upstream=True, choices=PREEMPTIBILITIES[:2], absent_means="NON_PREEMPTIBLE",
                 codec=codecs.DRIVER_PREEMPTIBILITY),
            _MACHINE_TYPE, _CPU, DISKS, _ACCELERATORS,
            _IMAGE._replace(not_in_upstream=True, read=Read.IF_PRESENT),
            _flexibility(_STANDARD_MIX, _DRIVER_COUNT)._replace(not_in_upstream=True),
            *_members(".num_instances"),
        ]),
    ]),
])
# fmt: on
