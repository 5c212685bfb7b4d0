"""The declaration of google_dataproc_cluster."""

from stratiform.schema import LOCAL, SERVER, STATUS, Codec, Read, Resource, Status, deletion_policy, labels, project
from stratiform.schema.checks import RFC3339, at_least, duration, liftable, matches, resource_name
from stratiform.schema.codecs import ANY_CASE, BUCKET, DURATION, LINK, SHORT_NAME, TIMESTAMP, each, link
from stratiform.schema.constructors import block, blocks, flag, integer, mapping, string_set, text
from stratiform.schema.rules import conflicts, exactly_one
from stratiform.services.dataproc.cluster import codecs, flexible_fields, node_group_fields, paths, rules
from stratiform.services.dataproc.cluster.gke_fields import VIRTUAL_CLUSTER
from stratiform.services.dataproc.cluster.methods import AUTOSCALING, CREATE, DELETE, LABELS, SCHEDULE, TENANTS
from stratiform.values import State, amended, as_map

_IDLE = liftable(duration("5m", "14d"), duration())
_LIFETIME = liftable(duration("10m", "14d"), duration())
_BUCKET = matches(r"[a-z0-9][-\w.]{1,220}[a-z0-9]", "a bucket's name, with no folder")
_METRIC_SOURCES = (
    *("MONITORING_AGENT_DEFAULTS", "HDFS", "SPARK", "YARN"),
    *("SPARK_HISTORY_SERVER", "HIVESERVER2", "HIVEMETASTORE", "FLINK"),
)
_BUSY = ("CREATING", "UPDATING", "DELETING", "STOPPING", "STARTING", "REPAIRING", "SCHEDULED")


def _own_labels_only(state: State) -> State:
    everything = as_map(state.get("labels"))
    own = {key: value for key, value in everything.items() if not key.startswith("goog-dataproc")}
    return amended(state, labels=own, effective_labels=everything)


# fmt: off
_COMPUTE = block("gce_cluster_config", "What all the VMs share.",
        default=SERVER, rules=(conflicts("network", "subnetwork", unless=rules.both_are_urls),), fields=[
    text("zone", "The VMs' zone. If it is omitted, Dataproc picks one.",
         api="zoneUri", default=SERVER, codec=SHORT_NAME),
    string_set("auto_zone_exclude_zone_uris", "Zones that Dataproc must not pick. At least two others must be left.",
               default=SERVER, read=Read.IF_PRESENT, not_in_upstream=True, codec=each(SHORT_NAME, unordered=True)),
    block("multi_zone_config", "Lets the VMs be in several zones of the region, in place of `zone`.",
            default=SERVER, not_in_upstream=True, fields=[
        text("target_shape", "How the VMs are spread.", required=True, read=Read.IF_PRESENT, choices=("ANY",)),
    ]),
    text("network", "The network, by name, path or URL.",
         api="networkUri", default=SERVER, read=Read.IF_PRESENT, codec=link("global/networks")),
    text("subnetwork", "The subnetwork, by name, path or URL.", api="subnetworkUri", codec=codecs.SUBNETWORK),
    flag("internal_ip_only", "Give the VMs no external addresses.", default=False, send_zero=True),
    text("private_ipv6_google_access", "Which way IPv6 traffic may go between the VMs and Google's services.",
         default=SERVER, read=Read.IF_PRESENT, not_in_upstream=True, absent_means="INHERIT_FROM_SUBNETWORK",
         choices=("PRIVATE_IPV6_GOOGLE_ACCESS_UNSPECIFIED", "INHERIT_FROM_SUBNETWORK", "OUTBOUND", "BIDIRECTIONAL")),
    string_set("tags", "Network tags.", check=resource_name()),
    mapping("metadata", "Instance metadata.", default=SERVER),
    mapping("resource_manager_tags", "Tag bindings, from `tagKeys/N` to `tagValues/N`.",
            default=SERVER, read=Read.IF_PRESENT),
    text("service_account", "The email of the account that the VMs run as.", codec=ANY_CASE),
    string_set("service_account_scopes", "OAuth scopes, as URLs or short names. Dataproc adds three of its own.",
               default=SERVER, codec=codecs.CLUSTER_SCOPES),
    block("shielded_instance_config", "Shielded VM features.", default=SERVER, fields=[
        flag("enable_secure_boot", "Boot only signed software.", default=False, send_zero=True),
        flag("enable_vtpm", "Give each VM a virtual TPM.", default=False, send_zero=True),
        flag("enable_integrity_monitoring", "Compare each boot with a baseline.", default=False, send_zero=True),
    ]),
    block("confidential_instance_config", "Confidential VM features.", default=SERVER, fields=[
        flag("enable_confidential_compute", "The older way to write `confidential_instance_type = \"SEV\"`.",
             default=False, deprecated=True),
        text("confidential_instance_type", "The technology that encrypts the VMs' memory.",
             default=SERVER, upstream_computed=False, not_in_upstream=True, choices=("SEV", "SEV_SNP", "TDX")),
    ]),
    block("reservation_affinity", "Which reservations the VMs use.", default=SERVER, fields=[
        text("consume_reservation_type", "None, any, or a named one.",
             choices=("NO_RESERVATION", "ANY_RESERVATION", "SPECIFIC_RESERVATION")),
        text("key", "The label key that selects a reservation."),
        string_set("values", "The values of that label."),
    ]),
    block("node_group_affinity", "Sole-tenant placement.", default=SERVER, fields=[
        text("node_group_uri", "The sole-tenant node group, by name, path or URL.", required=True, codec=LINK),
    ]),
])

