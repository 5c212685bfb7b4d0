"""The fields of a cluster that runs on GKE."""

from stratiform.schema import SERVER, Read, block, blocks, flag, integer, mapping, string_set, text
from stratiform.schema.checks import at_least, liftable, matches
from stratiform.schema.codecs import ANY_CASE, BUCKET, INT64, LINK, SHORT_NAME, each
from stratiform.schema.rules import not_above
from stratiform.services.dataproc.cluster.codecs import ACCOUNT, NODE_POOL, is_dataprocs_bucket, is_default_namespace
from stratiform.services.dataproc.cluster.rules import KMS_KEY

_ROLES = ("ROLE_UNSPECIFIED", "DEFAULT", "CONTROLLER", "SPARK_DRIVER", "SPARK_EXECUTOR")
_ACCOUNT = matches(r"\S+@\S+", "a service account's email, or its path")
_PARTITION = liftable(matches(r"\d+g\.\d+gb", "a size such as 1g.5gb"))

# fmt: off
_NODE_POOL_CONFIG = block("node_pool_config", "The pool's settings, if Dataproc is to create it.",
        default=SERVER, read=Read.IF_PRESENT, fields=[
    string_set("locations", "The zones of its nodes.", required=True, codec=each(SHORT_NAME, unordered=True)),
    block("autoscaling", "Bounds for its size.",
            default=SERVER, rules=(not_above("min_node_count", "max_node_count"),), fields=[
        integer("min_node_count", "The fewest nodes.", check=at_least(0)),
        integer("max_node_count", "The most nodes.", check=at_least(0)),
    ]),
    block("config", "Its nodes.", default=SERVER, fields=[
        text("machine_type", "The nodes' machine type.", codec=SHORT_NAME),
        text("min_cpu_platform", "The oldest CPU generation to run on.", codec=ANY_CASE),
        integer("local_ssd_count", "Local SSDs per node.", check=at_least(0)),
        flag("preemptible", "Use preemptible VMs."),
        flag("spot", "Use Spot VMs."),
        text("service_account", "The account that the nodes run as, by email or path.",
             default=SERVER, not_in_upstream=True, codec=ACCOUNT, check=_ACCOUNT),
        text("boot_disk_kms_key", "The path of a KMS key for the boot disks.",
             default=SERVER, not_in_upstream=True, codec=LINK, check=KMS_KEY),
        blocks("accelerators", "GPUs on each node.", default=SERVER, not_in_upstream=True, fields=[
            text("accelerator_type", "The GPU model, such as nvidia-tesla-t4.", required=True, codec=SHORT_NAME),
            integer("accelerator_count", "GPUs per node.", required=True, codec=INT64, check=at_least(1)),
            text("gpu_partition_size", "The size of the parts that each GPU is split into.",
                 codec=ANY_CASE._replace(clean=str.lower), check=_PARTITION),
        ]),
    ]),
])

VIRTUAL_CLUSTER = block("virtual_cluster_config", "A cluster on GKE, in place of `cluster_config`.",
        default=SERVER, fields=[
    text("staging_bucket", "The bucket for job files and driver output. Defaults to one of Dataproc's own.",
         codec=BUCKET, no_change_if=is_dataprocs_bucket),
    block("auxiliary_services_config", "Services beside the cluster.", default=SERVER, fields=[
        block("metastore_config", "A shared Hive metastore.", [
            text("dataproc_metastore_service", "The Dataproc Metastore service's path.", codec=LINK),
        ]),
        block("spark_history_server_config", "A persistent Spark History Server.", [
            text("dataproc_cluster", "The path of the cluster that runs it.", codec=LINK),
        ]),
    ]),
    block("kubernetes_cluster_config", "Where and what it runs.", default=SERVER, fields=[
        text("kubernetes_namespace", "The namespace to run in. Defaults to the cluster's name.",
             no_change_if=is_default_namespace),
        block("kubernetes_software_config", "The software.", required=True, fields=[
            mapping("component_version", "Each component's version, such as SPARK.", required=True),
            mapping("properties",
                    "Settings, with keys of the form `prefix:property`. Those that Dataproc adds are left alone.",
                    default=SERVER, shared=True),
        ]),
        block("gke_cluster_config", "The GKE cluster.", required=True, fields=[
            text("gke_cluster_target", "The GKE cluster's path.", codec=LINK),
            blocks("node_pool_target", "A node pool to use.", [
                text("node_pool", "The pool's name.", required=True, codec=NODE_POOL),
                string_set("roles", "What runs on it.", required=True, choices=_ROLES),
                _NODE_POOL_CONFIG,
            ]),
        ]),
    ]),
])
# fmt: on
