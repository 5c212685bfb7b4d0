"""The paths of the fields that a cluster's code names. They are checked when its declaration loads."""

from stratiform.schema import Attributes

ALL = Attributes()

GCE = ALL("cluster_config.gce_cluster_config")
ZONE = ALL(f"{GCE}.zone")
WORKERS = ALL("cluster_config.worker_config")
WORKER_COUNT = ALL(f"{WORKERS}.num_instances")
WORKER_MACHINE_TYPE = ALL(f"{WORKERS}.machine_type")
MIN_WORKERS = ALL(f"{WORKERS}.min_num_instances")
SECONDARY = ALL("cluster_config.preemptible_worker_config")
SECONDARY_COUNT = ALL(f"{SECONDARY}.num_instances")
SECONDARY_MACHINE_TYPE = ALL(f"{SECONDARY}.machine_type")
SECONDARY_CHOICES = ALL(f"{SECONDARY}.instance_flexibility_policy.instance_selection_list")
PREEMPTIBILITY = ALL(f"{SECONDARY}.preemptibility")
OVERRIDE_PROPERTIES = ALL("cluster_config.software_config.override_properties")
PROPERTIES = ALL("cluster_config.software_config.properties")
RESOLVED_IMAGE_VERSION = ALL("cluster_config.software_config.resolved_image_version")
BUCKET = ALL("cluster_config.bucket")
LIFECYCLE = ALL("cluster_config.lifecycle_config")
POLICY_URI = ALL("cluster_config.autoscaling_config.policy_uri")
GKE_CLUSTER = ALL("virtual_cluster_config.kubernetes_cluster_config.gke_cluster_config.gke_cluster_target")

RESIZABLE = (WORKERS, SECONDARY)
LIFETIMES = {"auto_delete_ttl": "auto_delete_time", "auto_stop_ttl": "auto_stop_time"}
"""In `lifecycle_config`, each lifetime and the time at which it ends. Google reports only the time."""
