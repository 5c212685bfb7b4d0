"""The paths of the fields that an environment's code names. They are checked when its declaration loads."""

from stratiform.schema import Attribute, Attributes

ALL = Attributes()


def in_config(dotted: str) -> Attribute:
    """The path of a field inside the `config` block. Call it only while a module loads, so that it is checked."""
    return ALL(f"config.{dotted}")


def short(attribute: Attribute) -> str:
    """How a message names a field of the `config` block."""
    return attribute.removeprefix("config.")


PENDING = ALL("pending_pypi_packages")
BUCKET = ALL("storage_config.bucket")
DAG_FOLDER = in_config("dag_gcs_prefix")
GKE_CLUSTER = in_config("gke_cluster")
NODE_COUNT = in_config("node_count")
RESILIENCE_MODE = in_config("resilience_mode")
DATABASE_ZONE = in_config("database_config.zone")

IMAGE = in_config("software_config.image_version")
PACKAGES = in_config("software_config.pypi_packages")
PYTHON_VERSION = in_config("software_config.python_version")
SCHEDULER_COUNT = in_config("software_config.scheduler_count")

ACCOUNT = in_config("node_config.service_account")
ZONE = in_config("node_config.zone")
MACHINE_TYPE = in_config("node_config.machine_type")
NETWORK = in_config("node_config.network")
SUBNETWORK = in_config("node_config.subnetwork")
ATTACHMENT = in_config("node_config.composer_network_attachment")
MAX_PODS = in_config("node_config.max_pods_per_node")
ROUTING = in_config("node_config.traffic_routing_config")
FUNCTIONS_ROUTING = ALL(f"{ROUTING}.cloud_run_functions_routing")

_POLICY = "node_config.ip_allocation_policy"
IP_ALIASES = in_config(f"{_POLICY}.use_ip_aliases")
CLUSTER_RANGES = [in_config(f"{_POLICY}.{use}_ipv4_cidr_block") for use in ("cluster", "services")]
SECONDARY_RANGES = [in_config(f"{_POLICY}.{use}_secondary_range_name") for use in ("cluster", "services")]

PRIVATE = in_config("private_environment_config")
PRIVATE_ENDPOINT = ALL(f"{PRIVATE}.enable_private_endpoint")
PUBLIC_RANGES_ALLOWED = ALL(f"{PRIVATE}.enable_privately_used_public_ips")
CONNECTION_SUBNETWORK = ALL(f"{PRIVATE}.cloud_composer_connection_subnetwork")
MASTER_RANGE = ALL(f"{PRIVATE}.master_ipv4_cidr_block")
DATABASE_RANGE = ALL(f"{PRIVATE}.cloud_sql_ipv4_cidr_block")
WEB_SERVER_RANGE = ALL(f"{PRIVATE}.web_server_ipv4_cidr_block")
COMPOSER_RANGE = ALL(f"{PRIVATE}.cloud_composer_network_ipv4_cidr_block")
