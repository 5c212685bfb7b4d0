"""Managed instance groups, zonal and regional, which keep `targetSize` VMs of their templates."""

from collections.abc import Iterable
from typing import ClassVar

from stratiform.sandbox.compute.catalogue.places import zones_of
from stratiform.sandbox.compute.group_members import Members, zones_in
from stratiform.sandbox.compute.health_checks import health_check_link
from stratiform.sandbox.compute.links import last, path_of, project_of, scope_of, url
from stratiform.sandbox.compute.refusals import bad_field, required
from stratiform.sandbox.compute.resources import Resources
from stratiform.sandbox.compute.service import REGIONAL, ZONAL
from stratiform.sandbox.compute.templates import find_template
from stratiform.sandbox.core import Deferred, Json, Request, Row, World, merge_patch, step

AUTOSCALER = "compute.autoscaler"
INSTANCE_GROUP = "compute.instanceGroup"
LARGEST_GROUP = 1000
_UPDATE_LIMITS = ("maxSurge", "maxUnavailable")


def instance_group_of(manager: str) -> str:
    return f"{scope_of(manager)}/instanceGroups/{last(manager)}"


def autoscaler_of(world: World, manager: str) -> Row | None:
    return next(world.store.rows(AUTOSCALER, tag=f"uses:{path_of(manager)}"), None)


class Groups(Resources):
    fingerprinted = True
    defaults: ClassVar = {
        "targetSize": 0,
        "targetStoppedSize": 0,
        "targetSuspendedSize": 0,
        "listManagedInstancesResults": "PAGELESS",
        "standbyPolicy": {"mode": "MANUAL"},
        "instanceLifecyclePolicy": {"defaultActionOnFailure": "REPAIR", "forceUpdateOnRepair": "NO"},
        "updatePolicy": {"type": "OPPORTUNISTIC", "minimalAction": "REPLACE", "replacementMethod": "SUBSTITUTE"},
    }
    outputs: ClassVar = {"status": {"isStable": True, "allInstancesConfig": {"effective": True}}}

    def fill(self, world: World, name: str, body: Json, old: Json | None) -> None:
        if world.store.get(INSTANCE_GROUP, instance_group_of(name)):
            raise self.taken(instance_group_of(name))
        for field in [field for field, value in body.items() if value in ({}, [{}])]:
            del body[field]
        body.setdefault("baseInstanceName", body["name"])
        body["instanceGroup"] = url(instance_group_of(name))
        if not 0 <= body["targetSize"] <= LARGEST_GROUP:
            raise bad_field("targetSize", body["targetSize"], f"Must be from 0 to {LARGEST_GROUP}.")
        if autoscaler := autoscaler_of(world, name):
            body["targetSize"] = _scaled(body["targetSize"], autoscaler.body["autoscalingPolicy"])
        _fill_versions(world, name, body, old)
        if "region" in body:
            _fill_zones(name, body, old)
        _fill_update_limits(body, old)
        for policy in body.get("autoHealingPolicies", []):
            if "healthCheck" in policy:
                field = "autoHealingPolicies[0].healthCheck"
                policy["healthCheck"] = health_check_link(world, policy["healthCheck"], name, field)

    def patched(self, request: Request, old: Json) -> Json:
        # A limit is a number or a percentage, so a new one replaces the old one whole.
        limits = dict.fromkeys((request.body.get("updatePolicy") or {}).keys() & _UPDATE_LIMITS)
        return super().patched(request, merge_patch(old, {"updatePolicy": limits}))

    def uses(self, body: Json) -> Iterable[str]:
        yield from (version["instanceTemplate"] for version in body["versions"])
        yield from (policy["healthCheck"] for policy in body.get("autoHealingPolicies", []) if "healthCheck" in policy)

    def view(self, world: World, row: Row) -> Json:
        members = Members(world, row.body)
        is_stateful = any(row.body.get("statefulPolicy", {}).get("preservedState", {}).values())
        status = row.body["status"] | {
            "versionTarget": {"isReached": not members.outdated()},
            "stateful": {"hasStatefulConfig": is_stateful, "perInstanceConfigs": {"allEffective": True}},
        }
        if autoscaler := autoscaler_of(world, row.name):
            status["autoscaler"] = autoscaler.body["selfLink"]
        return row.body | {"status": status, "currentActions": {"none": len(members.versions)}}

    def check_delete(self, request: Request, name: str, body: Json) -> None:
        super().check_delete(request, name, body)
        super().check_delete(request, instance_group_of(name), body)

    def afterwards(self, verb: str, name: str) -> Deferred:
        return reach_target(name)

    def removal(self, name: str) -> Deferred:
        return _remove(name)


