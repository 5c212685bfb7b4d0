"""Instance templates, and how an insert overrides one."""

import copy

from stratiform.sandbox.compute import attachments, interfaces
from stratiform.sandbox.compute.images import find_image
from stratiform.sandbox.compute.keys import without_secrets
from stratiform.sandbox.compute.labels import check_labels
from stratiform.sandbox.compute.links import (
    expand,
    global_scope,
    last,
    project_of,
    region_scope,
    resolve,
    scope_of,
    url,
)
from stratiform.sandbox.compute.networks import network_link
from stratiform.sandbox.compute.properties import checked_tags, fill_metadata, fill_scheduling
from stratiform.sandbox.compute.refusals import bad_field, required
from stratiform.sandbox.compute.resources import Resources
from stratiform.sandbox.compute.service import GLOBAL, REGIONAL
from stratiform.sandbox.compute.subnetworks import choose_subnetwork
from stratiform.sandbox.core import Json, World, merge_patch


class Templates(Resources):
    def fill(self, world: World, name: str, body: Json, old: Json | None) -> None:
        properties = body.get("properties", {})
        for field in ("machineType", "disks", "networkInterfaces"):
            if field not in properties:
                raise required(f"properties.{field}")
        if "/" in properties["machineType"]:
            raise bad_field("properties.machineType", properties["machineType"], "Must be a name, not a URL.")
        body.setdefault("description", "")
        properties.pop("resourceManagerTags", None)
        check_labels(properties.get("labels", {}))
        checked_tags(properties)
        fill_metadata(properties)
        fill_scheduling(properties)
        attachments.describe(properties["disks"])
        interfaces.describe(properties["networkInterfaces"])
        for index, disk in enumerate(properties["disks"]):
            _fill_disk(world, name, disk, f"properties.disks[{index}]")
        for index, interface in enumerate(properties["networkInterfaces"]):
            _fill_interface(world, name, interface, f"properties.networkInterfaces[{index}]")


def _fill_disk(world: World, name: str, disk: Json, field: str) -> None:
    parameters = disk.get("initializeParams", {})
    if "sourceImage" in parameters:
        find_image(world, parameters["sourceImage"], name, f"{field}.initializeParams.sourceImage")
    for holder in (disk, parameters):
        holder |= {key: without_secrets(value) for key, value in holder.items() if key.endswith("EncryptionKey")}


def _fill_interface(world: World, name: str, interface: Json, field: str) -> None:
    if "networkAttachment" in interface:
        interface["networkAttachment"] = url(
            expand(interface["networkAttachment"], scope_of(name), "networkAttachments")
        )
    elif "subnetwork" in interface:
        path = resolve(interface["subnetwork"], scope_of(name), "subnetworks", f"{field}.subnetwork")
        region = f"projects/{project_of(name)}/regions/{last(scope_of(path))}"
        subnetwork = choose_subnetwork(world, region, interface, field)
        interface |= {"network": subnetwork["network"], "subnetwork": subnetwork["selfLink"]}
    else:
        interface["network"] = network_link(world, name, interface, "global/networks/default")


TEMPLATES = Templates("instanceTemplate", GLOBAL).serve("create", "get", "list", "aggregate", "delete")
REGIONAL_TEMPLATES = Templates("instanceTemplate", REGIONAL).serve("create", "get", "list", "delete")


def find_template(world: World, reference: str, user: str, field: str) -> Json:
    """By name or by id, for the VM or the group `user`. A regional template serves only its own region."""
    link, _, unique_id = reference.partition("?uniqueId=")
    path = resolve(link, global_scope(user), "instanceTemplates", field)
    template = TEMPLATES.find(world, f"{scope_of(path)}/instanceTemplates/{unique_id or last(path)}")
    if last(template.get("region", region_scope(user))) != last(region_scope(user)):
        raise bad_field(field, reference, f"A regional template cannot be used in {last(region_scope(user))}.")
    return template


def in_zone(properties: Json, instance: str) -> Json:
    """A copy whose bare names, as a template holds them, are paths in the instance's zone."""
    placed = copy.deepcopy(properties)
    zone = scope_of(instance)
    links = [(placed, "machineType", zone, "machineTypes")]
    links += [(card, "acceleratorType", zone, "acceleratorTypes") for card in placed.get("guestAccelerators", [])]
    for disk in placed.get("disks", []):
        links += [(disk, "source", zone, "disks"), (disk.get("initializeParams", {}), "diskType", zone, "diskTypes")]
    for interface in placed.get("networkInterfaces", []):
        links.append((interface, "network", global_scope(instance), "networks"))
        links.append((interface, "subnetwork", region_scope(instance), "subnetworks"))
    for holder, field, scope, collection in links:
        if holder.get(field):
            holder[field] = expand(holder[field], scope, collection)
    return placed


def overridden(template: Json, instance: str, overrides: Json) -> Json:
    """Scalars replace and objects merge, but a list replaces whole, and so do the labels."""
    inherited = in_zone(template["properties"], instance)
    if "labels" in overrides:
        inherited.pop("labels", None)
    return merge_patch(inherited, overrides)
