from tests.drop_in.harness.case import Case

NETWORK = "https://www.googleapis.com/compute/v1/projects/demo/global/networks/default"
HEALTH_CHECK = "https://www.googleapis.com/compute/v1/projects/demo/global/healthChecks/web"
BALANCER = {
    "load_balancer_type": "regionalL4ilb",
    "ip_address": "10.128.0.9",
    "port": "80",
    "ip_protocol": "tcp",
    "network_url": NETWORK,
    "project": "demo",
    "region": "us-central1",
}
INTERNAL = {"internal_load_balancers": [BALANCER]}
EXTERNAL = {"external_endpoints": ["192.0.2.80"]}
TIMEOUTS = {"create": "5m", "update": "5m", "delete": "5m"}


def zone(name, config, **options):
    return Case("google_dns_managed_zone", name, {"name": name, "dns_name": f"{name}.example.", **config}, **options)


def record(name, config, *, within="public", **options):
    where = {"managed_zone": f"${{google_dns_managed_zone.{within}.name}}", "name": f"{name}.{within}.example."}
    return Case("google_dns_record_set", name, {**where, "type": "A", "ttl": 60, **config}, **options)


def routed(name, targets, *, within, **policy):
    answer = {"rrdatas": ["192.0.2.1"], "health_checked_targets": targets}
    nearest = [{"location": "us-central1", **answer}, {"location": "europe-west1", "rrdatas": ["192.0.2.2"]}]
    failover = {
        "primary": targets,
        "backup_geo": nearest,
        "enable_geo_fencing_for_backups": True,
        "trickle_ratio": 0.25,
    }
    policies = {
        "wrr": {"wrr": [{"weight": 0.75, **answer}, {"weight": 0, "rrdatas": ["192.0.2.2"]}]},
        "geo": {"geo": nearest, "enable_geo_fencing": True},
        "failover": {"primary_backup": failover},
    }
    return [
        record(f"{name}-{kind}", {"routing_policy": each | policy}, within=within) for kind, each in policies.items()
    ]


CASES = [
    zone(
        "public",
        {
            "project": "demo",
            "description": "Signed",
            "labels": {"team": "data"},
            "force_destroy": True,
            "deletion_policy": "DELETE",
            "cloud_logging_config": {"enable_logging": True},
            "dnssec_config": {
                "kind": "dns#managedZoneDnsSecConfig",
                "state": "on",
                "non_existence": "nsec3",
                "default_key_specs": [
                    {"key_type": "keySigning", "algorithm": "rsasha256", "key_length": 2048, "kind": "dns#dnsKeySpec"},
                    {"key_type": "zoneSigning", "algorithm": "rsasha256", "key_length": 1024},
                ],
            },
            "timeouts": TIMEOUTS,
        },
        updates=[{"description": "Changed", "labels": {"tier": "web"}, "cloud_logging_config.enable_logging": False}],
    ),
    zone(
        "private",
        {
            "visibility": "private",
            "private_visibility_config": {
                "networks": [{"network_url": "projects/demo/global/networks/default"}],
                "gke_clusters": [{"gke_cluster_name": "projects/demo/locations/us-central1/clusters/apps"}],
            },
        },
        updates=[{"private_visibility_config.gke_clusters": None}],
        edits={"private_visibility_config.networks.network_url": NETWORK},
    ),
    zone(
        "forwarding",
        {
            "visibility": "private",
            "private_visibility_config": {"networks": [{"network_url": NETWORK}]},
            "forwarding_config": {
                "target_name_servers": [
                    {"ipv4_address": "10.0.0.53", "forwarding_path": "private"},
                    {"ipv6_address": "fd20:1:2:3:0:8::1"},
                ]
            },
        },
        updates=[{"forwarding_config.target_name_servers": [{"domain_name": "ns.corp.example."}]}],
    ),
    zone(
        "peering",
        {
            "visibility": "private",
            "private_visibility_config": {"networks": [{"network_url": NETWORK}]},
            "peering_config": {"target_network": {"network_url": NETWORK.replace("/demo/", "/hub/")}},
        },
    ),
    record(
        "www",
        {"rrdatas": ["192.0.2.1", "192.0.2.2"], "project": "demo", "deletion_policy": "DELETE"},
        updates=[{"rrdatas": ["192.0.2.3"], "ttl": 30}],
        edits=[("rrdatas", ["192.0.2.2", "192.0.2.1"]), ("rrdatas", ["192.0.2.9"]), ("type", "TXT")],
    ),
    record("retyped", {"rrdatas": ["192.0.2.1"]}, updates=[{"type": "CNAME", "rrdatas": ["www.public.example."]}]),
    record("six", {"type": "AAAA", "rrdatas": ["2001:db8::1"]}, edits={"rrdatas": ["2001:DB8:0::1"]}),
    record("mail", {"type": "MX", "rrdatas": ["10 mx.example."]}, edits={"rrdatas": ["10 MX.example."]}),
    record("text", {"type": "TXT", "rrdatas": ['"token"']}, edits=[("rrdatas", ["token"]), ("rrdatas", ['"TOKEN"'])]),
    *routed("inside", INTERNAL, within="private"),
    *routed("outside", EXTERNAL, within="public", health_check=HEALTH_CHECK),
]
