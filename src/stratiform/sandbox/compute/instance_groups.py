"""Instance groups. An unmanaged one is stored, and the one of a managed group is made from its manager when read."""

from typing import ClassVar

from stratiform.sandbox.compute.group_members import Members
from stratiform.sandbox.compute.groups import GROUPS, instance_group_of
from stratiform.sandbox.compute.instances import INSTANCES
from stratiform.sandbox.compute.links import last, path_of, scope_of, stable_id, url
from stratiform.sandbox.compute.lists import aggregated_list, plain_list, sorted_page
from stratiform.sandbox.compute.networks import NETWORKS
from stratiform.sandbox.compute.refusals import bad_field, check_fingerprint
from stratiform.sandbox.compute.resources import Resources
from stratiform.sandbox.compute.service import REGIONAL, SERVICE, ZONAL, operate, place_of
from stratiform.sandbox.compute.templates import TEMPLATES
from stratiform.sandbox.core import Json, Reply, Request, Row, World, fingerprint, invalid, owned_by, page_of, step

_MEMBERSHIP = "compute.group_membership"


def _manager_of(name: str) -> str:
    return f"{scope_of(name)}/instanceGroupManagers/{last(name)}"


def _from_manager(world: World, manager: Json) -> Json:
    name = instance_group_of(manager["selfLink"])
    interface = TEMPLATES.find(world, manager["instanceTemplate"])["properties"]["networkInterfaces"][0]
    return {
        "kind": "compute#instanceGroup",
        "id": stable_id(manager["id"]),
        "selfLink": url(name),
        "description": f"This instance group is controlled by Instance Group Manager '{manager['name']}'.",
        **place_of(name),
        **{field: manager[field] for field in ("name", "creationTimestamp", "namedPorts") if field in manager},
        **{field: interface[field] for field in ("network", "subnetwork") if field in interface},
    }


def instances_in(world: World, name: str) -> list[Json]:
    if manager := world.store.get(GROUPS.kind, _manager_of(name)):
        return Members(world, manager).instances()
    return [INSTANCES.require(world, row.body["instance"]) for row in world.store.rows(_MEMBERSHIP, name)]


class InstanceGroups(Resources):
    links: ClassVar = {"network": NETWORKS}

    def fill(self, world: World, name: str, body: Json, old: Json | None) -> None:
        if world.store.get(GROUPS.kind, _manager_of(name)):
            raise self.taken(name)

    def require(self, world: World, name: str) -> Json:
        manager = world.store.get(GROUPS.kind, _manager_of(name))
        return _from_manager(world, manager) if manager else super().require(world, name)

    def view(self, world: World, row: Row) -> Json:
        size = len(instances_in(world, row.name))
        return row.body | {"size": size, "fingerprint": fingerprint(row.body.get("namedPorts", []))}

    def replace(self, request: Request, verb: str, name: str, old: Json, new: Json) -> Json | Reply:
        """The named ports of a managed group are kept in its manager."""
        if manager := request.store.get(GROUPS.kind, _manager_of(name)):
            changed = manager | {"namedPorts": new["namedPorts"]}
            return GROUPS.replace(request, verb, _manager_of(name), manager, changed)
        return super().replace(request, verb, name, old, new)

    def check_delete(self, request: Request, name: str, body: Json) -> None:
        super().check_delete(request, name, body)
        if request.store.get(GROUPS.kind, _manager_of(name)):
            raise self.in_use(name, _manager_of(name))

    def list(self, request: Request) -> Json:
        scope = scope_of(self.name_of(request, "-"))
        return plain_list(request, self.noun, sorted_page(request, _groups_in(request.world, scope)))

    def aggregate(self, request: Request) -> Json:
        groups = _groups_in(request.world, f"projects/{request.project}")
        return aggregated_list(request, self.noun, page_of(request, groups, key="selfLink"))


INSTANCE_GROUPS = InstanceGroups("instanceGroup", ZONAL).serve("create", "get", "list", "aggregate", "delete")
REGIONAL_INSTANCE_GROUPS = InstanceGroups("instanceGroup", REGIONAL).serve("get", "list")


def _groups_in(world: World, scope: str) -> list[Json]:
    names = [row.name for row in world.store.rows(INSTANCE_GROUPS.kind, prefix=f"{scope}/")]
    names += [instance_group_of(row.name) for row in world.store.rows(GROUPS.kind, prefix=f"{scope}/")]
    return [INSTANCE_GROUPS.shown(world, name) for name in names]


