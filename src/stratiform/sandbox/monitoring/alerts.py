"""Alert policies, and the channels that they notify."""

import re
from collections.abc import Iterable
from typing import ClassVar

from stratiform.sandbox.core import USER, Deferred, ErrorShape, Json, Request, Service, World, invalid, step, timestamp
from stratiform.sandbox.standard import StandardCollection

SERVICE = Service(
    name="monitoring",
    title="Cloud Monitoring",
    base="/monitoring/v3/",
    discovery="monitoring.v3",
    errors=ErrorShape.BOTH,
    endpoints={
        "GOOGLE_MONITORING_CUSTOM_ENDPOINT": "/monitoring/",
        "CLOUDSDK_API_ENDPOINT_OVERRIDES_MONITORING": "/monitoring/",
    },
)

MOST_CONDITIONS = 6
MASKED = "*" * 8
_SECRET_LABELS = ("auth_token", "password", "service_key")


class MonitoringCollection(StandardCollection):
    id_pattern = r"\d+"

    def patched(self, request: Request, old: Json) -> Json:
        """With no mask, the request replaces the whole object."""
        return super().patched(request, old) if request.query.get("updateMask") else request.body


class _Switchable(MonitoringCollection):
    defaults: ClassVar = {"enabled": True}

    def fill(self, request: Request, name: str, body: Json, old: Json | None) -> None:
        body["creationRecord"] = old["creationRecord"] if old else _mutation()


def _mutation() -> Json:
    return {"mutateTime": timestamp(), "mutatedBy": USER}


class Channels(_Switchable):
    required = ("type",)

    def fill(self, request: Request, name: str, body: Json, old: Json | None) -> None:
        super().fill(request, name, body, old)
        labels = body.get("labels", {})
        if body["type"] == "email" and "email_address" not in labels:
            raise invalid("An email channel needs the label email_address.")
        # Google never gives these back, and the sandbox sends no notification, so it need not keep them.
        labels |= {label: MASKED for label in _SECRET_LABELS if label in labels}

    def check_delete(self, request: Request, name: str, body: Json) -> None:
        if not request.flag("force"):
            super().check_delete(request, name, body)

    def removal(self, name: str) -> Deferred:
        return _remove_channel(name)


class Policies(_Switchable):
    required = ("displayName", "conditions")

    def fill(self, request: Request, name: str, body: Json, old: Json | None) -> None:
        super().fill(request, name, body, old)
        body["mutationRecord"] = _mutation()
        if len(body["conditions"]) > MOST_CONDITIONS:
            raise invalid(f"An alert policy can have at most {MOST_CONDITIONS} conditions.")
        for condition in body["conditions"]:
            if sum(field.startswith("condition") for field in condition) != 1:
                raise invalid("Each condition needs exactly one kind, such as conditionThreshold.")
            if "conditionMatchedLog" in condition and "notificationRateLimit" not in body.get("alertStrategy", {}):
                raise invalid("A policy that matches logs needs alertStrategy.notificationRateLimit.")
            condition.setdefault("name", f"{name}/conditions/{request.world.new_id()}")
        if channels := body.get("notificationChannels"):
            body["notificationChannels"] = [_existing_channel(request.world, channel) for channel in channels]

    def uses(self, body: Json) -> Iterable[str]:
        return list(body.get("notificationChannels", []))


CHANNELS = Channels(SERVICE, "projects/{project}/notificationChannels").serve()
CHANNELS.show("Notification channels", {"Display name": "displayName", "Type": "type"})
POLICIES = Policies(SERVICE, "projects/{project}/alertPolicies").serve()
POLICIES.show("Alert policies", {"Display name": "displayName", "Channels": "notificationChannels"})


def _existing_channel(world: World, reference: str) -> str:
    match = re.fullmatch(r"projects/([\w.:-]+)/(notificationChannels/[^/]+)", reference)
    if not match:
        raise invalid(f"The channel '{reference}' must look like projects/P/notificationChannels/ID.")
    return str(CHANNELS.require(world, f"projects/{world.project(match[1])}/{match[2]}")["name"])


@step("monitoring.remove_channel")
def _remove_channel(world: World, name: str) -> None:
    """A forced delete also takes the channel out of the policies that notify it."""
    for _, policy_name, policy in world.store.rows(POLICIES.kind, tag=f"uses:{name}"):
        others = [channel for channel in policy.pop("notificationChannels") if channel != name]
        POLICIES.save(world, policy_name, policy | ({"notificationChannels": others} if others else {}))
    world.store.delete(CHANNELS.kind, name)
