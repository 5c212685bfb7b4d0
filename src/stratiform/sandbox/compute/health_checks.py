"""Health checks, including the legacy HTTP and HTTPS ones. They are stored and checked, and never probe a VM."""

from typing import ClassVar

from stratiform.sandbox.compute.refusals import bad_field
from stratiform.sandbox.compute.resources import Resources
from stratiform.sandbox.compute.service import GLOBAL, REGIONAL
from stratiform.sandbox.core import Json, World

_TIMING = {"checkIntervalSec": 5, "timeoutSec": 5, "healthyThreshold": 2, "unhealthyThreshold": 2}
_PLAIN, _WEB = {"proxyHeader": "NONE"}, {"proxyHeader": "NONE", "requestPath": "/"}
# For each type: the field that holds its settings, its usual port, and its other defaults.
_TYPES: dict[str, tuple[str, int | None, Json]] = {
    "TCP": ("tcpHealthCheck", 80, _PLAIN),
    "SSL": ("sslHealthCheck", 443, _PLAIN),
    "HTTP": ("httpHealthCheck", 80, _WEB),
    "HTTPS": ("httpsHealthCheck", 443, _WEB),
    "HTTP2": ("http2HealthCheck", 443, _WEB),
    "GRPC": ("grpcHealthCheck", None, {}),
    "GRPC_WITH_TLS": ("grpcTlsHealthCheck", None, {}),
}
_VERBS = ("create", "get", "list", "patch", "update", "delete")


def _check_timing(body: Json) -> None:
    if body["timeoutSec"] > body["checkIntervalSec"]:
        raise bad_field("timeoutSec", body["timeoutSec"], "It must not be greater than checkIntervalSec.")


def _check_port(settings: Json, field: str) -> None:
    if not 1 <= settings.get("port", 1) <= 65535:
        raise bad_field(field, settings["port"], "Must be from 1 to 65535.")


class HealthChecks(Resources):
    required_fields = ("type",)
    defaults: ClassVar = _TIMING

    def fill(self, world: World, name: str, body: Json, old: Json | None) -> None:
        _check_timing(body)
        if [kind for kind, (field, _, _) in _TYPES.items() if field in body] != [body["type"]]:
            raise bad_field("type", body["type"], "Give the settings of this protocol, and of no other.")
        field, port, usual = _TYPES[body["type"]]
        settings = body[field] = usual | body[field]
        if port and "portName" not in settings and settings.get("portSpecification") != "USE_SERVING_PORT":
            settings.setdefault("port", port)
        _check_port(settings, f"{field}.port")


class LegacyHealthChecks(Resources):
    defaults: ClassVar = _TIMING | {"requestPath": "/"}

    def fill(self, world: World, name: str, body: Json, old: Json | None) -> None:
        _check_timing(body)
        body.setdefault("port", 443 if self is HTTPS_HEALTH_CHECKS else 80)
        _check_port(body, "port")


HEALTH_CHECKS = HealthChecks("healthCheck", GLOBAL).serve(*_VERBS, "aggregate")
REGIONAL_HEALTH_CHECKS = HealthChecks("healthCheck", REGIONAL).serve(*_VERBS)
HTTP_HEALTH_CHECKS = LegacyHealthChecks("httpHealthCheck", GLOBAL).serve(*_VERBS)
HTTPS_HEALTH_CHECKS = LegacyHealthChecks("httpsHealthCheck", GLOBAL).serve(*_VERBS)


def health_check_link(world: World, reference: str, user: str, field: str) -> str:
    """The URL of an existing health check of any kind."""
    legacy = (kind for kind in (HTTP_HEALTH_CHECKS, HTTPS_HEALTH_CHECKS) if f"/{kind.plural}/" in reference)
    return next(legacy, HEALTH_CHECKS).link(world, reference, user, field)
