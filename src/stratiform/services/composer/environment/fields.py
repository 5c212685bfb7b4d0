"""The arguments and attributes of google_composer_environment."""

from stratiform.schema import (
    LOCAL,
    REPLACE,
    SERVER,
    Field,
    FromProvider,
    Read,
    Resource,
    Status,
    block,
    blocks,
    deletion_policy,
    flag,
    integer,
    labels,
    mapping,
    number,
    project,
    string_set,
    text,
)
from stratiform.schema.checks import CIDR, CIDR_OR_SIZE, RFC3339, at_least, between, liftable, resource_name
from stratiform.schema.codecs import BUCKET, RANGE_OR_SIZE, SCOPES, SHORT_NAME, TIMESTAMP, UPPER_CASE, link
from stratiform.schema.rules import conflicts, not_above
from stratiform.services.composer.environment import codecs, gke, methods, paths, rules
from stratiform.services.composer.environment.codecs import (
    SENT_TO_COMPOSER_1,
    has_own_cluster,
    implied_since_composer_2,
)
from stratiform.services.composer.environment.generations import fits_its_image
from stratiform.services.composer.environment.image import IMAGE, IMAGE_FORM

_SIZES = tuple(f"ENVIRONMENT_SIZE_{size}" for size in ("SMALL", "MEDIUM", "LARGE", "EXTRA_LARGE", "X_EXTRA_LARGE"))
_ONE_WAY_TO_GIVE_A_RANGE = tuple(
    conflicts(f"{use}_secondary_range_name", f"{use}_ipv4_cidr_block") for use in ("cluster", "services")
)


def _workload(name: str, doc: str, *counts: Field, read: Read = Read.IF_PRESENT) -> Field:
    sizes = {"cpu": "CPUs", "memory_gb": "Gigabytes of memory", "storage_gb": "Gigabytes of disk"}
    each = [number(size, f"{unit} for each.", default=SERVER, check=rules.ABOVE_ZERO) for size, unit in sizes.items()]
    return block(name, doc, [*each, *counts], default=SERVER, read=read)


# fmt: off
_NODES = block("node_config", "The machines and network that Airflow runs on.",
        default=SERVER, rules=(rules.machine_type_in_zone,), fields=[
    text("zone", "The nodes' zone. Composer 1.", api="location", default=SERVER, codec=codecs.ZONE),
    text("machine_type", "The nodes' machine type. Composer 1.", default=SERVER, codec=codecs.MACHINE_TYPE),
    integer("disk_size_gb", "The size of each node's disk. Composer 1.", default=SERVER, check=at_least(1)),
    string_set("oauth_scopes", "The API scopes of the nodes. Composer 1.", default=SERVER, codec=SCOPES),
    text("service_account",
         "The account that tasks run as, which needs `roles/composer.worker`. Google requires one for a new "
         "environment.", default=SERVER, codec=codecs.EMAIL, check=rules.ACCOUNT),
    string_set("tags", "Network tags, for firewall rules."),
    text("network", "The VPC network. Only Composer 3 can move to another in place.",
         default=SERVER, codec=link("global/networks"), update=methods.NETWORK, replace_if=has_own_cluster,
         unknown_when=(".composer_network_attachment",)),
    text("subnetwork",
         "A subnet of `network` in the environment's region. Only Composer 3 can move to another in place.",
         default=SERVER, codec=link("regions/{region}/subnetworks"), update=methods.NETWORK, replace_if=has_own_cluster,
         unknown_when=(".composer_network_attachment",)),
    text("composer_network_attachment",
         "A network attachment to connect through, instead of `network` and `subnetwork`. Composer 3.", default=SERVER,
         codec=link("regions/{region}/networkAttachments"), check=rules.ATTACHMENT, update=methods.ATTACHMENT,
         unknown_when=(".network", ".subnetwork")),
    text("composer_internal_ipv4_cidr_block",
         "A range for Composer's own components. Tasks cannot reach your addresses in it. Composer 3.", default=SERVER,
         check=rules.SLASH_20),
    flag("enable_ip_masq_agent",
         "Whether traffic that leaves the cluster takes the node's address rather than the Pod's. Composer 1 and 2.",
         default=SERVER),
    integer("max_pods_per_node", "The most Pods that a node runs. Composer 1, with `use_ip_aliases`.",
            default=SERVER, check=between(8, 110), beta=True, not_in_upstream=True),
    block("traffic_routing_config", "Which way tasks reach other Google services. Composer 3.",
            default=SERVER, update=methods.ROUTING, beta=True, not_in_upstream=True, fields=[
        text("cloud_run_functions_routing", "Whether calls to Cloud Run functions go through your VPC network.",
             default=SERVER, choices=("DIRECT", "VIA_NETWORK_ATTACHMENT")),
    ]),
    block("ip_allocation_policy", "Where the cluster's addresses come from.",
            default=SERVER, rules=_ONE_WAY_TO_GIVE_A_RANGE, fields=[
        flag("use_ip_aliases", "Whether the cluster is VPC-native, as it always is after Composer 1.",
             codec=SENT_TO_COMPOSER_1, no_change_if=implied_since_composer_2),
        text("cluster_secondary_range_name", "The subnet's secondary range for Pods.",
             default=SERVER, upstream_computed=False),
        text("cluster_ipv4_cidr_block", "A new range for Pods, or only its size.",
             default=SERVER, upstream_computed=False, codec=RANGE_OR_SIZE, check=CIDR_OR_SIZE),
        text("services_secondary_range_name", "The subnet's secondary range for Services.",
             default=SERVER, upstream_computed=False),
        text("services_ipv4_cidr_block", "A new range for Services, or only its size.",
             default=SERVER, upstream_computed=False, codec=RANGE_OR_SIZE, check=CIDR_OR_SIZE),
    ]),
])

