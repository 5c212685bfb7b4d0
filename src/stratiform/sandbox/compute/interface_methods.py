"""The methods that change a VM's network interfaces."""

from stratiform.sandbox.compute.allocation import ALIAS_FIELDS
from stratiform.sandbox.compute.instance_methods import require_stopped
from stratiform.sandbox.compute.instances import INSTANCES
from stratiform.sandbox.compute.interfaces import access_configs
from stratiform.sandbox.compute.links import path_of, region_scope
from stratiform.sandbox.compute.ranges import respelled
from stratiform.sandbox.compute.refusals import bad_field, check_fingerprint, required
from stratiform.sandbox.compute.resources import tidy
from stratiform.sandbox.compute.subnetworks import choose_subnetwork
from stratiform.sandbox.core import Json, Request, invalid, merge_patch

_OF_THE_OLD_SUBNETWORK = ("networkIP", *ALIAS_FIELDS.values(), "ipv6Address", "ipv6AccessConfigs")
_FIXED = ("nicType", "queueCount", "vlan", "parentNicName")


def _interface(request: Request, instance: Json, parameter: str = "networkInterface") -> Json:
    name = request.query.get(parameter, "")
    interfaces: list[Json] = instance["networkInterfaces"]
    for interface in interfaces:
        if interface["name"] == name:
            return interface
    raise invalid(f"Invalid value for field '{parameter}': '{name}'. The instance has no such interface.")


def _access_kind(config: Json) -> str:
    return "ipv6AccessConfigs" if config.get("type") == "DIRECT_IPV6" else "accessConfigs"


@INSTANCES.edit("addAccessConfig")
def add_access_config(request: Request, instance: Json) -> None:
    _interface(request, instance).setdefault(_access_kind(request.body), []).append(request.body)


@INSTANCES.edit("deleteAccessConfig")
def delete_access_config(request: Request, instance: Json) -> None:
    interface, name = _interface(request, instance), request.query.get("accessConfig")
    for kind in ("accessConfigs", "ipv6AccessConfigs"):
        if any(config["name"] == name for config in interface.get(kind, [])):
            del interface[kind]
            return
    raise invalid(f"Invalid value for field 'accessConfig': '{name}'. The interface has no such access config.")


@INSTANCES.edit("updateAccessConfig")
def update_access_config(request: Request, instance: Json) -> None:
    configs = _interface(request, instance).get(_access_kind(request.body))
    if not configs:
        raise invalid("The interface has no access config to update.")
    configs[0] |= request.body
    if configs[0].get("setPublicPtr") is False:
        configs[0].pop("publicPtrDomainName", None)


@INSTANCES.edit("setSecurityPolicy")
def set_security_policy(request: Request, instance: Json) -> None:
    if not request.body.get("networkInterfaces"):
        raise required("networkInterfaces")
    configs = {interface["name"]: access_configs(interface) for interface in instance["networkInterfaces"]}
    for name in request.body["networkInterfaces"]:
        if not configs.get(name):
            raise bad_field("networkInterfaces", name, "The instance has no such interface with an access config.")
        for config in configs[name]:
            config["securityPolicy"] = request.body.get("securityPolicy")


@INSTANCES.edit("updateNetworkInterface", "PATCH")
def update_interface(request: Request, instance: Json) -> None:
    interface, patch = _interface(request, instance), dict(request.body)
    check_fingerprint(patch.get("fingerprint"), interface["fingerprint"], "network interface")
    for field in _FIXED:
        if patch.get(field) and patch[field] != interface.get(field):
            raise bad_field(field, patch[field], "It cannot be changed.")
    if place := tidy({field: patch.pop(field, None) for field in ("network", "subnetwork")}):
        region = region_scope(path_of(instance["selfLink"]))
        stays = "subnetwork" not in place and path_of(interface.get("network", "")) == path_of(place["network"])
        subnetwork = {} if stays else choose_subnetwork(request.world, region, place, "networkInterface")
        if subnetwork and subnetwork["selfLink"] != interface.get("subnetwork"):
            require_stopped(instance, "move an interface to another subnetwork")
            for field in _OF_THE_OLD_SUBNETWORK:
                interface.pop(field, None)
            interface |= {"network": subnetwork["network"], "subnetwork": subnetwork["selfLink"]}
    if patch.get("networkIP") and patch["networkIP"] != interface.get("networkIP"):
        require_stopped(instance, "change an internal address")
    for field in patch.keys() & ALIAS_FIELDS.values():
        old, new = ({respelled(one.get("ipCidrRange")) for one in side.get(field) or ()} for side in (interface, patch))
        if old - new and new - old:
            raise invalid("Cannot simultaneously add and remove alias IP ranges.")
    patched = merge_patch(interface, {field: value for field, value in patch.items() if value != ""})
    interface.clear()
    interface |= patched


@INSTANCES.edit("addNetworkInterface")
def add_interface(request: Request, instance: Json) -> None:
    if not request.body.get("vlan"):
        raise bad_field("vlan", "", "Only a dynamic interface can be added to an existing instance.")
    instance["networkInterfaces"].append(request.body)


@INSTANCES.edit("deleteNetworkInterface")
def delete_interface(request: Request, instance: Json) -> None:
    interface = _interface(request, instance, "networkInterfaceName")
    if not interface.get("vlan"):
        raise invalid(f"{interface['name']} is not a dynamic interface, so it cannot be deleted.")
    instance["networkInterfaces"].remove(interface)
