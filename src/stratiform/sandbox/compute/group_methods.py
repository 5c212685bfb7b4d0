"""The methods that resize a managed instance group, and that list or act on its VMs."""

from collections.abc import Callable

from stratiform.sandbox.compute.group_members import Members
from stratiform.sandbox.compute.groups import GROUPS, REGIONAL_GROUPS, Groups, reach_target
from stratiform.sandbox.compute.links import last, path_of
from stratiform.sandbox.compute.service import SERVICE, operate
from stratiform.sandbox.core import Deferred, Json, Request, World, invalid, listing, page_of, step


def resize(request: Request, group: Json) -> None:
    group["targetSize"] = request.integer("size")


def set_template(request: Request, group: Json) -> None:
    group["instanceTemplate"] = request.body.get("instanceTemplate")


def _managed_instance(members: Members, vm: Json) -> Json:
    return {
        "instance": vm["selfLink"],
        "id": vm["id"],
        "name": vm["name"],
        "instanceStatus": vm["status"],
        "currentAction": "NONE",
        "version": members.versions[path_of(vm["selfLink"])].shown(),
    }


def _chosen(request: Request, members: Members) -> list[str]:
    """The members that the request names."""
    if request.body.get("allInstances"):
        return list(members.versions)
    by_name = {last(vm): vm for vm in members.versions}
    names = dict.fromkeys(last(reference) for reference in request.body.get("instances", []))
    for name in names:
        if name not in by_name and not request.body.get("skipInstancesOnValidationError"):
            raise invalid(f"The instance '{name}' is not a member of '{members.name}'.", "memberNotFound")
    return [by_name[name] for name in names if name in by_name]


@step("compute.group_releases_members")
def _release(world: World, name: str, vms: list[str], *, delete: bool = False) -> None:
    members = Members(world, GROUPS.require(world, name))
    leaving = [vm for vm in vms if vm in members.versions]
    for vm in leaving:
        if delete:
            members.delete(vm)
        else:
            del members.versions[vm]
    members.save()
    GROUPS.change(world, name, targetSize=max(members.group["targetSize"] - len(leaving), 0))
    world.run(reach_target(name))


@step("compute.group_replaces_members")
def _replace(world: World, name: str, vms: list[str], *, only_outdated: bool = False) -> None:
    members = Members(world, GROUPS.require(world, name))
    if only_outdated:
        members.update([vm for vm in members.outdated() if vm in vms])
    else:
        members.recreate([vm for vm in vms if vm in members.versions])
    members.save()


def _serve_action(groups: Groups, verb: str, action: Callable[..., Deferred], **options: bool) -> None:
    @SERVICE.post(f"{groups.path}/{{id}}/{verb}")
    def act(request: Request) -> Json:
        _, name, group = groups.addressed(request)
        work = action(name, _chosen(request, Members(request.world, group)), **options)
        return operate(request, f"compute.instanceGroupManagers.{verb}", name, group["id"], work, None)


def _serve(groups: Groups) -> None:
    groups.edit("resize")(resize)
    groups.edit("setInstanceTemplate")(set_template)
    _serve_action(groups, "abandonInstances", _release)
    _serve_action(groups, "deleteInstances", _release, delete=True)
    _serve_action(groups, "recreateInstances", _replace)
    _serve_action(groups, "applyUpdatesToInstances", _replace, only_outdated=True)

    @SERVICE.post(f"{groups.path}/{{id}}/listManagedInstances")
    def list_members(request: Request) -> Json:
        members = Members(request.world, groups.addressed(request).body)
        found = page_of(request, (_managed_instance(members, vm) for vm in members.instances()))
        return listing("managedInstances", found)


_serve(GROUPS)
_serve(REGIONAL_GROUPS)
