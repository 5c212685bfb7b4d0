"""Arguments of environments that upstream lacks."""

from tests.drop_in.cases.composer import ACCOUNT, environment

ROUTING = "config.node_config.traffic_routing_config.cloud_run_functions_routing"
BINDINGS = [
    {"role": "Admin", "members": ["user:ada@example.com", "group:admins@example.com"]},
    {"role": "Viewer", "members": ["group:team@example.com"]},
]

CASES = [
    environment(
        "extra-one",
        {
            "software_config": {"image_version": "composer-1-airflow-2"},
            "node_config": {
                "service_account": ACCOUNT,
                "max_pods_per_node": 64,
                "ip_allocation_policy": {"use_ip_aliases": True},
            },
        },
    ),
    environment(
        "extra-three",
        {
            "software_config": {
                "image_version": "composer-3-airflow-2",
                "audit_logs_replication_mode": "AUDIT_LOGS_REPLICATION_ENABLED",
                "airflow_rbac_config": {"bindings": BINDINGS},
            },
            "node_config": {
                "service_account": ACCOUNT,
                "network": "default",
                "subnetwork": "default",
                "traffic_routing_config": {"cloud_run_functions_routing": "VIA_NETWORK_ATTACHMENT"},
            },
        },
        edits=[(ROUTING, "DIRECT")],
        mode="DEVELOPMENT",
    ),
]
