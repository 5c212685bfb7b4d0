"""Sole-tenant node templates and node groups. A group has a size, but no VM is placed on a particular node."""

from typing import ClassVar

from stratiform.sandbox.compute.links import region_scope, scope_of
from stratiform.sandbox.compute.refusals import bad_field, required
from stratiform.sandbox.compute.resources import Resources
from stratiform.sandbox.compute.service import REGIONAL, ZONAL
from stratiform.sandbox.core import Json, Request, World, invalid, merge_patch

LARGEST_NODE_GROUP = 100


class NodeTemplates(Resources):
    defaults: ClassVar = {"cpuOvercommitType": "NONE", "serverBinding": {"type": "RESTART_NODE_ON_ANY_SERVER"}}
    outputs: ClassVar = {"status": "READY"}

    def fill(self, world: World, name: str, body: Json, old: Json | None) -> None:
        if ("nodeType" in body) == ("nodeTypeFlexibility" in body):
            raise invalid("A node template needs exactly one of 'nodeType' and 'nodeTypeFlexibility'.")


NODE_TEMPLATES = NodeTemplates("nodeTemplate", REGIONAL).serve("create", "get", "list", "aggregate", "delete")


class NodeGroups(Resources):
    fingerprinted = True
    required_fields = ("nodeTemplate",)
    defaults: ClassVar = {
        "maintenancePolicy": "DEFAULT",
        "autoscalingPolicy": {"mode": "OFF"},
        "shareSettings": {"shareType": "LOCAL"},
    }
    outputs: ClassVar = {"status": "READY"}
    links: ClassVar = {"nodeTemplate": NODE_TEMPLATES}

    def draft(self, request: Request) -> tuple[str, Json]:
        identifier, body = super().draft(request)
        return identifier, body | {"size": request.integer("initialNodeCount")}

    def patched(self, request: Request, old: Json) -> Json:
        # Google's provider sends an updateMask, which this method does not have.
        return merge_patch(old, request.body) | {"size": old["size"]}

    def fill(self, world: World, name: str, body: Json, old: Json | None) -> None:
        if scope_of(body["nodeTemplate"]) != region_scope(name):
            raise bad_field("nodeTemplate", body["nodeTemplate"], f"It must be in {region_scope(name)}.")
        policy = body["autoscalingPolicy"]
        if policy["mode"] in ("ON", "ONLY_SCALE_OUT"):
            if "maxNodes" not in policy:
                raise required("autoscalingPolicy.maxNodes")
            if not 0 <= policy.get("minNodes", 0) <= policy["maxNodes"]:
                raise bad_field("autoscalingPolicy.minNodes", policy.get("minNodes", 0), "Must be from 0 to maxNodes.")
            body["size"] = max(body["size"], policy.get("minNodes", 0))
        if body["size"] > LARGEST_NODE_GROUP:
            raise bad_field("size", body["size"], f"A node group has at most {LARGEST_NODE_GROUP} nodes.")


NODE_GROUPS = NodeGroups("nodeGroup", ZONAL).serve("create", "get", "list", "aggregate", "patch", "delete")


@NODE_GROUPS.edit("setNodeTemplate")
def set_template(request: Request, group: Json) -> None:
    group["nodeTemplate"] = request.body.get("nodeTemplate")


@NODE_GROUPS.edit("addNodes")
def add_nodes(request: Request, group: Json) -> None:
    count = request.body.get("additionalNodeCount", 0)
    if count < 1:
        raise bad_field("additionalNodeCount", count, "Must be at least 1.")
    group["size"] += count
