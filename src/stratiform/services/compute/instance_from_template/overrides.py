"""The request that creates a VM: what the configuration asks for, laid over its template.

Compute merges objects, but replaces lists and labels whole. So whatever should survive in one is sent again.
"""

from collections.abc import Collection, Mapping
from itertools import zip_longest

from stratiform.engine import Lookup
from stratiform.engine.encode import encode
from stratiform.schema.codecs import expand_link, same_link
from stratiform.services.compute.images import resolve_image
from stratiform.services.compute.instance import paths
from stratiform.services.compute.instance.codecs import data_disks
from stratiform.services.compute.instance.fields import INSTANCE
from stratiform.services.compute.instance_from_template.private import Inherited
from stratiform.services.compute.metadata import from_items, to_items, whole_metadata
from stratiform.values import UNKNOWN, Json, State, as_blocks, as_map, as_strings, as_text, clone, dig, first, is_set

PLACEMENT = {"network": "network", "subnetwork": "subnetwork", "network_attachment": "networkAttachment"}
"""The arguments that say where an interface is, with their names in the API."""
_OF_THE_SUBNET = {
    "aliasIpRanges",
    "aliasIpv6Ranges",
    "enableVpcScopedDns",
    "internalIpv6PrefixLength",
    "ipv6AccessConfigs",
    "ipv6AccessType",
    "ipv6Address",
    "network",
    "networkAttachment",
    "networkIP",
    "serviceClassId",
    "stackType",
    "subnetwork",
}
_OUTPUTS = {"fingerprint", "kind", "name"}
_DISK_SOURCES = {"sourceImage", "sourceImageEncryptionKey", "sourceSnapshot", "sourceSnapshotEncryptionKey"}
_FALSE_WHEN_OMITTED = {
    "scheduling": ("automaticRestart", "preemptible"),
    "shieldedInstanceConfig": ("enableSecureBoot", "enableVtpm", "enableIntegrityMonitoring"),
    "confidentialInstanceConfig": ("enableConfidentialCompute",),
}
"""What upstream sends for a flag that a given block leaves out, and so what existing configurations mean."""


def inheritance(template: Json) -> Inherited:
    """The template's values that merge by key."""
    return Inherited(
        labels=template.get("labels") or {},
        metadata=from_items(dig(template, "metadata.items") or []),
        tags=dig(template, "tags.items") or [],
    )


def insert_body(lookup: Lookup, asked: State, template: Json) -> Json:
    merging = bool(asked["merge_with_template"])
    inherited = inheritance(template)
    body = encode(lookup.resource.fields, asked, lookup.place)
    # Disks that are all inherited are left to Google, because v1 does not show all that a template says of them.
    if "disks" in body:
        body["disks"] = _disks(lookup, asked, template.get("disks") or [], merging)
    if "networkInterfaces" in body or asked["external_ip"] is False:
        body["networkInterfaces"] = interfaces(asked, template, lookup.place)
    kept = {} if is_set(asked["labels"]) and not merging else inherited["labels"]
    if labels := kept | as_map(asked["terraform_labels"]):
        body["labels"] = labels
    if "metadata" in body or whole_metadata(asked):
        body["metadata"] = {"items": to_items((inherited["metadata"] if merging else {}) | whole_metadata(asked))}
    if not merging:
        for name in _FALSE_WHEN_OMITTED.keys() & body.keys():
            body[name] = dict.fromkeys(_FALSE_WHEN_OMITTED[name], False) | body[name]
        # The template was read from v1, whose scheduling has a field that the beta API refuses.
        return body if lookup.beta else Json({"scheduling": template.get("scheduling") or {}} | body)
    if "tags" in body:
        body["tags"] = {"items": sorted({*inherited["tags"], *as_strings(asked["tags"])})}
    if "serviceAccounts" in body and first(asked["service_account"])["email"] is UNKNOWN:
        body["serviceAccounts"][0]["email"] = dig(template, "serviceAccounts.email") or "default"
    return body


