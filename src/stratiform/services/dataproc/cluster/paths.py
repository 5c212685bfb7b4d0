"""The paths of the fields that a cluster's code names. They are checked when its declaration loads."""

from stratiform.schema import Attributes

ALL = Attributes()

GCE = ALL("cluster_config.gce_cluster_config")
ZONE = ALL(f"{GCE}.zone")
SUBNETWORK = ALL(f"{GCE}.subnetwork")
INTERNAL_IP_ONLY = ALL(f"{GCE}.internal_ip_only")
MULTI_ZONE = ALL(f"{GCE}.multi_zone_config")
CONFIDENTIAL = ALL(f"{GCE}.confidential_instance_config")
WORKERS = ALL("cluster_config.worker_config")
WORKER_COUNT = ALL(f"{WORKERS}.num_instances")
WORKER_MACHINE_TYPE = ALL(f"{WORKERS}.machine_type")
MIN_WORKERS = ALL(f"{WORKERS}.min_num_instances")
SECONDARY = ALL("cluster_config.preemptible_worker_config")
SECONDARY_COUNT = ALL(f"{SECONDARY}.num_instances")
SECONDARY_MACHINE_TYPE = ALL(f"{SECONDARY}.machine_type")
SECONDARY_CHOICES = ALL(f"{SECONDARY}.instance_flexibility_policy.instance_selection_list")
PREEMPTIBILITY = ALL(f"{SECONDARY}.preemptibility")
FLEXIBLE_MASTER = ALL("cluster_config.master_flexible_config")
FLEXIBLE_WORKERS = ALL("cluster_config.worker_flexible_config")
FLEXIBLE_WORKER_COUNT = ALL(f"{FLEXIBLE_WORKERS}.num_instances")
FLEXIBLE_SECONDARY = ALL("cluster_config.secondary_worker_flexible_config")
FLEXIBLE_SECONDARY_COUNT = ALL(f"{FLEXIBLE_SECONDARY}.num_instances")
IDENTITY = ALL("cluster_config.security_config.identity_config")
KMS_KEY = ALL("cluster_config.encryption_config.kms_key")
OVERRIDE_PROPERTIES = ALL("cluster_config.software_config.override_properties")
PROPERTIES = ALL("cluster_config.software_config.properties")
RESOLVED_IMAGE_VERSION = ALL("cluster_config.software_config.resolved_image_version")
BUCKET = ALL("cluster_config.bucket")
LIFECYCLE = ALL("cluster_config.lifecycle_config")
POLICY_URI = ALL("cluster_config.autoscaling_config.policy_uri")
GKE_CLUSTER = ALL("virtual_cluster_config.kubernetes_cluster_config.gke_cluster_config.gke_cluster_target")

WORKER_COUNTS = (WORKER_COUNT, FLEXIBLE_WORKER_COUNT)
SECONDARY_COUNTS = (SECONDARY_COUNT, FLEXIBLE_SECONDARY_COUNT)
RESIZABLE = {WORKERS: WORKERS, SECONDARY: SECONDARY, FLEXIBLE_WORKERS: WORKERS, FLEXIBLE_SECONDARY: SECONDARY}
"""Each block whose `num_instances` can change, and the block that lists its VMs."""
LIFETIMES = {"auto_delete_ttl": "auto_delete_time", "auto_stop_ttl": "auto_stop_time"}
"""In `lifecycle_config`, each lifetime and the time at which it ends. Google reports only the time."""
