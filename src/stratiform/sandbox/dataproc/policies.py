"""Autoscaling policies. They are checked and stored, but never resize anything."""

import re

from stratiform.sandbox.core import ApiError, Collection, Json, Request, World, already_exists, invalid, not_found
from stratiform.sandbox.dataproc import shape
from stratiform.sandbox.dataproc.service import REGION, SERVICE, region_path
from stratiform.sandbox.protojson import check_labels, duration, seconds

URI = re.compile(
    r"(?:https://[^/]+/(?:[^/]+/)+?)?projects/([^/]+)/(?:regions|locations)/([^/]+)/autoscalingPolicies/([^/]+)"
)
FACTORS = ("scaleUpFactor", "scaleDownFactor", "scaleUpMinWorkerFraction", "scaleDownMinWorkerFraction")


class Policies(Collection):
    id_field = "id"
    id_pattern = r"[a-zA-Z0-9][a-zA-Z0-9_-]{1,48}[a-zA-Z0-9]"
    items_field = "policies"

    def name_of(self, request: Request, identifier: str | None = None) -> str:
        return f"{region_path(request)}/autoscalingPolicies/{request['id'] if identifier is None else identifier}"

    def prepare(self, request: Request, name: str, body: Json, old: Json | None) -> Json:
        policy: Json = shape.parsed(body) | {"name": name}
        check_labels(policy.get("labels", {}), shape.MAX_LABELS)
        _complete_bounds(policy)
        _complete_algorithm(policy.get("basicAlgorithm", {}))
        return policy

    def missing(self, name: str) -> ApiError:
        return not_found(f"Not found: Autoscaling Policy {name}")

    def taken(self, name: str) -> ApiError:
        return already_exists(f"Already exists: Failed to create autoscaling policy {name}")


def _complete_bounds(policy: Json) -> None:
    groups = {"secondaryWorkerConfig": policy.setdefault("secondaryWorkerConfig", {})}
    if policy.get("clusterType") != "ZERO_SCALE":
        groups["workerConfig"] = policy.setdefault("workerConfig", {})
        if groups["workerConfig"].setdefault("minInstances", 2) < 2:
            raise invalid("workerConfig.minInstances must be at least 2.")
    weighted = any("weight" in group for group in groups.values())
    for name, group in groups.items():
        if not 0 <= group.get("minInstances", 0) <= group.get("maxInstances", 0):
            raise invalid(f"{name}.maxInstances must be at least its minInstances, which cannot be negative.")
        if group.get("weight", 0) < 0:
            raise invalid(f"{name}.weight cannot be negative.")
        if group and not weighted:
            group["weight"] = 1
        if not group:
            del policy[name]


def _complete_algorithm(algorithm: Json) -> None:
    settings = algorithm.get("yarnConfig") or algorithm.get("sparkStandaloneConfig")
    if not settings or "gracefulDecommissionTimeout" not in settings:
        raise invalid(
            "basicAlgorithm needs a yarnConfig or a sparkStandaloneConfig with a gracefulDecommissionTimeout."
        )
    cooldown = seconds(algorithm.get("cooldownPeriod", "120s"), "cooldownPeriod", 2 * shape.MINUTE, shape.DAY)
    algorithm["cooldownPeriod"] = duration(cooldown)
    drain = seconds(settings["gracefulDecommissionTimeout"], "gracefulDecommissionTimeout", 0, shape.DAY)
    settings["gracefulDecommissionTimeout"] = duration(drain)
    for factor in FACTORS:
        if not 0 <= settings.get(factor, 0) <= 1:
            raise invalid(f"{factor} must be between 0 and 1.")


VERBS = ("create", "get", "list", "update", "delete")
POLICIES = Policies(SERVICE, "dataproc.policy", REGION + "/autoscalingPolicies").serve(*VERBS)
POLICIES_BY_LOCATION = Policies(SERVICE, POLICIES.kind, "projects/{project}/locations/{region}/autoscalingPolicies")
POLICIES_BY_LOCATION.serve(*VERBS)


def attached(world: World, cluster_name: str, uri: str) -> str:
    """The stored name of the policy that a cluster asks for."""
    match = URI.fullmatch(uri)
    if not match:
        raise invalid(f"Autoscaling policy '{uri}' must look like projects/P/locations/R/autoscalingPolicies/ID.")
    parent = f"projects/{world.project(match[1])}/regions/{match[2]}"
    if not cluster_name.startswith(f"{parent}/"):
        raise invalid(f"Autoscaling policy '{uri}' must be in the cluster's project and region.")
    name = f"{parent}/autoscalingPolicies/{match[3]}"
    POLICIES.require(world, name)
    return name