def interfaces(config: State, template: Json, place: Mapping[str, str]) -> list[Json]:
    """The interfaces that the VM will have."""
    blocks = as_blocks(config["network_interface"])
    inherited = (template.get("networkInterfaces") or []) if config["merge_with_template"] or not blocks else []
    found = []
    for block, base in zip_longest(blocks, inherited):
        interface = _without(base or Json({}), _OUTPUTS)
        interface = _override(block, interface, place) if block else interface
        if (block or config)["external_ip"] is False:
            interface.pop("accessConfigs", None)
        found.append(interface)
    return found


def _override(block: State, base: Json, place: Mapping[str, str]) -> Json:
    own = encode(INSTANCE.by_path["network_interface"].fields, block, place)
    if _elsewhere(block, own, base):
        base = _without(base, _OF_THE_SUBNET)
    else:
        own = _without(own, PLACEMENT.values())
    for key in {"accessConfigs", "ipv6AccessConfigs"} & own.keys():
        inherited = Json(first(base.get(key)))
        if first(own[key]).get("setPublicPtr") is False:
            inherited = _without(inherited, ("publicPtrDomainName",))
        own[key] = [inherited | config for config in own[key]]
    return Json(base | own)


def _elsewhere(block: State, own: Json, base: Json) -> bool:
    """Whether the block names another network or subnet. A bare name means the template's, if that has it."""
    typed = block | ({"subnetwork": own["subnetwork"]} if "subnetwork" in own and block["subnetwork_project"] else {})
    return any(
        typed[name] is UNKNOWN or (typed[name] and not same_link(as_text(typed[name]), base.get(key, "")))
        for name, key in PLACEMENT.items()
    )


def _without(body: Json, keys: Collection[str]) -> Json:
    return Json({key: value for key, value in body.items() if key not in keys})


def _disks(lookup: Lookup, asked: State, inherited: list[Json], merging: bool) -> list[Json]:
    """Each kind of disk replaces only the template's disks of that kind."""

    def own(name: str) -> list[Json]:
        found: list[Json] = encode((lookup.resource.by_path[name],), asked, lookup.place).get("disks", [])
        return found

    boot = [disk for disk in inherited if disk.get("boot")][:1]
    for disk in own("boot_disk"):
        boot = [_boot_disk(lookup, asked, disk, boot[0] if boot and merging else Json({}))]
    local_ssd = expand_link("local-ssd", "zones/{zone}/diskTypes", lookup.place)
    scratch = [Json(disk | {"initializeParams": {"diskType": local_ssd}}) for disk in own("scratch_disk")]
    bus = paths.BOOT_INTERFACE.text(asked)
    attached = [disk | ({"interface": bus} if bus else {}) for disk in own("attached_disk")]
    scratch = scratch or [disk for disk in inherited if disk.get("type") == "SCRATCH"]
    return [_in_zone(clone(disk), lookup.place) for disk in (*boot, *scratch, *(attached or data_disks(inherited)))]


def _boot_disk(lookup: Lookup, asked: State, own: Json, base: Json) -> Json:
    disk = Json(base | own)
    if block := paths.PARAMETERS.block(asked):
        parameters = encode(lookup.resource.by_path[paths.PARAMETERS].fields, block, lookup.place)
        if image := parameters.get("sourceImage"):
            parameters["sourceImage"] = resolve_image(lookup.api, lookup.place["project"], image, paths.IMAGE.path)
        dropped = _DISK_SOURCES if parameters.keys() & {"sourceImage", "sourceSnapshot"} else set()
        disk["initializeParams"] = _without(base.get("initializeParams", {}), dropped) | parameters
        disk.pop("source", None)
    elif "source" in own:
        disk.pop("initializeParams", None)
    return disk


def _in_zone(disk: Json, place: Mapping[str, str]) -> Json:
    """A template has no zone, so it holds bare names where a VM needs paths."""
    parameters = disk.get("initializeParams") or {}
    if disk.get("source"):
        disk["source"] = expand_link(disk["source"], "zones/{zone}/disks", place)
    if "/" not in parameters.get("diskType", "/"):
        parameters["diskType"] = f"zones/{place['zone']}/diskTypes/{parameters['diskType']}"
    if policies := parameters.get("resourcePolicies"):
        parameters["resourcePolicies"] = [
            expand_link(each, "regions/{region}/resourcePolicies", place) for each in policies
        ]
    return disk