_SOFTWARE = block("software_config", "Airflow's version, settings and packages.",
        default=SERVER, rules=(rules.variable_names, rules.override_names), fields=[
    text("image_version",
         "The Composer and Airflow versions. A short version accepts any that it stands for. An upgrade is checked "
         "first. Composer 3 can roll back, and another major version of Composer is refused.", default=SERVER,
         codec=IMAGE, check=IMAGE_FORM, update=methods.UPGRADE),
    mapping("airflow_config_overrides", "Options for airflow.cfg, each under `section-name`.",
            update=methods.OVERRIDES),
    mapping("env_variables", "Environment variables for Airflow's processes.", update=methods.VARIABLES),
    mapping("pypi_packages",
            "Python packages, each with its extras and version specifier. They are installed after the create.",
            check=rules.PACKAGE, update=methods.PACKAGES),
    text("python_version", "Python's major version. Composer 1.",
         default=SERVER, choices=("2", "3"), codec=SENT_TO_COMPOSER_1, no_change_if=implied_since_composer_2),
    integer("scheduler_count", "How many schedulers. Composer 1 with Airflow 2.",
            default=SERVER, check=at_least(1), update=methods.SCHEDULERS),
    text("web_server_plugins_mode", "Whether the web server loads your plugins. Composer 3.",
         default=SERVER, choices=("ENABLED", "DISABLED"), codec=codecs.PLUGINS_MODE, update=methods.PLUGINS),
    block("cloud_data_lineage_integration", "Reporting of data lineage.",
            default=SERVER, update=methods.LINEAGE, fields=[
        flag("enabled", "Whether tasks report data lineage.", required=True),
    ]),
    text("audit_logs_replication_mode", "Whether Airflow's audit logs are replicated. Composer 3.",
         default=SERVER, choices=("AUDIT_LOGS_REPLICATION_ENABLED", "AUDIT_LOGS_REPLICATION_DISABLED"),
         update=methods.AUDIT_LOGS, not_in_upstream=True),
    block("airflow_rbac_config", "Who has which role in Airflow.",
            default=SERVER, upstream_computed=False, update=methods.ROLES, not_in_upstream=True, fields=[
        blocks("bindings", "One role, and those who have it.", as_set=True, min_items=1, fields=[
            text("role", "The role's name in Airflow, such as `Viewer`.", required=True, check=rules.ROLE),
            string_set("members", "The users, groups and accounts that have it.", required=True, check=rules.MEMBER),
        ], rules=(rules.has_members,)),
    ]),
])

_PRIVATE = block("private_environment_config",
        "Having this block gives a Composer 1 or 2 environment only private addresses.", default=SERVER,
        codec=codecs.PRIVATE_BY_PRESENCE, fields=[
    text("connection_type", "How your network reaches Composer's project.",
         api="networkingConfig.connectionType", default=SERVER, choices=("VPC_PEERING", "PRIVATE_SERVICE_CONNECT")),
    flag("enable_private_endpoint", "Whether the control plane refuses connections to its public address.",
         api="privateClusterConfig.enablePrivateEndpoint", default=True),
    text("master_ipv4_cidr_block", "The range from which the control plane's addresses are taken.",
         api="privateClusterConfig.masterIpv4CidrBlock", default=SERVER, check=CIDR),
    text("cloud_sql_ipv4_cidr_block", "The range from which the database's addresses are taken.",
         default=SERVER, check=CIDR),
    text("web_server_ipv4_cidr_block", "The range from which the web server's addresses are taken. Composer 1.",
         default=SERVER, check=CIDR),
    text("cloud_composer_network_ipv4_cidr_block", "The range from which Composer's own network is taken. Composer 2.",
         default=SERVER, check=CIDR),
    text("cloud_composer_connection_subnetwork", "The subnet for the Private Service Connect endpoint.",
         default=SERVER, codec=link("regions/{region}/subnetworks")),
    flag("enable_privately_used_public_ips", "Whether Pods and Services may use ranges outside RFC 1918.",
         default=SERVER),
])