_SOFTWARE = block("software_config", "The image and its settings.", default=SERVER, fields=[
    text("image_version", "The image, such as 2.2 or 2.2.84-debian12. A part that is left out matches anything.",
         default=SERVER, codec=codecs.IMAGE_VERSION, resolves=True, no_change_if=codecs.is_live_image),
    text("resolved_image_version", "The image's full version.", api="imageVersion", output=True, not_in_upstream=True),
    string_set("optional_components", "More software to install, such as JUPYTER.",
               upstream_ignores_edits=True, codec=each(Codec(clean=str.upper, same=ANY_CASE.same), unordered=True)),
    mapping("override_properties", "Settings, with keys of the form `prefix:property`.",
            api="properties", read=Read.NEVER, no_change_if=codecs.are_live_properties),
    mapping("properties", "All settings, with those that Dataproc added.", output=True),
])

_SECURITY = block("security_config", "Kerberos, or secure multi-tenancy.",
        upstream_ignores_edits=True, rules=(exactly_one("kerberos_config", "identity_config"),), fields=[
    block("identity_config", "Secure multi-tenancy. Adding or removing it replaces the cluster.", [
        mapping("user_service_account_mapping", "From each user's email to the service account that their jobs run as.",
                required=True, update=TENANTS, replace_if=lambda change, _: not change.old or not change.new),
        flag("enable_ssh", "Allow SSH to the VMs. Google's default is true before image 3.1, and false from then on.",
             default=SERVER, send_zero=True, not_in_upstream=True),
    ]),
    block("kerberos_config",
            "Kerberos. Each `_uri` of a password names a Cloud Storage file that is encrypted with the KMS key.", [
        flag("enable_kerberos", "Turn Kerberos on."),
        text("kms_key_uri", "The KMS key that decrypts the password files.", required=True),
        text("root_principal_password_uri", "The root principal's password.", required=True),
        text("realm", "The cluster's realm.", default=SERVER, upstream_computed=False),
        integer("tgt_lifetime_hours", "How long a ticket-granting ticket lasts.",
                default=SERVER, upstream_computed=False, check=at_least(0)),
        text("kdc_db_key_uri", "The master key of the KDC's database."),
        text("keystore_uri", "The keystore for TLS."),
        text("keystore_password_uri", "The keystore's password."),
        text("key_password_uri", "The password of the key in the keystore."),
        text("truststore_uri", "The truststore for TLS."),
        text("truststore_password_uri", "The truststore's password."),
        text("cross_realm_trust_realm", "Another realm to trust."),
        text("cross_realm_trust_kdc", "That realm's KDC."),
        text("cross_realm_trust_admin_server", "That realm's admin server."),
        text("cross_realm_trust_shared_password_uri", "The password that the two realms share."),
    ]),
])