@INSTANCE_GROUPS.edit("setNamedPorts")
@REGIONAL_INSTANCE_GROUPS.edit("setNamedPorts")
def set_named_ports(request: Request, group: Json) -> None:
    if given := request.body.get("fingerprint"):
        check_fingerprint(given, fingerprint(group.get("namedPorts", [])), "named ports")
    group["namedPorts"] = request.body.get("namedPorts", [])


@SERVICE.post(*(f"{groups.path}/{{id}}/listInstances" for groups in (INSTANCE_GROUPS, REGIONAL_INSTANCE_GROUPS)))
def list_instances(request: Request) -> Json:
    _, name, group = (INSTANCE_GROUPS if "zone" in request.params else REGIONAL_INSTANCE_GROUPS).addressed(request)
    ports = {"namedPorts": group["namedPorts"]} if "namedPorts" in group else {}
    members = [
        {"instance": vm["selfLink"], "status": vm["status"], **ports}
        for vm in instances_in(request.world, name)
        if request.body.get("instanceState", "ALL") in ("ALL", vm["status"])
    ]
    listed = plain_list(request, "instanceGroups", page_of(request, members, key="instance"))
    return listed | {"kind": "compute#instanceGroupsListInstances"}


def _membership(group: str, vm: str) -> str:
    return f"{group}/members/{last(vm)}"


def _named_instances(request: Request, group: str) -> list[str]:
    """The VMs that a request adds to an unmanaged group or removes from it."""
    if request.store.get(GROUPS.kind, _manager_of(group)):
        raise invalid(f"The members of '{group}' can be changed only through its manager.")
    references = [one.get("instance", "") for one in request.body.get("instances", [])]
    vms = [path_of(INSTANCES.link(request.world, reference, group, "instances")) for reference in references]
    for vm in vms:
        if scope_of(vm) != scope_of(group):
            raise bad_field("instances", vm, f"It must be in the group's project and zone, {scope_of(group)}.")
    return vms


@SERVICE.post(f"{INSTANCE_GROUPS.path}/{{id}}/addInstances")
def add_instances(request: Request) -> Json:
    _, name, group = INSTANCE_GROUPS.addressed(request)
    vms = _named_instances(request, name)
    placement: Json = {field: group[field] for field in ("network", "subnetwork") if field in group}
    for vm in vms:
        if request.store.get(_MEMBERSHIP, _membership(name, vm)):
            raise invalid(f"The resource '{vm}' is already a member of '{name}'.", "memberAlreadyExists")
        interface = INSTANCES.require(request.world, vm)["networkInterfaces"][0]
        for field in ("network", "subnetwork"):
            if placement.setdefault(field, interface.get(field)) != interface.get(field):
                message = f"The instance '{vm}' must be in the group's {field}, '{placement[field]}'."
                raise invalid(message, f"wrong{field.title()}")
    return operate(request, "addInstances", name, group["id"], _join(name, vms, placement), None)


@SERVICE.post(f"{INSTANCE_GROUPS.path}/{{id}}/removeInstances")
def remove_instances(request: Request) -> Json:
    _, name, group = INSTANCE_GROUPS.addressed(request)
    vms = _named_instances(request, name)
    for vm in vms:
        if request.store.get(_MEMBERSHIP, _membership(name, vm)) is None:
            raise invalid(f"The resource '{vm}' is not a member of '{name}'.", "memberNotFound")
    return operate(request, "removeInstances", name, group["id"], _leave(name, vms), None)


@step("compute.join_group")
def _join(world: World, name: str, vms: list[str], placement: Json) -> None:
    INSTANCE_GROUPS.change(world, name, **placement)
    for vm in vms:
        INSTANCES.require(world, vm)
        owners = [owned_by(INSTANCE_GROUPS.kind, name), owned_by(INSTANCES.kind, vm)]
        world.store.put(_MEMBERSHIP, _membership(name, vm), {"instance": vm}, tags=owners)


@step("compute.leave_group")
def _leave(world: World, name: str, vms: list[str]) -> None:
    for vm in vms:
        world.store.delete(_MEMBERSHIP, _membership(name, vm))
    if not instances_in(world, name):
        INSTANCE_GROUPS.change(world, name, subnetwork=None)
