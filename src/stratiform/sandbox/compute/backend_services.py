"""Backend services, global and regional. They are stored and checked; no request ever reaches a backend."""

import hashlib
from collections.abc import Iterable
from typing import ClassVar

from stratiform.sandbox.compute.health_checks import health_check_link
from stratiform.sandbox.compute.instance_groups import INSTANCE_GROUPS
from stratiform.sandbox.compute.links import global_scope, last, resolve, scope_of, url
from stratiform.sandbox.compute.networks import NETWORKS
from stratiform.sandbox.compute.refusals import bad_field
from stratiform.sandbox.compute.resources import Resources
from stratiform.sandbox.compute.service import GLOBAL, REGIONAL
from stratiform.sandbox.core import Json, World

_VERBS = ("create", "get", "list", "patch", "update", "delete")


class BackendServices(Resources):
    fingerprinted = True
    defaults: ClassVar = {
        "description": "",
        "loadBalancingScheme": "EXTERNAL",
        "sessionAffinity": "NONE",
        "timeoutSec": 30,
        "connectionDraining": {"drainingTimeoutSec": 0},
    }
    links: ClassVar = {"network": NETWORKS}

    def fill(self, world: World, name: str, body: Json, old: Json | None) -> None:
        passes_through = "region" in body and body["loadBalancingScheme"] in ("INTERNAL", "EXTERNAL")
        body.setdefault("protocol", "TCP" if passes_through else "HTTP")
        if not passes_through:
            body |= {"port": 80, "portName": "http", "enableCDN": False, "affinityCookieTtlSec": 0, **body}
        checks = [health_check_link(world, one, name, "healthChecks") for one in body.get("healthChecks", [])]
        if len(checks) > 1:
            raise bad_field("healthChecks", len(checks), "At most one health check can be specified.")
        if checks:
            body["healthChecks"] = checks
        groups = []
        for index, backend in enumerate(body.get("backends", [])):
            _fill_backend(world, name, backend, f"backends[{index}]", passes_through)
            if backend["group"] in groups:
                raise bad_field(f"backends[{index}].group", backend["group"], "A group can be a backend only once.")
            groups.append(backend["group"])
        if any("/instanceGroups/" in group for group in groups) and not (checks or "haPolicy" in body):
            raise bad_field("healthChecks", "", "A backend service with instance groups needs a health check.")
        # Google gives back only the hash of the secret.
        if secret := body.get("iap", {}).pop("oauth2ClientSecret", None):
            body["iap"]["oauth2ClientSecretSha256"] = hashlib.sha256(secret.encode()).hexdigest()

    def uses(self, body: Json) -> Iterable[str]:
        groups = [backend["group"] for backend in body.get("backends", [])]
        return [*super().uses(body), *body.get("healthChecks", []), *groups]


def _fill_backend(world: World, name: str, backend: Json, field: str, passes_through: bool) -> None:
    group = backend.get("group", "")
    if "/networkEndpointGroups/" in group:
        # The sandbox has no network endpoint groups, so a link to one is taken on trust.
        backend["group"] = url(resolve(group, global_scope(name), "networkEndpointGroups", f"{field}.group"))
    else:
        backend["group"] = INSTANCE_GROUPS.link(world, group, name, f"{field}.group")
    place, region = last(scope_of(backend["group"])), last(scope_of(name))
    if region != "global" and region not in (place, place.rpartition("-")[0]):
        raise bad_field(f"{field}.group", backend["group"], f"It must be in the region {region}.")
    mode = backend.setdefault("balancingMode", "CONNECTION" if passes_through else "UTILIZATION")
    if passes_through and mode != "CONNECTION":
        raise bad_field(f"{field}.balancingMode", mode, "A passthrough load balancer needs the mode CONNECTION.")
    if not passes_through and (scaler := backend.setdefault("capacityScaler", 1)) and not 0.1 <= scaler <= 1:
        raise bad_field(f"{field}.capacityScaler", scaler, "Must be 0, or from 0.1 to 1.")


BACKEND_SERVICES = BackendServices("backendService", GLOBAL).serve(*_VERBS, "aggregate")
REGIONAL_BACKEND_SERVICES = BackendServices("backendService", REGIONAL).serve(*_VERBS)