_LIFECYCLE = block("lifecycle_config", "When the cluster stops or is deleted by itself.",
        rules=(conflicts("auto_delete_time", "auto_delete_ttl"), conflicts("auto_stop_time", "auto_stop_ttl")), fields=[
    text("idle_delete_ttl", "Delete it after this long without a job.", update=SCHEDULE, codec=DURATION, check=_IDLE),
    text("idle_stop_ttl", "Stop it after this long without a job.", update=SCHEDULE, codec=DURATION, check=_IDLE),
    text("auto_delete_time", "Delete it at this time.", update=SCHEDULE, codec=TIMESTAMP, check=RFC3339),
    text("auto_stop_time", "Stop it at this time.", update=SCHEDULE, codec=TIMESTAMP, check=RFC3339),
    text("auto_delete_ttl", "Delete it this long after the value is applied.",
         update=SCHEDULE, read=Read.NEVER, not_in_upstream=True, codec=DURATION, check=_LIFETIME),
    text("auto_stop_ttl", "Stop it this long after the value is applied.",
         update=SCHEDULE, read=Read.NEVER, not_in_upstream=True, codec=DURATION, check=_LIFETIME),
    text("idle_start_time", "When it last became idle.", output=True),
])

_CLUSTER_CONFIG = block("cluster_config", "A cluster on Compute Engine VMs.",
        api="config", default=SERVER, rules=rules.CLUSTER_CONFIG, fields=[
    text("cluster_type", "Standard, single-node, or with no primary workers.",
         default=SERVER, read=Read.IF_PRESENT,
         choices=("CLUSTER_TYPE_UNSPECIFIED", "STANDARD", "SINGLE_NODE", "ZERO_SCALE"),
         no_change_if=codecs.is_live_type),
    text("cluster_tier", "The pricing tier.",
         default=SERVER, read=Read.IF_PRESENT,
         choices=("CLUSTER_TIER_UNSPECIFIED", "CLUSTER_TIER_STANDARD", "CLUSTER_TIER_PREMIUM"),
         absent_means="CLUSTER_TIER_STANDARD"),
    text("engine", "The Spark engine.",
         default=SERVER, read=Read.IF_PRESENT, choices=("ENGINE_UNSPECIFIED", "DEFAULT", "LIGHTNING"),
         absent_means="DEFAULT"),
    text("staging_bucket", "Your own bucket for job files and driver output.",
         api="configBucket", read=Read.NEVER, codec=BUCKET, no_change_if=codecs.is_live_bucket),
    text("bucket", "The staging bucket in use. Dataproc's own is shared, and is never deleted.",
         api="configBucket", output=True),
    text("temp_bucket", "The bucket for short-lived files.", default=SERVER, codec=BUCKET),
    text("diagnostic_bucket", "The bucket for the data of a diagnosis. Dataproc uses `temp_bucket` without it.",
         default=SERVER, read=Read.IF_PRESENT, not_in_upstream=True, codec=BUCKET, check=_BUCKET),
    _COMPUTE,
    node_group_fields.MASTERS,
    node_group_fields.WORKERS,
    node_group_fields.SECONDARY_WORKERS,
    node_group_fields.DRIVERS,
    *flexible_fields.GROUPS,
    _SOFTWARE,
    _SECURITY,
    _LIFECYCLE,
    block("scheduling_config",
            "Queues the create until Google has the VMs. Give `timeouts.create` enough time for the wait.",
            default=SERVER, not_in_upstream=True, fields=[
        text("requested_run_duration", "How long the VMs are needed. **Google then deletes the cluster.**",
             default=SERVER, read=Read.IF_PRESENT, codec=DURATION, check=liftable(duration("10m", "7d"), duration())),
        text("scheduling_timeout", "How long to wait for the VMs before the create fails.",
             default=SERVER, read=Read.IF_PRESENT, codec=DURATION, check=liftable(duration("0s", "13d"), duration())),
    ]),
    blocks("initialization_action", "A script that each VM runs at its first boot, in order.",
            api="initializationActions", fields=[
        text("script", "The script's gs:// URL.", api="executableFile", required=True),
        integer("timeout_sec", "How long it may run.",
                api="executionTimeout", default=300, codec=codecs.SECONDS, check=at_least(1)),
    ]),
    block("autoscaling_config", "Autoscaling.", [
        text("policy_uri", "The policy, by name or path; empty for none.",
             required=True, update=AUTOSCALING, codec=codecs.POLICY),
    ]),
    block("encryption_config", "Encryption with your own key.",
            upstream_ignores_edits=True, rules=(rules.some_key,), fields=[
        text("kms_key_name", "The path of a KMS key for the disks.", api="gcePdKmsKeyName", codec=LINK),
        text("kms_key", "The path of a KMS key for both the disks and the arguments of jobs.",
             default=SERVER, read=Read.IF_PRESENT, not_in_upstream=True, codec=LINK, check=rules.KMS_KEY),
    ]),
    block("endpoint_config", "The Component Gateway.", default=SERVER, fields=[
        flag("enable_http_port_access", "Serve the components' web pages through Google.", required=True),
        mapping("http_ports", "Each page's URL.", output=True),
    ]),
    block("metastore_config", "A shared Hive metastore.", [
        text("dataproc_metastore_service", "The Dataproc Metastore service's path.", required=True, codec=LINK),
    ]),
    block("dataproc_metric_config", "Metrics for Cloud Monitoring.", default=SERVER, fields=[
        blocks("metrics", "One source of metrics.", required=True, fields=[
            text("metric_source", "The source.", required=True, choices=_METRIC_SOURCES),
            string_set("metric_overrides", "The metrics to collect, in place of the source's usual ones."),
        ]),
    ]),
])

