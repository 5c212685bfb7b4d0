"""The request that creates a VM: what the configuration asks for, laid over its template.

Compute merges objects, but replaces lists and labels whole. So whatever should survive in one is sent again.
"""

from collections.abc import Mapping
from itertools import zip_longest

from stratiform.engine import Call
from stratiform.engine.encode import encode
from stratiform.schema.codecs import expand_link, same_link
from stratiform.services.compute.images import resolve_image
from stratiform.services.compute.instance.disk_updates import data_disks
from stratiform.services.compute.instance.disks import PARAMETERS
from stratiform.services.compute.instance.interfaces import INTERFACES, PLACEMENT, configured
from stratiform.services.compute.metadata import from_items, to_items, whole_metadata
from stratiform.values import UNKNOWN, Json, State, clone, dig, first

_OF_THE_SUBNET = {
    "aliasIpRanges",
    "aliasIpv6Ranges",
    "internalIpv6PrefixLength",
    "ipv6AccessConfigs",
    "ipv6AccessType",
    "ipv6Address",
    "network",
    "networkAttachment",
    "networkIP",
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


def inheritance(template: Json) -> Json:
    """The template's values that merge by key."""
    return {
        "labels": template.get("labels") or {},
        "metadata": from_items(dig(template, "metadata.items") or []),
        "tags": dig(template, "tags.items") or [],
    }


def insert_body(call: Call, asked: State, template: Json) -> Json:
    merging = bool(asked["merge_with_template"])
    inherited = inheritance(template)
    body = encode(call.resource.fields, asked, call.place)
    body["disks"] = _disks(call, asked, template.get("disks") or [], merging)
    if "networkInterfaces" in body or asked["external_ip"] is False:
        body["networkInterfaces"] = interfaces(asked, template, call.place)
    own_labels = asked["labels"] and asked["labels"] is not UNKNOWN
    if labels := ({} if own_labels and not merging else inherited["labels"]) | asked["terraform_labels"]:
        body["labels"] = labels
    if "metadata" in body or whole_metadata(asked):
        body["metadata"] = {"items": to_items((inherited["metadata"] if merging else {}) | whole_metadata(asked))}
    if not merging:
        for name in _FALSE_WHEN_OMITTED.keys() & body.keys():
            body[name] = dict.fromkeys(_FALSE_WHEN_OMITTED[name], False) | body[name]
        return {"scheduling": template.get("scheduling") or {}} | body
    if "tags" in body:
        body["tags"] = {"items": sorted({*inherited["tags"], *asked["tags"]})}
    if "serviceAccounts" in body and first(asked["service_account"])["email"] is UNKNOWN:
        body["serviceAccounts"][0]["email"] = dig(template, "serviceAccounts.email") or "default"
    return body


def interfaces(config: State, template: Json, place: Mapping[str, str]) -> list[Json]:
    """The interfaces that the VM will have."""
    blocks = configured(config)
    inherited = (template.get("networkInterfaces") or []) if config["merge_with_template"] or not blocks else []
    found = []
    for block, base in zip_longest(blocks, inherited):
        interface = {key: value for key, value in (base or {}).items() if key not in _OUTPUTS}
        interface = _override(block, interface, place) if block else interface
        if (block or config)["external_ip"] is False:
            interface.pop("accessConfigs", None)
        found.append(interface)
    return found


def _override(block: State, base: Json, place: Mapping[str, str]) -> Json:
    own = encode(INTERFACES.fields, block, place)
    if _elsewhere(block, own, base):
        base = {key: value for key, value in base.items() if key not in _OF_THE_SUBNET}
    else:
        own = {key: value for key, value in own.items() if key not in PLACEMENT.values()}
    for key in {"accessConfigs", "ipv6AccessConfigs"} & own.keys():
        own[key] = [first(base.get(key)) | config for config in own[key]]
    return base | own


def _elsewhere(block: State, own: Json, base: Json) -> bool:
    """Whether the block names another network or subnet. A bare name means the template's, if that has it."""
    typed = block | ({"subnetwork": own["subnetwork"]} if "subnetwork" in own and block["subnetwork_project"] else {})
    return any(
        typed[name] is UNKNOWN or (typed[name] and not same_link(typed[name], base.get(key, "")))
        for name, key in PLACEMENT.items()
    )


def _given(value: object) -> bool:
    return bool(value) and value is not UNKNOWN


def _disks(call: Call, asked: State, inherited: list[Json], merging: bool) -> list[Json]:
    """Each kind of disk replaces only the template's disks of that kind."""

    def own(name: str) -> list[Json]:
        found: list[Json] = encode((call.resource.by_path[name],), asked, call.place).get("disks", [])
        return found

    boot = [disk for disk in inherited if disk.get("boot")][:1]
    for disk in own("boot_disk"):
        boot = [_boot_disk(call, asked, disk, first(boot) if merging else {})]
    local_ssd = expand_link("local-ssd", "zones/{zone}/diskTypes", call.place)
    scratch = [disk | {"initializeParams": {"diskType": local_ssd}} for disk in own("scratch_disk")]
    bus = first(asked["boot_disk"]).get("interface")
    attached = [disk | ({"interface": bus} if _given(bus) else {}) for disk in own("attached_disk")]
    scratch = scratch or [disk for disk in inherited if disk.get("type") == "SCRATCH"]
    return [_in_zone(clone(disk), call.place) for disk in (*boot, *scratch, *(attached or data_disks(inherited)))]


def _boot_disk(call: Call, asked: State, own: Json, base: Json) -> Json:
    disk = base | own
    if block := first(first(asked["boot_disk"])["initialize_params"]):
        parameters = encode(PARAMETERS, block, call.place)
        if image := parameters.get("sourceImage"):
            path = ("boot_disk", 0, "initialize_params", 0, "image")
            parameters["sourceImage"] = resolve_image(call.api, call.place["project"], image, path)
        dropped = _DISK_SOURCES if parameters.keys() & {"sourceImage", "sourceSnapshot"} else set()
        kept = {key: value for key, value in base.get("initializeParams", {}).items() if key not in dropped}
        disk["initializeParams"] = kept | parameters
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
