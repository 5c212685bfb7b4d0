"""What a project has from the start."""

from stratiform.sandbox.compute.catalogue.images import DATAPROC_PROJECT, FAMILIES
from stratiform.sandbox.compute.firewalls import FIREWALLS
from stratiform.sandbox.compute.networks import NETWORKS
from stratiform.sandbox.compute.service import SERVICE
from stratiform.sandbox.core import Json, World

_ALL_PORTS = ["0-65535"]
_RULES: dict[str, Json] = {
    "icmp": {"allowed": [{"IPProtocol": "icmp"}]},
    "rdp": {"allowed": [{"IPProtocol": "tcp", "ports": ["3389"]}]},
    "ssh": {"allowed": [{"IPProtocol": "tcp", "ports": ["22"]}]},
    "internal": {
        "sourceRanges": ["10.128.0.0/9"],
        "allowed": [
            {"IPProtocol": "tcp", "ports": _ALL_PORTS},
            {"IPProtocol": "udp", "ports": _ALL_PORTS},
            {"IPProtocol": "icmp"},
        ],
    },
}


@SERVICE.on_new_project
def add_default_network(world: World, project: str) -> None:
    if project in FAMILIES or project == DATAPROC_PROJECT:
        return
    scope = f"projects/{project}/global"
    NETWORKS.add(world, f"{scope}/networks/default", {"description": "Default network for the project"})
    for name, rule in _RULES.items():
        FIREWALLS.add(world, f"{scope}/firewalls/default-allow-{name}", {"priority": 65534, **rule})