def _scaled(size: int, policy: Json) -> int:
    """No VM has any load, so an autoscaler only keeps the size within its limits."""
    if policy["mode"] == "OFF":
        return size
    size = max(size, policy["minNumReplicas"])
    return int(min(size, policy["maxNumReplicas"]) if policy["mode"] == "ON" else size)


def _calculate(amount: Json, size: int, field: str) -> int:
    """How many VMs a fixed number or a percentage of the group stands for."""
    fixed, percent = amount.get("fixed", 0), amount.get("percent", 0)
    if fixed < 0 or not 0 <= percent <= 100:
        raise bad_field(field, percent or fixed, "Must be a number from 0 up, or a percentage from 0 to 100.")
    return int((percent * size + 50) // 100 if percent else fixed)


def _fill_versions(world: World, name: str, body: Json, old: Json | None) -> None:
    if "versions" not in body or (old and body.get("instanceTemplate", "") not in ("", old["instanceTemplate"])):
        body["versions"] = [{"instanceTemplate": body.get("instanceTemplate")}]
    for version in body["versions"]:
        if not version.get("instanceTemplate"):
            raise required("instanceTemplate")
        template = find_template(world, version["instanceTemplate"], name, "instanceTemplate")
        version["instanceTemplate"] = template["selfLink"]
    unsized, left = [], body["targetSize"]
    for version in body["versions"]:
        amount = version.setdefault("targetSize", {})
        if amount.keys() & {"fixed", "percent"}:
            amount["calculated"] = min(_calculate(amount, body["targetSize"], "versions.targetSize"), left)
            left -= amount["calculated"]
        else:
            unsized.append(version)
    if len(unsized) != 1:
        raise bad_field("versions", len(unsized), "Exactly one version must leave targetSize unset.")
    unsized[0]["targetSize"] = {"calculated": left}
    body["instanceTemplate"] = unsized[0]["instanceTemplate"]


def _fill_zones(name: str, body: Json, old: Json | None) -> None:
    region, policy = last(body["region"]), body.get("distributionPolicy", {})
    zones = [last(one.get("zone", "")) for one in policy.get("zones", [])] or list(zones_of(region)[:3])
    for zone in zones:
        if zone not in zones_of(region):
            raise bad_field("distributionPolicy.zones", zone, f"It must be a zone of the region {region}.")
    if old and set(zones) != set(zones_in(old)):
        raise bad_field("distributionPolicy.zones", ", ".join(zones), "It cannot be changed.")
    links = [{"zone": url(f"projects/{project_of(name)}/zones/{zone}")} for zone in zones]
    body["distributionPolicy"] = {"targetShape": "EVEN", **policy, "zones": links}
    body["updatePolicy"].setdefault("instanceRedistributionType", "PROACTIVE")


def _fill_update_limits(body: Json, old: Json | None) -> None:
    policy, zones = body["updatePolicy"], len(zones_in(body))
    for field in _UPDATE_LIMITS:
        limit = policy[field] = policy.get(field) or {"fixed": zones}
        is_new = not old or limit.get("fixed") != old["updatePolicy"].get(field, {}).get("fixed")
        if is_new and 0 < limit.get("fixed", 0) < zones:
            why = f"In a regional group it must be 0, or at least the number of zones ({zones})."
            raise bad_field(f"updatePolicy.{field}.fixed", limit["fixed"], why)
        limit["calculated"] = _calculate(limit, body["targetSize"], f"updatePolicy.{field}")
    if not any(policy[field].get("fixed") or policy[field].get("percent") for field in _UPDATE_LIMITS):
        raise bad_field("updatePolicy", 0, "At least one of maxSurge and maxUnavailable must be greater than 0.")


GROUPS = Groups("instanceGroupManager", ZONAL).serve("create", "get", "list", "aggregate", "patch", "delete")
REGIONAL_GROUPS = Groups("instanceGroupManager", REGIONAL).serve("create", "get", "list", "patch", "delete")


@step("compute.group_reaches_size")
def reach_target(world: World, name: str) -> None:
    members = Members(world, GROUPS.change(world, name))
    members.reach_target()
    members.save()


@step("compute.remove_group")
def _remove(world: World, name: str) -> None:
    if group := world.store.get(GROUPS.kind, name):
        members = Members(world, group)
        for vm in list(members.versions):
            members.delete(vm)
        members.save()
        world.store.delete(GROUPS.kind, name)
