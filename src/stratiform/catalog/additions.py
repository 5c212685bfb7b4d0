"""The extras that google-beta, or a release of hashicorp/google from 7.34.0 to 7.45.0, has under the same name."""

from typing import NamedTuple


class Since(NamedTuple):
    """The first release of each provider that is known to have a field. Nothing before 7.33.0 was looked at."""

    google_beta: str
    google: str = ""


_BETA = Since("7.33.0")
_INSTANCES = {
    "network_interface.alias_ipv6_range": Since("7.34.0"),
    "partner_metadata": _BETA,
    "scheduling.graceful_shutdown": _BETA,
    "scheduling.host_error_timeout_seconds": Since("7.33.0", "7.44.0"),
    "scheduling.maintenance_interval": _BETA,
    "scheduling.preemption_notice_duration": _BETA,
    "scheduling.skip_guest_os_shutdown": _BETA,
    "workload_identity_config": Since("7.40.0", "7.40.0"),
}
_CONFIDENTIAL_TYPE = "cluster_config.gce_cluster_config.confidential_instance_config.confidential_instance_type"
_NODE_GROUPS = {
    f"cluster_config.{group}.{path}": Since(release, release)
    for group in ("master_config", "worker_config", "preemptible_worker_config")
    for path, release in [
        ("disk_config.attached_disk_config", "7.44.0"),
        ("instance_flexibility_policy.instance_selection_list.disk_config", "7.41.0"),
    ]
}

ADDITIONS: dict[str, dict[str, Since]] = {
    "google_composer_environment": {
        "config.node_config.max_pods_per_node": _BETA,
        "config.node_config.traffic_routing_config": Since("7.42.0"),
    },
    "google_compute_instance_from_template": {
        **_INSTANCES,
        "erase_windows_vss_signature": _BETA,
        "network_interface.access_config.security_policy": _BETA,
        "network_interface.ipv6_access_config.security_policy": _BETA,
        "network_interface.mac_address": _BETA,
        "network_interface.security_policy": _BETA,
    },
    "google_compute_instance_template": {**_INSTANCES, "enable_display": _BETA},
    "google_compute_subnetwork": {
        "secondary_ip_range.ip_collection": Since("7.34.0"),
        "secondary_ip_range.ip_version": Since("7.34.0"),
    },
    "google_dataproc_cluster": {**_NODE_GROUPS, _CONFIDENTIAL_TYPE: Since("7.41.0", "7.41.0")},
    "google_dns_managed_zone": {"reverse_lookup": _BETA, "service_directory_config": _BETA},
}
"""By type, and then by the path of the outermost field."""
