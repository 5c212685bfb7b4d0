"""A cluster's VMs and their addresses. Dataproc gives only the names; the addresses are Compute Engine's."""

import json
import re
from collections.abc import Iterator

from stratiform.cloud import Client, path_to
from stratiform.schema.spelling import last_segment, region_of, segment_after
from stratiform.services.dataproc.cluster.paths import MULTI_ZONE, ZONE
from stratiform.values import Json, State, Value, dig, first

Node = dict[str, str | None]
PERMISSION = "compute.instances.list"
_NAMES_PER_FILTER = 50
_ROLES = {"master_config": "master", "worker_config": "worker", "preemptible_worker_config": "secondary_worker"}


def groups(state: State) -> Iterator[tuple[str, State]]:
    """Each node group of a cluster's state, with its role."""
    config = first(state["cluster_config"])
    for name, role in _ROLES.items():
        if group := first(config.get(name)):
            yield role, group
    for auxiliary in config.get("auxiliary_node_groups") or ():
        if group := first(dig(auxiliary, "node_group.node_group_config")):
            yield "driver", group


def roles(state: State) -> dict[str, str]:
    """From each VM's name to its role."""
    return {name: role for role, group in groups(state) for name in group["instance_names"] or ()}


def find_nodes(compute: Client, state: State) -> dict[str, Node]:
    """The nodes that have an address now, in one filtered list."""
    wanted, zone = roles(state), ZONE.of(state)
    if not wanted or not (zone or MULTI_ZONE.of(state)):
        return {}
    vms = _list_vms(compute, state, f"labels.goog-dataproc-cluster-uuid = {json.dumps(state['cluster_uuid'])}")
    # That secondary workers carry the label is not documented.
    missing = sorted(wanted.keys() - {vm.get("name") for vm in vms})
    for start in range(0, len(missing), _NAMES_PER_FILTER):
        names = (re.escape(name).replace(r"\-", "-") for name in missing[start : start + _NAMES_PER_FILTER])
        vms += _list_vms(compute, state, f'name eq "({"|".join(names)})"')
    addressed = {vm["name"]: vm for vm in vms if dig(vm, "networkInterfaces.networkIP")}
    return {name: _node(addressed[name], role, state["project"]) for name, role in wanted.items() if name in addressed}


def _list_vms(compute: Client, state: State, matching: str) -> list[Json]:
    """The VMs that pass a filter, in the cluster's zone, or in its region if it may have several zones."""
    place, query = {"project": state["project"], "zone": ZONE.of(state)}, {"filter": matching}
    if not MULTI_ZONE.of(state):
        return compute.items(path_to("projects/{project}/zones/{zone}/instances", place), query=query)
    region = region_of(place["zone"]) if place["zone"] else state["region"]
    # A page of this list is a map from each zone to its VMs.
    pages: Iterator[Value] = compute.pages(path_to("projects/{project}/aggregated/instances", place), "items", query)
    zones = (page[name] for page in pages for name in page if region_of(last_segment(name)) == region)
    return [vm for zone in zones for vm in zone.get("instances", ())]


def _node(vm: Json, role: str, project: str) -> Node:
    zone = last_segment(vm.get("zone", ""))
    # The project example.com:data is data.example.com in a DNS name.
    domain = ".".join(reversed((segment_after(vm.get("selfLink", ""), "projects") or project).split(":")))
    return {
        "role": role,
        "zone": zone,
        "internal_ip": dig(vm, "networkInterfaces.networkIP"),
        "external_ip": dig(vm, "networkInterfaces.accessConfigs.natIP") or None,
        "internal_dns": f"{vm['name']}.{zone}.c.{domain}.internal",
        "self_link": vm.get("selfLink"),
    }


def publish(state: State, nodes: dict[str, Node] | None) -> None:
    """Put the addresses in state. None means that none was ever known, which must not read as "no nodes"."""
    state["nodes"] = nodes
    for _, group in groups(state):
        members = [(nodes or {}).get(name, {}) for name in group["instance_names"] or ()]
        for kind in ("internal_ip", "external_ip"):
            group[f"{kind}s"] = None if nodes is None else [member.get(kind) for member in members]
