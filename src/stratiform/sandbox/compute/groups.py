"""Managed instance groups, which keep `targetSize` VMs of a template. They neither heal nor roll out updates."""

from collections.abc import Iterable

from stratiform.sandbox.compute.catalogue.places import zones_of
from stratiform.sandbox.compute.instances import INSTANCES, arrival
from stratiform.sandbox.compute.links import last, path_of, project_of, scope_of, url
from stratiform.sandbox.compute.refusals import bad_field, required
from stratiform.sandbox.compute.resources import Resources
from stratiform.sandbox.compute.service import REGIONAL, ZONAL
from stratiform.sandbox.compute.templates import TEMPLATES, find_template, overridden
from stratiform.sandbox.core import Deferred, Json, Request, World, fingerprint, step

LARGEST_GROUP = 1000
_MEMBERS = "compute.group_members"
_DEFAULTS = {
    "listManagedInstancesResults": "PAGELESS",
    "targetStoppedSize": 0,
    "targetSuspendedSize": 0,
    "standbyPolicy": {"mode": "MANUAL"},
    "instanceLifecyclePolicy": {"defaultActionOnFailure": "REPAIR", "forceUpdateOnRepair": "NO"},
    "updatePolicy": {
        "type": "OPPORTUNISTIC",
        "minimalAction": "REPLACE",
        "replacementMethod": "SUBSTITUTE",
        "maxSurge": {"fixed": 1, "calculated": 1},
        "maxUnavailable": {"fixed": 1, "calculated": 1},
    },
}
_STABLE = {
    "isStable": True,
    "versionTarget": {"isReached": True},
    "allInstancesConfig": {"effective": True},
    "stateful": {"hasStatefulConfig": False, "perInstanceConfigs": {"allEffective": True}},
}


class Groups(Resources):
    def fill(self, world: World, name: str, body: Json, old: Json | None) -> None:
        for field in [field for field, value in body.items() if value == {}]:
            del body[field]
        body |= {"baseInstanceName": body["name"], "targetSize": 0, **_DEFAULTS, **body, "status": _STABLE}
        if not 0 <= body["targetSize"] <= LARGEST_GROUP:
            raise bad_field("targetSize", body["targetSize"], f"Must be from 0 to {LARGEST_GROUP}.")
        if "versions" not in body or (old and body.get("instanceTemplate", "") not in ("", old["instanceTemplate"])):
            body["versions"] = [{"instanceTemplate": body.get("instanceTemplate")}]
        for version in body["versions"]:
            if not version.get("instanceTemplate"):
                raise required("instanceTemplate")
            template = find_template(world, version["instanceTemplate"], name, "instanceTemplate")
            version["instanceTemplate"] = template["selfLink"]
        body["instanceTemplate"] = body["versions"][0]["instanceTemplate"]
        body["instanceGroup"] = url(f"{scope_of(name)}/instanceGroups/{body['name']}")
        if "region" in body:
            zones = [url(f"projects/{project_of(name)}/zones/{zone}") for zone in zones_of(last(body["region"]))[:3]]
            usual = {"targetShape": "EVEN", "zones": [{"zone": zone} for zone in zones]}
            body["distributionPolicy"] = usual | body.get("distributionPolicy", {})
        body["fingerprint"] = fingerprint({**body, "fingerprint": None})

    def uses(self, body: Json) -> Iterable[str]:
        return [version["instanceTemplate"] for version in body["versions"]]

    def afterwards(self, verb: str, name: str) -> Deferred:
        return _reach_size(name)

    def removal(self, name: str) -> Deferred:
        return _remove(name)


GROUPS = Groups("instanceGroupManager", ZONAL).serve("create", "get", "list", "aggregate", "patch", "delete")
REGIONAL_GROUPS = Groups("instanceGroupManager", REGIONAL).serve("create", "get", "patch", "delete")


@GROUPS.edit("resize")
@REGIONAL_GROUPS.edit("resize")
def resize(request: Request, group: Json) -> None:
    group["targetSize"] = request.integer("size")


@GROUPS.edit("setInstanceTemplate")
@REGIONAL_GROUPS.edit("setInstanceTemplate")
def set_template(request: Request, group: Json) -> None:
    group["instanceTemplate"] = request.body.get("instanceTemplate")


def _members(world: World, name: str) -> list[str]:
    listed = (world.store.get(_MEMBERS, name) or {}).get("names", [])
    return [member for member in listed if world.store.get(INSTANCES.kind, member)]


@step("compute.group_reaches_size")
def _reach_size(world: World, name: str) -> None:
    group, members = GROUPS.require(world, name), _members(world, name)
    template = TEMPLATES.require(world, path_of(group["instanceTemplate"]))
    zones = [last(one.get("zone", "")) for one in group.get("distributionPolicy", {}).get("zones", [group])]
    while len(members) > group["targetSize"]:
        world.run(INSTANCES.removal(members.pop()))
    while len(members) < group["targetSize"]:
        suffix = f"{world.store.next('group members'):04x}"
        zone = f"projects/{project_of(name)}/zones/{zones[len(members) % len(zones)]}"
        members.append(f"{zone}/instances/{group['baseInstanceName']}-{suffix}")
        INSTANCES.add(world, members[-1], overridden(template, members[-1], arrival("RUNNING")))
    world.store.put(_MEMBERS, name, {"names": members})


@step("compute.remove_group")
def _remove(world: World, name: str) -> None:
    for member in _members(world, name):
        world.run(INSTANCES.removal(member))
    world.store.delete(_MEMBERS, name)
    world.store.delete(GROUPS.kind, name)
