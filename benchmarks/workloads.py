"""The HCL of each benchmark. The local name `google` is bound to either provider, so both get the same text."""

from typing import NamedTuple

from benchmarks.contenders import EAGER, FLOOR, OURS, UPSTREAM, ZIP

ZONE = """
resource "google_dns_managed_zone" "z" {
  name     = "z"
  dns_name = "data.example."
}
"""

TEMPLATE = """
resource "google_compute_instance_template" "t" {
  name         = "t"
  machine_type = "e2-medium"
  disk { source_image = "debian-cloud/debian-12" }
  network_interface { %s }
}

resource "google_compute_instance_from_template" "vm" {
  count                    = %d
  name                     = "vm-${count.index}"
  source_instance_template = google_compute_instance_template.t.self_link_unique
}
"""

NETWORK = """
resource "google_compute_network" "n" {
  name                    = "n"
  auto_create_subnetworks = false
}

resource "google_compute_subnetwork" "s" {
  name          = "s"
  network       = google_compute_network.n.id
  ip_cidr_range = "10.1.0.0/24"
}
"""

CLUSTERS = """
resource "google_dataproc_cluster" "c" {
  count  = %d
  name   = "c${count.index}"
  region = "us-central1"
  cluster_config {
    gce_cluster_config { zone = "us-central1-a" }
    worker_config { num_instances = %d }
  }
}
"""

NODES_IN_ONE_RESOURCE = """
resource "stratiform_dns_records" "r" {
  provider     = google
  managed_zone = google_dns_managed_zone.z.name
  type         = "A"
  ttl          = 60
  records = {
    for name, node in google_dataproc_cluster.c[0].nodes : "${name}.data.example." => [node.internal_ip]
  }
}
"""

NODES_ONE_BY_ONE = """
locals {
  groups = google_dataproc_cluster.c[0].cluster_config[0]
  names  = concat(local.groups.master_config[0].instance_names, local.groups.worker_config[0].instance_names)
}

data "google_compute_instance" "node" {
  count = %d
  name  = local.names[count.index]
}

resource "google_dns_record_set" "r" {
  count        = %d
  managed_zone = google_dns_managed_zone.z.name
  name         = "${local.names[count.index]}.data.example."
  type         = "A"
  ttl          = 60
  rrdatas      = [data.google_compute_instance.node[count.index].network_interface[0].network_ip]
}
"""

RECORD_SETS = """
resource "google_dns_record_set" "r" {
  count        = 1000
  managed_zone = google_dns_managed_zone.z.name
  name         = "r${count.index}.data.example."
  type         = "A"
  ttl          = 60
  rrdatas      = [cidrhost("10.0.0.0/16", count.index)]
}
"""

RECORD_MAP = """
resource "stratiform_dns_records" "r" {
  provider     = google
  managed_zone = google_dns_managed_zone.z.name
  type         = "A"
  records = {
    for pair in slice(setproduct(range(100), range(100)), 0, %d) :
    "r${pair[0]}-${pair[1]}.data.example." => ["10.0.${pair[0]}.${pair[1]}"]
  }
}
"""


class Workload(NamedTuple):
    title: str
    command: str
    ours: str
    upstream: str | None
    """None for what only we can do."""
    rounds: dict[str, int]
    """How often each contender runs it."""
    slow_upstream: bool = False
    """Upstream runs it only when asked to."""

    @property
    def table(self) -> str:
        return "Against upstream" if self.upstream else "Growth"


def _plan(title: str, hcl: str, rounds: int, *others: str) -> Workload:
    return Workload(f"Plan: {title}", "plan", hcl, hcl, dict.fromkeys((OURS, UPSTREAM, FLOOR, *others), rounds))


def _our_plan(title: str, hcl: str) -> Workload:
    return Workload(f"Plan: {title}", "plan", hcl, None, {OURS: 3, FLOOR: 1})


def _published(nodes: int) -> str:
    return ZONE + CLUSTERS % (1, nodes - 1) + NODES_IN_ONE_RESOURCE


def _apply_nodes(nodes: int, *, slow_upstream: bool = False) -> Workload:
    title = f"Apply: {nodes:,} nodes and their DNS records"
    one_by_one = ZONE + CLUSTERS % (1, nodes - 1) + NODES_ONE_BY_ONE % (nodes, nodes)
    return Workload(title, "apply", _published(nodes), one_by_one, {OURS: 3, UPSTREAM: 1}, slow_upstream)


def _vms(count: int) -> str:
    return TEMPLATE % ('network = "default"', count)


_SMALL_NETWORK = NETWORK + TEMPLATE % ("subnetwork = google_compute_subnetwork.s.id", 3)

WORKLOADS = {
    "nodes": _apply_nodes(100),
    "apply-nodes-1000": _apply_nodes(1000, slow_upstream=True),
    "network": Workload(
        "Apply: network, subnet, template, 3 VMs",
        "apply",
        _SMALL_NETWORK,
        _SMALL_NETWORK,
        {OURS: 1, UPSTREAM: 1, EAGER: 1},
    ),
    "vm-1": _plan("1 VM", _vms(1), 7, ZIP),
    "clusters-50": _plan("50 clusters", CLUSTERS % (50, 2), 5),
    "vms-100": _plan("100 VMs", _vms(100), 7),
    "records-1000": _plan("1,000 record sets", ZONE + RECORD_SETS, 2),
    "vms-1000": _plan("1,000 VMs", _vms(1000), 3),
    "nodes-100": _our_plan("100 nodes and their records", _published(100)),
    "nodes-1000": _our_plan("1,000 nodes and their records", _published(1000)),
    "map-1000": _our_plan("a map of 1,000 names", ZONE + RECORD_MAP % 1000),
    # With its NS and SOA records, that is the 10,000 record sets that Google allows a zone by default.
    "map-9998": _our_plan("a map of 9,998 names", ZONE + RECORD_MAP % 9998),
}
