"""Arguments of clusters and policies that upstream lacks."""

from tests.drop_in.cases.dataproc import GPUS, POLICY, YARN, cluster
from tests.drop_in.harness.case import Case

CASES = [
    Case(
        POLICY,
        "typed",
        {
            "policy_id": "typed",
            "cluster_type": "STANDARD",
            "worker_config": {"max_instances": 3},
            "basic_algorithm": {"yarn_config": YARN},
        },
    ),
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