_WORKLOADS = block("workloads_config", "The size and number of Airflow's components. Composer 2 and 3.",
        default=SERVER, update=methods.WORKLOADS, fields=[
    _workload("scheduler", "The schedulers.", integer("count", "Their number.", default=SERVER, check=at_least(1))),
    _workload("web_server", "The web server."),
    _workload("worker", "The workers.",
        integer("min_count", "The minimum number.", default=SERVER, check=at_least(1)),
        integer("max_count", "The maximum number.", default=SERVER, check=at_least(1)),
    )._replace(rules=(not_above("min_count", "max_count"),)),
    _workload("dag_processor", "The DAG processors. Composer 3.",
              integer("count", "Their number.", default=SERVER, check=liftable(between(1, 3), at_least(1))),
              read=Read.ALWAYS),
    block("triggerer", "The triggerers, which run deferred tasks.", default=SERVER, fields=[
        number("cpu", "CPUs for each.", required=True, default=SERVER, upstream_computed=False, check=at_least(0)),
        number("memory_gb", "Gigabytes of memory for each.",
               required=True, default=SERVER, upstream_computed=False, check=at_least(0)),
        integer("count", "Their number.", required=True, check=at_least(0)),
    ]),
])

_CONFIG = block("config", "The environment's settings.", default=SERVER, fields=[
    text("airflow_uri", "The address of Airflow's web interface.", output=True),
    text("dag_gcs_prefix", "The `gs://` folder to put DAGs in.", output=True),
    text("gke_cluster", "The path of its GKE cluster. Empty on Composer 3.", output=True),
    integer("node_count", "How many nodes. Composer 1.",
            default=SERVER, check=liftable(at_least(3), at_least(1)), update=methods.NODES),
    text("environment_size", "The size of the database and other managed parts. Composer 2 and 3.",
         default=SERVER, choices=_SIZES, update=methods.SIZE),
    text("resilience_mode", "Whether it is spread over zones. Composer 2 and 3.",
         default=SERVER, choices=("STANDARD_RESILIENCE", "HIGH_RESILIENCE"), absent_means="STANDARD_RESILIENCE",
         stores_absent=True, codec=codecs.RESILIENCE_MODE, update=methods.RESILIENCE),
    flag("enable_private_environment", "Whether Airflow's components are cut off from the internet. Composer 3.",
         api="privateEnvironmentConfig.networkingType", default=SERVER, send_zero=True, codec=codecs.NETWORKING_TYPE,
         update=methods.PRIVACY),
    flag("enable_private_builds_only", "Whether package installs are cut off from the internet. Composer 3.",
         api="privateEnvironmentConfig.enablePrivateBuildsOnly", default=SERVER, update=methods.PRIVATE_BUILDS),
    _NODES,
    _SOFTWARE,
    _PRIVATE,
    _WORKLOADS,
    block("database_config", "Airflow's database.", default=SERVER, fields=[
        text("machine_type", "Its Cloud SQL machine type, such as `db-n1-standard-2`. Composer 1.",
             default=SERVER, upstream_computed=False, update=methods.DATABASE),
        text("zone", "Its zone. Composer 2.", default=SERVER, upstream_computed=False, codec=SHORT_NAME),
    ]),
    block("web_server_config", "Airflow's web server. Composer 1.", default=SERVER, fields=[
        text("machine_type", "Its machine type, such as `composer-n1-webserver-2`.",
             required=True, default=SERVER, upstream_computed=False, update=methods.WEB_SERVER),
    ]),
    block("web_server_network_access_control", "Who can reach the web interface. By default anyone can.",
            default=SERVER, update=methods.WEB_ACCESS, fields=[
        blocks("allowed_ip_range", "Addresses that are let in.",
                api="allowedIpRanges", default=SERVER, as_set=True, fields=[
            text("value", "An IPv4 or IPv6 address or range.", required=True, check=rules.ADDRESS_OR_RANGE),
            text("description", "A description of the range."),
        ]),
    ]),
    block("master_authorized_networks_config", "Who can reach the cluster's control plane. Composer 1 and 2.",
            update=methods.MASTER_ACCESS, fields=[
        flag("enabled", "Whether access is limited to the listed ranges.", required=True),
        blocks("cidr_blocks", "Ranges that are let in.", as_set=True, fields=[
            text("cidr_block", "The range.", required=True, check=CIDR),
            text("display_name", "A description of the range."),
        ]),
    ]),
    block("encryption_config", "Encryption with a key of your own.", default=SERVER, fields=[
        text("kms_key_name", "The Cloud KMS key's path.", required=True),
    ]),
    block("maintenance_window", "When Google may work on it: 12 hours a week or more, at least 4 at a time.",
            default=SERVER, update=methods.MAINTENANCE, rules=(rules.enough_maintenance,), fields=[
        text("start_time", "When the first window opens.", required=True, codec=TIMESTAMP, check=RFC3339),
        text("end_time", "When the first window closes.", required=True, codec=TIMESTAMP, check=RFC3339),
        text("recurrence", "The days on which it repeats.", required=True, codec=UPPER_CASE, check=rules.RECURRENCE),
    ]),
    block("recovery_config", "Backups. Composer 2 and 3.", [
        block("scheduled_snapshots_config", "Snapshots on a schedule.", update=methods.SNAPSHOTS, fields=[
            flag("enabled", "Whether snapshots are taken.", required=True),
            text("snapshot_location", "The `gs://` folder that holds them."),
            text("snapshot_creation_schedule", "When, in cron's notation."),
            text("time_zone", "The schedule's time zone, such as `UTC+01`."),
        ]),
    ]),
    block("data_retention_config", "How long logs and history are kept.", default=SERVER, fields=[
        block("task_logs_retention_config", "Task logs.", default=SERVER, upstream_computed=False, max_items=0, fields=[
            text("storage_mode", "Where task logs are stored.",
                 default=SERVER, upstream_computed=False,
                 choices=("CLOUD_LOGGING_ONLY", "CLOUD_LOGGING_AND_CLOUD_STORAGE"), update=methods.TASK_LOGS),
        ]),
        block("airflow_metadata_retention_config", "Old rows in Airflow's database.",
                max_items=0, default=SERVER, update=methods.METADATA, fields=[
            text("retention_mode", "Whether old rows are deleted.",
                 default=SERVER, choices=("RETENTION_MODE_ENABLED", "RETENTION_MODE_DISABLED")),
            integer("retention_days", "The age at which they are deleted.",
                    default=SERVER, check=liftable(between(30, 730), at_least(1))),
        ]),
    ]),
])

