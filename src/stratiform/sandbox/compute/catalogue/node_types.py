"""Sole-tenant node types, which every zone has."""

from stratiform.sandbox.compute.catalogue.places import ZONES, entry
from stratiform.sandbox.compute.links import last, url
from stratiform.sandbox.core import Json

# A name holds the series, the number of vCPUs and the memory in GB.
NODE_TYPES = (
    "c2-node-60-240",
    "c3-node-176-352",
    "c3-node-176-704",
    "c3-node-176-1408",
    "c3d-node-360-708",
    "c3d-node-360-1440",
    "c3d-node-360-2880",
    "c4-node-192-384",
    "c4-node-192-720",
    "c4-node-192-1488",
    "g2-node-96-384",
    "m1-node-96-1433",
    "m1-node-160-3844",
    "n1-node-96-624",
    "n2-node-80-640",
    "n2-node-128-864",
    "n2d-node-224-896",
    "n2d-node-224-1792",
    "n4-node-224-1372",
)


def node_type(project: str, zone: str, reference: str) -> Json | None:
    name, scope = last(reference), f"projects/{project}/zones/{zone}"
    if name not in NODE_TYPES or zone not in ZONES:
        return None
    cpus, memory = map(int, name.split("-")[2:])
    return entry("nodeType", scope, name, f"{cpus} CPUs and {memory} GB RAM") | {
        "zone": url(scope),
        "guestCpus": cpus,
        "memoryMb": memory * 1024,
    }
