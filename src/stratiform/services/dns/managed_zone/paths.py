"""The paths of the fields that a zone's code names. They are checked when its declaration loads."""

from stratiform.schema import Attributes

ALL = Attributes()

LOGGING = ALL("cloud_logging_config.enable_logging")
SIGNING = ALL("dnssec_config.state")
NAME_SERVERS = ALL("forwarding_config.target_name_servers")
GKE_CLUSTER = ALL("private_visibility_config.gke_clusters.gke_cluster_name")
FORWARDING = ALL("forwarding_config")
SERVICE_DIRECTORY = ALL("service_directory_config")
PRIVATE_ONLY = (
    ALL("private_visibility_config"),
    FORWARDING,
    ALL("peering_config"),
    ALL("reverse_lookup"),
    SERVICE_DIRECTORY,
)
FIXED_WHILE_SIGNED = (ALL("dnssec_config.non_existence"), ALL("dnssec_config.default_key_specs"))
