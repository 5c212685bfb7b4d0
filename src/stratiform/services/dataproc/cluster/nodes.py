"""A cluster's VMs and their addresses. Dataproc gives only the names; the addresses are Compute Engine's."""

import json
import re
from collections.abc import Iterator
from typing import Any

from stratiform.cloud import Client, path_to
from stratiform.schema.spelling import last_segment, region_of, segment_after
from stratiform.services.dataproc.cluster.paths import MULTI_ZONE, ZONE
from stratiform.values import Json, State, Value, as_list, as_strings, as_text, dig, first

Node = dict[str, Value]
PERMISSION = "compute.instances.list"
_NAMES_PER_FILTER = 50
_CLUSTER_LABEL = "goog-dataproc-cluster-uuid"
_ZONES_VMS = "projects/{project}/zones/{zone}/instances"
_ROLES = {"master_config": "master", "worker_config": "worker", "preemptible_worker_config": "secondary_worker"}


def groups(state: State) -> Iterator[tuple[str, State]]:
    """Each node group of a cluster's state, with its role."""
    config = first(state["cluster_config"])
    for name, role in _ROLES.items():
        if group := first(config.get(name)):
            yield role, group
    for auxiliary in as_list(config.get("auxiliary_node_groups")):
        if group := first(dig(auxiliary, "node_group.node_group_config")):
            yield "driver", group


def roles(state: State) -> dict[str, str]:
    """From each VM's name to its role."""
    return {name: role for role, group in groups(state) for name in as_strings(group["instance_names"])}


def find_nodes(compute: Client, state: State, *, shared: bool = False) -> dict[str, Node]:
    """The nodes that have an address now, in one filtered list. With `shared`, a zone's clusters may share a list."""
    wanted, zone = roles(state), ZONE.of(state)
    if not wanted or not (zone or MULTI_ZONE.of(state)):
        return {}
    if shared and not MULTI_ZONE.of(state):
        nodes = _addressed(_shared_vms(compute, state), state)
        # The shared list never decides that a node is gone.
        if nodes.keys() == wanted.keys():
            return nodes
    vms = _list_vms(compute, state, f"labels.{_CLUSTER_LABEL} = {json.dumps(state['cluster_uuid'])}")
    # That secondary workers carry the label is not documented.
    missing = sorted(wanted.keys() - {vm.get("name") for vm in vms})
    for start in range(0, len(missing), _NAMES_PER_FILTER):
        names = (re.escape(name).replace(r"\-", "-") for name in missing[start : start + _NAMES_PER_FILTER])
        vms += _list_vms(compute, state, f'name eq "({"|".join(names)})"')
    return _addressed(vms, state)


def _addressed(vms: list[Json], state: State) -> dict[str, Node]:
    found = {vm["name"]: vm for vm in vms if dig(vm, "networkInterfaces.networkIP")}
    project = as_text(state["project"])
    return {name: _node(found[name], role, project) for name, role in roles(state).items() if name in found}


def _shared_vms(compute: Client, state: State) -> list[Json]:
    """The cluster's part of a list of all Dataproc's VMs in its zone."""
    path = path_to(_ZONES_VMS, {"project": state["project"], "zone": ZONE.of(state)})
    query = {"filter": f"labels.{_CLUSTER_LABEL}:*"}
    return compute.shared_group(
        path, query, lambda vm: dig(vm, f"labels.{_CLUSTER_LABEL}"), as_text(state["cluster_uuid"])
    )


def _list_vms(compute: Client, state: State, matching: str) -> list[Json]:
    """The VMs that pass a filter, in the cluster's zone, or in its region if it may have several zones."""
    place, query = {"project": state["project"], "zone": ZONE.of(state)}, {"filter": matching}
    if not MULTI_ZONE.of(state):
        return compute.items(path_to(_ZONES_VMS, place), query=query)
    region = region_of(ZONE.text(state)) if place["zone"] else state["region"]
    # A page of this list is a map from each zone to its VMs.
    pages: Iterator[Any] = compute.pages(path_to("projects/{project}/aggregated/instances", place), "items", query)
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
        members = [(nodes or {}).get(name, {}) for name in as_strings(group["instance_names"])]
        for kind in ("internal_ip", "external_ip"):
            group[f"{kind}s"] = None if nodes is None else [member.get(kind) for member in members]
