"""Autoscalers, which keep a managed instance group's size within their limits."""

from typing import ClassVar

from stratiform.sandbox.compute.groups import GROUPS, LARGEST_GROUP, autoscaler_of, reach_target
from stratiform.sandbox.compute.links import path_of, scope_of
from stratiform.sandbox.compute.refusals import bad_field, required
from stratiform.sandbox.compute.resources import Resources
from stratiform.sandbox.compute.service import REGIONAL, SERVICE, ZONAL
from stratiform.sandbox.core import Deferred, Json, Request, Row, World, step

_SIGNALS = {"cpuUtilization", "customMetricUtilizations", "loadBalancingUtilization"}


class Autoscalers(Resources):
    required_fields = ("target", "autoscalingPolicy")
    defaults: ClassVar = {"autoscalingPolicy": {"coolDownPeriodSec": 60, "mode": "ON"}}
    outputs: ClassVar = {"status": "ACTIVE"}
    links: ClassVar = {"target": GROUPS}

    def fill(self, world: World, name: str, body: Json, old: Json | None) -> None:
        if scope_of(body["target"]) != scope_of(name):
            raise bad_field("target", body["target"], f"The group must be in {scope_of(name)}.")
        if (other := autoscaler_of(world, body["target"])) and other.name != name:
            raise self.in_use(path_of(body["target"]), other.name)
        policy = body["autoscalingPolicy"]
        if "maxNumReplicas" not in policy:
            raise required("autoscalingPolicy.maxNumReplicas")
        most = min(policy["maxNumReplicas"], LARGEST_GROUP)
        if not 0 <= policy.setdefault("minNumReplicas", min(most, 1)) <= most:
            raise bad_field("autoscalingPolicy.minNumReplicas", policy["minNumReplicas"], f"Must be from 0 to {most}.")
        if not _SIGNALS & policy.keys():
            policy["cpuUtilization"] = {}
        if "cpuUtilization" in policy:
            cpu = {"utilizationTarget": 0.6, "predictiveMethod": "NONE"} | policy["cpuUtilization"]
            if not 0 < cpu["utilizationTarget"] <= 1:
                field = "autoscalingPolicy.cpuUtilization.utilizationTarget"
                raise bad_field(field, cpu["utilizationTarget"], "Must be more than 0, and at most 1.")
            policy["cpuUtilization"] = cpu

    def name_of(self, request: Request, identifier: str | None = None) -> str:
        """A patch or an update names its autoscaler in the query or in the body, not in the path."""
        if identifier is None and "id" not in request.params:
            identifier = request.query.get("autoscaler") or request.body.get("name") or ""
        return super().name_of(request, identifier)

    def view(self, world: World, row: Row) -> Json:
        return row.body | {"recommendedSize": GROUPS.find(world, row.body["target"])["targetSize"]}

    def afterwards(self, verb: str, name: str) -> Deferred:
        return _scale(name)


AUTOSCALERS = Autoscalers("autoscaler", ZONAL).serve("create", "get", "list", "aggregate", "delete")
REGIONAL_AUTOSCALERS = Autoscalers("autoscaler", REGIONAL).serve("create", "get", "list", "delete")

for autoscalers in (AUTOSCALERS, REGIONAL_AUTOSCALERS):
    SERVICE.patch(autoscalers.path)(autoscalers.patch)
    SERVICE.put(autoscalers.path)(autoscalers.update)


@step("compute.autoscale")
def _scale(world: World, name: str) -> None:
    world.run(reach_target(path_of(AUTOSCALERS.require(world, name)["target"])))