ENVIRONMENT = Resource("google_composer_environment",
        "A managed Apache Airflow installation, with the details of the GKE cluster that it runs on.", [
    text("name", "The environment's name.", required=True, codec=codecs.NAME, check=resource_name(64)),
    text("region", "The region it runs in. Defaults to the provider's.",
         api=None, default=FromProvider("region"), update=REPLACE, codec=SHORT_NAME),
    project(),
    text("mode", "`DEVELOPMENT` makes an environment for tests, which has fewer settings and can hibernate.",
         default=SERVER, choices=("DEVELOPMENT",), not_in_upstream=True),
    _CONFIG,
    block("storage_config", "Where DAGs, plugins and logs are kept. By default Composer makes a bucket.",
            default=SERVER, fields=[
        text("bucket", "The name of an existing bucket.",
             required=True, default=SERVER, upstream_computed=False, codec=BUCKET),
    ]),
    *labels(methods.LABELS),
    mapping("pending_pypi_packages",
            "The packages that the create could not install, until an apply installs or drops them. A postcondition "
            "on it fails a pipeline without tainting the environment.", output=True, derived=True, update=LOCAL,
            not_in_upstream=True),
    *gke.ATTRIBUTES,
    deletion_policy(),
],
    service="composer",
    path=codecs.PATH,
    imports=("{project}/{region}/{name}", "{name}"),
    timeouts={"create": 120, "update": 120, "delete": 120},
    status=Status("state", busy=("CREATING", "UPDATING", "DELETING"), failed=("ERROR",),
                  blocks_delete=("UPDATING", "DELETING")),
    create=methods.CREATE,
    delete=methods.DELETE,
    attributes=paths.ALL,
    listed_as="environments",
    rules=(fits_its_image,),
)
# fmt: on
