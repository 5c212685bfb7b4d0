"""Uptime checks. Nothing is ever probed."""

from typing import ClassVar

from stratiform.sandbox.core import Json, Request, invalid
from stratiform.sandbox.monitoring.alerts import MASKED, SERVICE, MonitoringCollection
from stratiform.sandbox.protojson import at, seconds

_PERIODS = (60, 300, 600, 900)


class UptimeChecks(MonitoringCollection):
    required = ("displayName", "timeout")
    defaults: ClassVar = {"period": "60s", "checkerType": "STATIC_IP_CHECKERS"}

    def fill(self, request: Request, name: str, body: Json, old: Json | None) -> None:
        seconds(body["timeout"], "timeout", 1, 60)
        if seconds(body["period"], "period") not in _PERIODS:
            raise invalid(f"The period must be 60s, 300s, 600s or 900s, but is {body['period']}.")
        if (http := body.get("httpCheck")) is not None:
            http |= {"path": "/", "requestMethod": "GET"} | http
            http["port"] = http.get("port") or (443 if http.get("useSsl") else 80)
            if at(http, "authInfo.password"):
                http["authInfo"]["password"] = MASKED


UPTIME_CHECKS = UptimeChecks(SERVICE, "projects/{project}/uptimeCheckConfigs").serve()
UPTIME_CHECKS.show("Uptime checks", {"Display name": "displayName", "Host": "monitoredResource.labels.host"})
