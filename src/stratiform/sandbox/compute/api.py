"""Compute for the services that run VMs of their own. Each call acts at once, and takes names, paths or URLs."""

import copy

from stratiform.sandbox.compute.catalogue.accelerators import accelerator_type
from stratiform.sandbox.compute.catalogue.machines import machine_type, zones_offering
from stratiform.sandbox.compute.catalogue.places import REGIONS, region_of, zones_of
from stratiform.sandbox.compute.global_addresses import GLOBAL_ADDRESSES
from stratiform.sandbox.compute.groups import GROUPS
from stratiform.sandbox.compute.images import IMAGES
from stratiform.sandbox.compute.instances import INSTANCES, arrival
from stratiform.sandbox.compute.links import expand, last, path_of, project_of, url
from stratiform.sandbox.compute.networks import NETWORKS
from stratiform.sandbox.compute.peering_methods import add_peering
from stratiform.sandbox.compute.peerings import PEERING, peering_name
from stratiform.sandbox.compute.subnetworks import choose_subnetwork
from stratiform.sandbox.compute.templates import TEMPLATES, in_zone
from stratiform.sandbox.core import Json, World, project_number
from stratiform.sandbox.iam.identities import default_service_account

__all__ = [
    "REGIONS",
    "accelerator_type",
    "create_instance",
    "default_service_account",
    "delete_group",
    "delete_instance",
    "find_global_address",
    "find_image",
    "find_network",
    "find_subnetwork",
    "get_instance",
    "group_size",
    "instances_labelled",
    "keep_group",
    "machine_type",
    "peer_with_google",
    "project_number",
    "region_of",
    "remove_peering",
    "set_instance_labels",
    "start_instance",
    "stop_instance",
    "url",
    "zones_of",
    "zones_offering",
]


def _name(project: str, zone: str, name: str) -> str:
    return f"projects/{project}/zones/{zone}/instances/{name}"


def find_network(world: World, project: str, reference: str) -> Json:
    return NETWORKS.find(world, expand(reference, f"projects/{project}/global", "networks"))


def find_subnetwork(world: World, project: str, region: str, *, network: str = "", subnetwork: str = "") -> Json:
    """With neither a network nor a subnetwork, that of the default network."""
    scope = f"projects/{project}/regions/{region}"
    choice = {"network": find_network(world, project, network)["selfLink"]} if network else {}
    if subnetwork:
        choice["subnetwork"] = expand(subnetwork, scope, "subnetworks")
    return choose_subnetwork(world, scope, choice, "networkInterfaces[0]")


def find_image(world: World, project: str, reference: str) -> Json:
    """For a family, its newest image."""
    return IMAGES.find(world, expand(reference, f"projects/{project}/global", "images"))


def find_global_address(world: World, project: str, reference: str) -> Json:
    return GLOBAL_ADDRESSES.find(world, expand(reference, f"projects/{project}/global", "addresses"))


def peer_with_google(world: World, network: str, name: str, peer: str) -> None:
    """Peer a network with one of Google's own, which the sandbox does not hold. The peering is active at once."""
    add_peering(world, path_of(network), {"name": name, "network": peer}, accepted=True)


def remove_peering(world: World, network: str, name: str) -> None:
    world.store.delete(PEERING, peering_name(network, name))


def create_instance(world: World, project: str, zone: str, body: Json) -> Json:
    """Takes the body of an insert. Stores nothing if it raises."""
    name = _name(project, zone, body["name"])
    with world.store.transaction():
        return INSTANCES.add(world, name, in_zone(body, name) | arrival("RUNNING"))


def get_instance(world: World, project: str, zone: str, name: str) -> Json | None:
    return world.store.get(INSTANCES.kind, _name(project, zone, name))


def instances_labelled(world: World, project: str, zone: str, key: str, value: str) -> list[Json]:
    rows = world.store.rows(INSTANCES.kind, prefix=_name(project, zone, ""), tag=f"labels.{key}={value}")
    return [row.body for row in rows]


def stop_instance(world: World, project: str, zone: str, name: str) -> None:
    INSTANCES.change(world, _name(project, zone, name), **arrival("TERMINATED"))


def start_instance(world: World, project: str, zone: str, name: str) -> None:
    INSTANCES.change(world, _name(project, zone, name), **arrival("RUNNING"))


def set_instance_labels(world: World, project: str, zone: str, name: str, labels: dict[str, str]) -> None:
    INSTANCES.change(world, _name(project, zone, name), labels=labels)


def delete_instance(world: World, project: str, zone: str, name: str) -> None:
    world.run(INSTANCES.removal(_name(project, zone, name)))


def _template_of(group: str) -> str:
    return f"projects/{project_of(group)}/global/instanceTemplates/{last(group).removesuffix('-grp')}"


def group_size(world: World, group: str) -> int | None:
    found = world.store.get(GROUPS.kind, group)
    return int(found["targetSize"]) if found else None


def keep_group(world: World, group: str, properties: Json, size: int) -> None:
    """Resize a managed instance group. If it does not exist, create it with a template of these properties."""
    template = _template_of(group)
    if group_size(world, group) is None:
        world.store.delete(TEMPLATES.kind, template)
        link = TEMPLATES.add(world, template, {"properties": copy.deepcopy(properties)})["selfLink"]
        GROUPS.add(world, group, {"instanceTemplate": link, "baseInstanceName": last(template)})
    GROUPS.change(world, group, targetSize=size)
    world.run(GROUPS.afterwards("resize", group))


def delete_group(world: World, group: str) -> None:
    """Delete what `keep_group` made."""
    world.run(GROUPS.removal(group))
    world.store.delete(TEMPLATES.kind, _template_of(group))