CLUSTER = Resource("google_dataproc_cluster", "A Dataproc cluster, with the address of each of its nodes.", [
    text("name", "The cluster's name.", api="clusterName", required=True, check=resource_name(51)),
    project(api="projectId"),
    text("region", "The cluster's region. The provider's region is not used.",
         api=None, default="global", codec=SHORT_NAME),
    *labels(LABELS),
    _CLUSTER_CONFIG,
    VIRTUAL_CLUSTER,
    text("desired_state", "Keep the cluster running or stopped. If it is unset, the cluster is left as it is.",
         api=None, update=STATUS, not_in_upstream=True, choices=("RUNNING", "STOPPED")),
    text("graceful_decommission_timeout", "How long running work may finish before a resize removes its worker.",
         default="0s", update=LOCAL, codec=DURATION, check=liftable(duration("0s", "1d"), duration())),
    text("graceful_termination_timeout",
         "How long running jobs may finish before a delete. Apply it before the destroy.", update=LOCAL,
         not_in_upstream=True, codec=DURATION, check=duration("60s", "6h")),
    deletion_policy(),
    text("status", "The cluster's state, such as RUNNING.",
         api="status.state", output=True, not_in_upstream=True, codec=codecs.STATE, unknown_when=("desired_state",)),
    text("status_detail", "Google's explanation of that state, if it has one.",
         api="status.detail", output=True, not_in_upstream=True, unknown_when=("desired_state",)),
    text("cluster_uuid", "The id that tells this cluster from an earlier or later one of its name.",
         output=True, not_in_upstream=True),
    mapping("nodes", "Each VM whose address is known, by name. Null if Compute Engine could never be read.",
            api=None, output=True, not_in_upstream=True,
            unknown_when=(*paths.WORKER_COUNTS, *paths.SECONDARY_COUNTS, "desired_state"), fields=[
        text("role", "master, worker, secondary_worker or driver."),
        text("zone", "The VM's zone."),
        text("internal_ip", "Its internal address."),
        text("external_ip", "Its external address, or null."),
        text("internal_dns", "Its zonal DNS name."),
        text("self_link", "Its URL."),
    ]),
],
    service="dataproc",
    path="projects/{project}/regions/{region}/clusters/{name}",
    create=CREATE,
    delete=DELETE,
    imports=("{project}/{region}/{name}", "{region}/{name}"),
    timeouts={"create": 45, "update": 45, "delete": 45},
    status=Status("status.state", _BUSY, failed=("ERROR",), detail="status.detail", resting=("RUNNING", "STOPPED")),
    listed_as="clusters",
    listed_by="{clusterName}",
    attribution=False,
    rules=rules.CLUSTER,
    attributes=paths.ALL,
    version=1,
    upgrades={0: _own_labels_only},
)
# fmt: on
