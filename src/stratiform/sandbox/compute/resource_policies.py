"""Resource policies: schedules and placements. They are stored and checked, and never act on a VM or a disk."""

from typing import ClassVar

from stratiform.sandbox.compute.resources import Resources
from stratiform.sandbox.compute.service import REGIONAL
from stratiform.sandbox.core import Json, Request, World, invalid, merge_patch


class ResourcePolicies(Resources):
    outputs: ClassVar = {"status": "READY"}

    def fill(self, world: World, name: str, body: Json, old: Json | None) -> None:
        if len(kinds := sorted(field for field in body if field.endswith("Policy"))) > 1:
            raise invalid(f"A resource policy can be of only one kind, but this one has {' and '.join(kinds)}.")
        if snapshots := body.get("snapshotSchedulePolicy"):
            if len(snapshots.get("schedule", {})) != 1:
                raise invalid("A snapshot schedule must be exactly one of hourly, daily and weekly.")
            if "retentionPolicy" in snapshots:
                snapshots["retentionPolicy"].setdefault("onSourceDiskDelete", "KEEP_AUTO_SNAPSHOTS")

    def patched(self, request: Request, old: Json) -> Json:
        if "updateMask" in request.query:
            return super().patched(request, old)
        # Without a mask a policy is replaced whole, which is how clients turn a daily schedule into a weekly one.
        return merge_patch({field: one for field, one in old.items() if field not in request.body}, request.body)


RESOURCE_POLICIES = ResourcePolicies("resourcePolicy", REGIONAL, "resourcePolicies").serve(
    "create", "get", "list", "aggregate", "patch", "delete"
)
