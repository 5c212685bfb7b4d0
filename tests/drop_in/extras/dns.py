"""Arguments of zones and record sets that upstream lacks."""

from tests.drop_in.cases.dns import record
from tests.drop_in.harness.case import Case

PLACE = "projects/demo/locations/us-central1"


def zone(name, dns_name, **arguments):
    config = {"name": name, "dns_name": dns_name, "visibility": "private", **arguments}
    return Case("google_dns_managed_zone", name, config)


CASES = [
    record("overwriting", {"rrdatas": ["192.0.2.1"], "overwrite": True}),
    zone("extra-reverse", "10.in-addr.arpa.", reverse_lookup=True, name_server_set="ours"),
    zone(
        "extra-directory",
        "directory.example.",
        service_directory_config={"namespace": {"namespace_url": f"{PLACE}/namespaces/data"}},
    ),
    zone(
        "extra-outbound",
        "outbound.example.",
        forwarding_config={
            "target_name_servers": [{"ipv4_address": "10.0.0.53"}],
            "outbound_endpoints": [{"name": f"{PLACE}/outboundEndpoints/{name}"} for name in ("one", "two")],
        },
    ),
]
