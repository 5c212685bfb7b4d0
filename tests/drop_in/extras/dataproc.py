"""Arguments of clusters and policies that upstream lacks."""

from tests.drop_in.cases.dataproc import GPUS, cluster

CASES = [
    cluster(
        "extras",
        {
            "desired_state": "RUNNING",
            "graceful_termination_timeout": "120s",
            "cluster_config": {
                "gce_cluster_config": {"zone": "us-central1-a"},
                "secondary_worker_config": {"num_instances": 1, "machine_type": "n1-standard-4", "accelerators": GPUS},
                "lifecycle_config": {"auto_delete_ttl": "7200s", "auto_stop_ttl": "3600s"},
            },
        },
    ),
]
